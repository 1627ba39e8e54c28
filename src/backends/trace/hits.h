/* What a record means to one of the sites at its address. */
#ifndef BACKENDS_TRACE_HITS_H
#define BACKENDS_TRACE_HITS_H

#include "backends/trace/calls.h"
#include "backends/trace/traced_probe.h"
#include "backends/trace/tracees.h"

struct hit_reader {
	enum dwfind_trace_mode mode;
	struct calls calls;
	struct dwfind_trace_totals totals;
	struct dwfind_hit hit;
	struct arena arena; /* Of the last hit. */
};

/* Gives NULL for a hit that is not to be shown. Any other lasts until the next call. */
MUST_USE struct dwfind_error *hit_read(struct hit_reader *reader, const struct traced_site *site,
				       const struct ring_record *record, const struct task *task,
				       const struct dwfind_hit **hit);
void hit_reader_release(struct hit_reader *reader);

#endif
