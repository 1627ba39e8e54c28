/* ptrace() has one errno value for many causes. */
#ifndef STACK_LIVE_REFUSAL_H
#define STACK_LIVE_REFUSAL_H

#include "stack/live/stop.h"

/* Why a thread could not be seized, and what it takes. */
MUST_USE struct dwfind_error *explain_refusal(const struct stop *stop);

#endif
