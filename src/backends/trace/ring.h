/* The buffers of all CPUs as one stream in time order. It holds one page of each. */
#ifndef BACKENDS_TRACE_RING_H
#define BACKENDS_TRACE_RING_H

#include "backends/trace/instance.h"
#include "base/cursor.h"

#include <poll.h>

struct ring_record {
	struct bytes bytes; /* From common_type on. Empty for a gap. */
	uint64_t time;	    /* Of a gap, its end: it starts here in the stream. */
	unsigned cpu;
};

struct ring {
	VECTOR(struct cpu_buffer) cpus;
	VECTOR(struct cpu_buffer *) ready; /* A heap of those with a record, the earliest first. */
	VECTOR(struct pollfd) files;
	struct cpu_buffer *given; /* Whose record was the last to be given. */
	size_t page_size;
	uint64_t horizon;
};

MUST_USE struct dwfind_error *ring_open(const struct trace_instance *instance, struct ring *ring);
/* Waits for a record, a signal, or one of two other files. Gives whether such a file is ready. */
bool ring_wait(struct ring *ring, const int others[2], bool for_records, int milliseconds);
/* Makes the records up to that time ready. No earlier one may be written afterwards. */
MUST_USE struct dwfind_error *ring_advance(struct ring *ring, uint64_t horizon);
/* A record lasts until the next call. */
MUST_USE struct dwfind_error *ring_next(struct ring *ring, struct ring_record *record,
					bool *is_found);
uint64_t ring_count_lost(const struct ring *ring, const struct trace_instance *instance);
void ring_release(struct ring *ring);

#endif
