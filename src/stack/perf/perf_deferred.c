#include "stack/perf/perf_deferred.h"

enum {
	/* Past this nothing waits any longer, in case the chains never come. */
	MAX_HELD_BYTES = 256 << 20,
};

struct held_sample {
	struct held_sample *next;
	struct perf_record record;
	uint8_t body[];
};

struct deferring_thread {
	struct sample_list waiting;
	/* The last chain is kept: a sample on the rest of the way out of the kernel shares it. */
	uint64_t cookie;
	VECTOR(uint8_t) chain;
};

static void move_to_end(struct sample_list *list, struct sample_list *more)
{
	if (!more->first)
		return;
	*(list->first ? &list->last->next : &list->first) = more->first;
	list->last = more->last;
	*more = (struct sample_list){0};
}

static struct deferring_thread *find_thread(const struct deferred_chains *chains, int32_t tid)
{
	return map_get(&chains->by_tid, (uint32_t)tid);
}

static struct dwfind_error *get_thread(struct deferred_chains *chains, int32_t tid,
				       struct deferring_thread **thread)
{
	*thread = find_thread(chains, tid);
	if (*thread)
		return NULL;
	TRY(VECTOR_RESERVE(&chains->threads, 1));
	TRY_ALLOC(*thread = calloc(1, sizeof(**thread)));
	chains->threads.items[chains->threads.count++] = *thread;
	return map_put(&chains->by_tid, (uint32_t)tid, *thread);
}

bool deferred_complete(const struct deferred_chains *chains, struct perf_sample *sample)
{
	const struct deferring_thread *thread = find_thread(chains, sample->tid);
	if (!thread || thread->cookie != sample->cookie)
		return false;
	sample->user_chain = cursor_over((struct bytes){thread->chain.items, thread->chain.count},
					 sample->user_chain.big_endian);
	return true;
}

struct dwfind_error *deferred_hold(struct deferred_chains *chains, int32_t tid,
				   const struct perf_record *record)
{
	struct deferring_thread *thread;
	struct held_sample *held;
	TRY(get_thread(chains, tid, &thread));
	TRY_ALLOC(held = malloc(sizeof(*held) + record->body.size));
	*held = (struct held_sample){.record = *record};
	held->record.body.data = memcpy(held->body, record->body.data, record->body.size);
	move_to_end(&thread->waiting, &(struct sample_list){held, held});
	chains->held_bytes += sizeof(*held) + record->body.size;
	if (chains->held_bytes > MAX_HELD_BYTES)
		deferred_end_all(chains);
	return NULL;
}

struct dwfind_error *deferred_add_chain(struct deferred_chains *chains,
					const struct perf_header *header,
					const struct perf_record *record)
{
	struct perf_deferred_chain decoded;
	if (!perf_deferred_chain_decode(header, record, &decoded))
		return NULL;
	struct deferring_thread *thread;
	TRY(get_thread(chains, decoded.tid, &thread));
	thread->chain.count = 0;
	TRY(VECTOR_RESERVE(&thread->chain, decoded.entries.size));
	if (decoded.entries.size)
		memcpy(thread->chain.items, decoded.entries.data, decoded.entries.size);
	thread->chain.count = decoded.entries.size;
	thread->cookie = decoded.cookie;
	/* Also those with an older cookie, whose chain was lost. */
	move_to_end(&chains->ready, &thread->waiting);
	return NULL;
}

void deferred_end_thread(struct deferred_chains *chains, int32_t tid)
{
	struct deferring_thread *thread = find_thread(chains, tid);
	if (thread)
		move_to_end(&chains->ready, &thread->waiting);
}

void deferred_end_all(struct deferred_chains *chains)
{
	VECTOR_FOREACH(thread, &chains->threads)
		move_to_end(&chains->ready, &(*thread)->waiting);
}

bool deferred_take(struct deferred_chains *chains, struct perf_record *record)
{
	free(chains->current);
	chains->current = chains->ready.first;
	if (!chains->current)
		return false;
	chains->ready.first = chains->current->next;
	*record = chains->current->record;
	chains->held_bytes -= sizeof(*chains->current) + record->body.size;
	return true;
}

void deferred_release(struct deferred_chains *chains)
{
	deferred_end_all(chains);
	for (struct perf_record record; deferred_take(chains, &record);)
		continue;
	VECTOR_FOREACH(thread, &chains->threads) {
		vector_release(&(*thread)->chain);
		free(*thread);
	}
	vector_release(&chains->threads);
	map_release(&chains->by_tid);
}
