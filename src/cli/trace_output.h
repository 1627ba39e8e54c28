/* The hits and the counts of a trace, as text and as JSON. */
#ifndef CLI_TRACE_OUTPUT_H
#define CLI_TRACE_OUTPUT_H

#include "command.h"

#include <dwfind/trace.h>

void print_hit(const struct command *command, const struct dwfind_hit *hit);
void print_counts(const struct command *command, const struct dwfind_count *counts);

#endif
