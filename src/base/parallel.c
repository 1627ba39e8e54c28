#include "base/parallel.h"

#include <sched.h>
#include <stdatomic.h>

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
	cpu_set_t cores; /* The caller's; empty where they are unknown. */
};

struct worker {
	struct loop *loop;
	unsigned number;
	pthread_t thread;
	struct dwfind_error *error;
	size_t index; /* Of its latest step. */
	struct deferral *first_deferral, *last_deferral;
	unsigned long shortages;
};

static _Thread_local struct worker *this_worker;

unsigned parallel_worker(void)
{
	return this_worker ? this_worker->number : 0;
}

void parallel_defer(struct deferral *deferral)
{
	struct worker *worker = this_worker;
	if (!worker) {
		deferral->finish(deferral, true);
		return;
	}
	deferral->next = NULL;
	deferral->index = worker->index;
	*(worker->last_deferral ? &worker->last_deferral->next : &worker->first_deferral) =
		deferral;
	worker->last_deferral = deferral;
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
		worker->index = index;
		worker->error = loop->step(loop->data, index);
		if (worker->error)
			atomic_store(&loop->stopped, true);
	}
	worker->shortages = dwfind_memory_shortages();
	this_worker = NULL;
	return NULL;
}

static void *run_worker(void *argument)
{
	struct worker *worker = argument;
	const cpu_set_t *cores = &worker->loop->cores;
	if (CPU_COUNT(cores) > 0)
		sched_setaffinity(0, sizeof(*cores), cores);
	return work(worker);
}

/* Linux may queue a new thread behind its creator for as long as a whole lookup takes. */
static void start_on_another_core(pthread_attr_t *attributes, cpu_set_t cores)
{
	int own = sched_getcpu();
	if (own >= 0)
		CPU_CLR(own, &cores);
	if (CPU_COUNT(&cores) > 0)
		pthread_attr_setaffinity_np(attributes, sizeof(cores), &cores);
}

static bool start_worker(struct worker *worker)
{
	pthread_attr_t attributes;
	if (pthread_attr_init(&attributes) != 0)
		return false;
	start_on_another_core(&attributes, worker->loop->cores);
	bool is_started = pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE) == 0 &&
			  pthread_create(&worker->thread, &attributes, run_worker, worker) == 0;
	pthread_attr_destroy(&attributes);
	return is_started;
}

static const struct worker *keep_earliest_error(struct worker *workers, unsigned count)
{
	struct worker *earliest = &workers[0];
	for (struct worker *other = workers + 1; other < workers + count; other++) {
		if (other->error && (!earliest->error || other->index < earliest->index)) {
			error_release(&earliest->error);
			earliest = other;
		} else {
			error_release(&other->error);
		}
	}
	return earliest;
}

/* Merges the workers' lists, each of which is in order. */
static void finish_deferrals(struct worker *workers, unsigned count, size_t last_wanted)
{
	for (;;) {
		struct deferral **first = &workers[0].first_deferral;
		for (struct worker *other = workers + 1; other < workers + count; other++)
			if (other->first_deferral &&
			    (!*first || other->first_deferral->index < (*first)->index))
				first = &other->first_deferral;
		struct deferral *deferral = *first;
		if (!deferral)
			return;
		*first = deferral->next;
		deferral->finish(deferral, deferral->index <= last_wanted);
	}
}

struct dwfind_error *parallel_for(unsigned jobs, size_t count, parallel_step *step, void *data)
{
	if (this_worker || jobs < 2 || count < 2) {
		for (size_t index = 0; index < count; index++)
			TRY(step(data, index));
		return NULL;
	}

	struct loop loop = {.step = step, .data = data, .count = count};
	sched_getaffinity(0, sizeof(loop.cores), &loop.cores);
	struct worker workers[MAX_WORKERS] = {{.loop = &loop}};
	unsigned started = 1;
	/* A thread that cannot be made leaves its share to the others. */
	for (; started < jobs && started < count && started < MAX_WORKERS; started++) {
		workers[started] = (struct worker){.loop = &loop, .number = started};
		if (!start_worker(&workers[started]))
			break;
	}
	work(&workers[0]);
	for (unsigned i = 1; i < started; i++) {
		pthread_join(workers[i].thread, NULL);
		count_memory_shortages(workers[i].shortages);
	}
	const struct worker *failed = keep_earliest_error(workers, started);
	finish_deferrals(workers, started, failed->error ? failed->index : count);
	return failed->error;
}
