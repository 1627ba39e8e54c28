/* The threads, mappings and stack memory that a running process had at one moment. */
#ifndef STACK_LIVE_SNAPSHOT_H
#define STACK_LIVE_SNAPSHOT_H

#include "base/range_index.h"
#include "stack/live/stop.h"

struct snapshot {
	struct stop stop; /* With only the threads that were alive. */
	process_mapping_list mappings;
	range_index copies;
};

/* Fills a zeroed struct, which is to be released also after a failure. */
MUST_USE struct dwfind_error *snapshot_take(struct process *process, const struct arch *arch,
					    struct range_span wanted, struct snapshot *snapshot);
/* Leaves it zeroed. */
void snapshot_release(struct snapshot *snapshot);

bool snapshot_read(const struct snapshot *snapshot, uint64_t address, void *buffer, size_t size);

#endif
