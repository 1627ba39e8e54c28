/*
 * With `--call-graph fp,defer`, a sample has a cookie in place of its user chain. The chain comes
 * in a record of its own as the thread goes back to user space, once for all samples since it left.
 * They wait here until then, since an execve() on the way changes what the addresses mean.
 */
#ifndef STACK_PERF_PERF_DEFERRED_H
#define STACK_PERF_PERF_DEFERRED_H

#include "stack/perf/perf_sample.h"

struct sample_list {
	struct held_sample *first;
	struct held_sample *last;
};

/* A zeroed table is empty. */
struct deferred_chains {
	struct map by_tid;
	VECTOR(struct deferring_thread *) threads;
	struct sample_list ready;
	struct held_sample *current;
	size_t held_bytes;
};

void deferred_release(struct deferred_chains *chains);

/* Gives a sample with a cookie its user chain. False where that has not come, or never did. */
bool deferred_complete(const struct deferred_chains *chains, struct perf_sample *sample);
/* Copies the record of a sample that is not complete. */
MUST_USE struct dwfind_error *deferred_hold(struct deferred_chains *chains, int32_t tid,
					    const struct perf_record *record);

/* Each of these ends the wait of some samples. Take them all before the next call. */
MUST_USE struct dwfind_error *deferred_add_chain(struct deferred_chains *chains,
						 const struct perf_header *header,
						 const struct perf_record *record);
void deferred_end_thread(struct deferred_chains *chains, int32_t tid);
void deferred_end_all(struct deferred_chains *chains);

/* The next sample whose wait is over, if any. It lasts until the next call. */
bool deferred_take(struct deferred_chains *chains, struct perf_record *record);

#endif
