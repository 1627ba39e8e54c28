/* Summing up what went wrong, once for a whole input. */
#ifndef STACK_SUMMARY_H
#define STACK_SUMMARY_H

#include "stack/trace.h"

/*
 * Gives a few one-line warnings, the commonest trouble first. The rest are details. `input` is the
 * descriptor of the core or recording.
 */
MUST_USE struct dwfind_error *summarize_troubles(const struct trace *trace, int input);

#endif
