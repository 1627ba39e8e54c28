/*
 * Records in time order. perf drains each CPU's buffer in turn, once a round, so no record is
 * older than the newest of two rounds before it. Only that much is ever held. Where each
 * buffer has a file of its own, there are no rounds, and the files are read abreast.
 */
#ifndef STACK_PERF_PERF_ORDER_H
#define STACK_PERF_PERF_ORDER_H

#include "stack/perf/perf_file.h"

/* A zeroed queue is empty. */
struct perf_queue {
	VECTOR(struct queued_record *) records;
	size_t given; /* The records before this are freed. */
	size_t ready; /* Those before this are sorted, and none still to come is older. */
	size_t held_bytes;
	uint64_t sequence;
	uint64_t newest_time_of_last_round;
	struct queued_record *current;
	bool has_ended;
};

/* The record lasts until the next call. */
MUST_USE struct dwfind_error *perf_queue_next(struct perf_queue *queue, perf_file_list *files,
					      struct perf_record *record);
void perf_queue_release(struct perf_queue *queue);

#endif
