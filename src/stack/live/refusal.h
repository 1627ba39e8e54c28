/* ptrace() has one errno value for many causes. */
#ifndef STACK_LIVE_REFUSAL_H
#define STACK_LIVE_REFUSAL_H

#include "base/error.h"

#include <sys/types.h>

/* Why the thread could not be seized, and what it takes. */
MUST_USE struct dwfind_error *explain_refusal(pid_t tid, int error_number);

#endif
