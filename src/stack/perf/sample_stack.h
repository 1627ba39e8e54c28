/* The stack of one sample: the kernel's part, then a walk of its stack copy or its recorded chain.
 */
#ifndef STACK_PERF_SAMPLE_STACK_H
#define STACK_PERF_SAMPLE_STACK_H

#include "stack/perf/perf_sample.h"
#include "stack/perf/perf_tasks.h"
#include "stack/trace.h"

/* Adds the sample's frames to the trace, and finishes its stack. */
MUST_USE struct dwfind_error *trace_sample(struct trace *trace, const struct tasks *tasks,
					   const struct perf_sample *sample);

#endif
