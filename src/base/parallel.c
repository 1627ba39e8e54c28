#include "base/parallel.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
	/* The default follows ulimit -s, and would take much of a limited address space. */
	WORKER_STACK_SIZE = 2 << 20,
};

struct loop {
	parallel_step *step;
	void *data;
	size_t count;
	atomic_size_t next;
	atomic_bool stopped;
};

struct worker {
	struct loop *loop;
	unsigned number;
	pthread_t thread;
	struct dwfind_error *error;
	size_t failed_index;
};

static _Thread_local const struct worker *this_worker;

unsigned parallel_worker(void)
{
	return this_worker ? this_worker->number : 0;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct loop *loop = worker->loop;
	this_worker = worker;
	while (!atomic_load(&loop->stopped)) {
		size_t index = atomic_fetch_add(&loop->next, 1);
		if (index >= loop->count)
			break;
		worker->error = loop->step(loop->data, index);
		if (worker->error) {
			worker->failed_index = index;
			atomic_store(&loop->stopped, true);
		}
	}
	this_worker = NULL;
	return NULL;
}

static bool start_worker(struct worker *worker)
{
	pthread_attr_t attributes;
	if (pthread_attr_init(&attributes) != 0)
		return false;
	bool is_started = pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE) == 0 &&
			  pthread_create(&worker->thread, &attributes, work, worker) == 0;
	pthread_attr_destroy(&attributes);
	return is_started;
}

static struct dwfind_error *earliest_error(struct worker *workers, unsigned count)
{
	struct worker *earliest = &workers[0];
	for (struct worker *other = workers + 1; other < workers + count; other++) {
		if (other->error &&
		    (!earliest->error || other->failed_index < earliest->failed_index)) {
			error_release(&earliest->error);
			earliest = other;
		} else {
			error_release(&other->error);
		}
	}
	return earliest->error;
}

struct dwfind_error *parallel_for(unsigned jobs, size_t count, parallel_step *step, void *data)
{
	if (this_worker || jobs < 2 || count < 2) {
		for (size_t index = 0; index < count; index++)
			TRY(step(data, index));
		return NULL;
	}

	struct loop loop = {.step = step, .data = data, .count = count};
	struct worker workers[MAX_WORKERS] = {{.loop = &loop}};
	unsigned started = 1;
	/* A thread that cannot be made leaves its share to the others. */
	for (; started < jobs && started < count && started < MAX_WORKERS; started++) {
		workers[started] = (struct worker){.loop = &loop, .number = started};
		if (!start_worker(&workers[started]))
			break;
	}
	work(&workers[0]);
	for (unsigned i = 1; i < started; i++)
		pthread_join(workers[i].thread, NULL);
	return earliest_error(workers, started);
}
