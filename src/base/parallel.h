/* A loop over all cores. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include "base/error.h"

#include <pthread.h>

enum {
	MAX_WORKERS = 64,
};

typedef struct dwfind_error *parallel_step(void *data, size_t index);

/*
 * Runs `step` for each index below `count`, on up to `jobs` threads. After a failure no further
 * step starts, and the error of the lowest index is returned. A loop inside a step runs serially.
 */
MUST_USE struct dwfind_error *parallel_for(unsigned jobs, size_t count, parallel_step *step,
					   void *data);

/* Which of a loop's threads this is, below MAX_WORKERS. It is 0 outside any loop. */
unsigned parallel_worker(void);

/* What a step leaves for the end of its loop, so that the order does not depend on the threads. */
struct deferral {
	/* It is not wanted if an earlier step failed. */
	void (*finish)(struct deferral *deferral, bool is_wanted);
	struct deferral *next;
	size_t index;
};

/* Finishes it in the order of the steps, on the loop's own thread. Outside a loop, that is now. */
void parallel_defer(struct deferral *deferral);

static inline void unlock_pointee(pthread_mutex_t *const *mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Holds the mutex until the end of the scope. */
#define HOLD_LOCK(mutex)                                                                           \
	CLEANUP(unlock_pointee) pthread_mutex_t *const held_ = (mutex);                            \
	pthread_mutex_lock(held_)

#endif
