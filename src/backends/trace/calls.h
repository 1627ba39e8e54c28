/* The calls that were entered and have not yet ended. Memory is bounded: the oldest are forgotten.
 */
#ifndef BACKENDS_TRACE_CALLS_H
#define BACKENDS_TRACE_CALLS_H

#include "base/cursor.h"
#include "base/vector.h"

enum {
	CALL_BUCKETS = 4096,
};

/* What an entry and its exit have in common. */
struct call_key {
	const void *owner;    /* The probe. */
	const void *function; /* NULL stands for any. */
	uint64_t thread;      /* Or goroutine. */
	uint64_t frame;	      /* Lower in a callee than in its caller; 0 stands for any. */
};

/* A hit between the entry and the exit. One with no label stands for those that were not kept. */
struct call_step {
	const void *label;
	uint64_t number;
};

struct call {
	struct call_key key;
	const struct traced_site *entry;
	uint64_t time;
	VECTOR(struct call_step) steps;
	bool has_gap; /* Events were lost, so the exit may even be that of a later call. */

	struct call *below, *above; /* In its bucket, where the newest is on top. */
	struct call *older, *newer; /* Among all. */
	size_t record_size;
	uint8_t record[]; /* The entry's. */
};

/* A zeroed table is empty. */
struct calls {
	struct call *buckets[CALL_BUCKETS];
	struct call *oldest, *newest;
	size_t bytes;
	uint64_t gap_end;
};

/* Replaces an open call in the same frame, which left by some other way than an exit. */
MUST_USE struct dwfind_error *calls_enter(struct calls *calls, struct call_key key,
					  const struct traced_site *entry, uint64_t time,
					  struct bytes record);
/* Gives a step to the innermost open call that has the key, if there is one. */
MUST_USE struct dwfind_error *calls_step(struct calls *calls, struct call_key key,
					 struct call_step step);
/* Takes out the innermost open call that has the key, or gives NULL. Free it with call_free(). */
struct call *calls_leave(struct calls *calls, struct call_key key);
/* Events were lost from now until `end`. */
void calls_note_gap(struct calls *calls, uint64_t end);
void call_free(struct call *call);
void calls_release(struct calls *calls);

#endif
