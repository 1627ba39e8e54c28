/* The command that a trace runs. */
#ifndef BACKENDS_TRACE_CHILD_H
#define BACKENDS_TRACE_CHILD_H

#include "base/error.h"

#include <sys/types.h>

/* Looks the program up as a shell would, and returns after its exec. */
MUST_USE struct dwfind_error *child_start(const char *const *words, bool has_output_to_error,
					  pid_t *pid);

#endif
