#include "backends/trace/calls.h"

#include <string.h>
#include <sys/param.h>

enum {
	MAX_BYTES = 32 << 20,
	MAX_STEPS = 1 << 16, /* Of one call. */
};

static struct call **bucket_of(struct calls *calls, struct call_key key)
{
	uint64_t mixed = (key.thread ^ (uintptr_t)key.owner) * UINT64_C(0x9e3779b97f4a7c15);
	return &calls->buckets[(mixed >> 32) % CALL_BUCKETS];
}

static bool is_of_thread(const struct call *call, struct call_key key)
{
	return call->key.owner == key.owner && call->key.thread == key.thread;
}

static struct call *find(struct calls *calls, struct call_key key)
{
	struct call *call = *bucket_of(calls, key);
	while (call &&
	       !(is_of_thread(call, key) && (!key.function || call->key.function == key.function) &&
		 (!key.frame || !call->key.frame || call->key.frame == key.frame)))
		call = call->below;
	return call;
}

static size_t bytes_of(const struct call *call)
{
	return sizeof(*call) + call->record_size + call->steps.count * sizeof(struct call_step);
}

static struct call *take_out(struct calls *calls, struct call *call)
{
	*(call->above ? &call->above->below : bucket_of(calls, call->key)) = call->below;
	if (call->below)
		call->below->above = call->above;
	*(call->older ? &call->older->newer : &calls->oldest) = call->newer;
	*(call->newer ? &call->newer->older : &calls->newest) = call->older;
	calls->bytes -= bytes_of(call);
	return call;
}

static void make_room(struct calls *calls)
{
	while (calls->bytes > MAX_BYTES)
		call_free(take_out(calls, calls->oldest));
}

/* Stacks grow downwards, so the search ends at a caller, however deep a recursion is. */
static struct call *find_abandoned(struct calls *calls, struct call_key key)
{
	for (struct call *call = *bucket_of(calls, key); call && key.frame; call = call->below) {
		if (!is_of_thread(call, key))
			continue;
		if (call->key.frame > key.frame)
			break;
		if (call->key.frame == key.frame && call->key.function == key.function)
			return call;
	}
	return NULL;
}

struct dwfind_error *calls_enter(struct calls *calls, struct call_key key,
				 const struct traced_site *entry, uint64_t time,
				 struct bytes record)
{
	struct call *abandoned = find_abandoned(calls, key);
	if (abandoned)
		call_free(take_out(calls, abandoned));

	struct call **bucket = bucket_of(calls, key), *call = malloc(sizeof(*call) + record.size);
	TRY_ALLOC(call);
	*call = (struct call){.key = key,
			      .entry = entry,
			      .time = time,
			      .has_gap = time <= calls->gap_end,
			      .below = *bucket,
			      .older = calls->newest,
			      .record_size = record.size};
	memcpy(call->record, record.data, record.size);
	if (*bucket)
		(*bucket)->above = call;
	*(calls->newest ? &calls->newest->newer : &calls->oldest) = call;
	*bucket = calls->newest = call;
	calls->bytes += bytes_of(call);
	make_room(calls);
	return NULL;
}

/* How a call ends matters most, and next how it began. */
static void drop_middle(struct calls *calls, struct call *call)
{
	struct call_step *middle = call->steps.items + MAX_STEPS / 4;
	*middle++ = (struct call_step){0};
	memmove(middle, middle + MAX_STEPS / 2, (MAX_STEPS / 4 - 1) * sizeof(*middle));
	call->steps.count -= MAX_STEPS / 2;
	calls->bytes -= MAX_STEPS / 2 * sizeof(*middle);
}

struct dwfind_error *calls_step(struct calls *calls, struct call_key key, struct call_step step)
{
	struct call *call = find(calls, key);
	if (!call)
		return NULL;
	if (call->steps.count == MAX_STEPS)
		drop_middle(calls, call);
	TRY(VECTOR_PUSH(&call->steps, step));
	calls->bytes += sizeof(step);
	make_room(calls);
	return NULL;
}

struct call *calls_leave(struct calls *calls, struct call_key key)
{
	struct call *call = find(calls, key);
	return call ? take_out(calls, call) : NULL;
}

void calls_note_gap(struct calls *calls, uint64_t end)
{
	for (struct call *call = calls->newest; call && !call->has_gap; call = call->older)
		call->has_gap = true;
	calls->gap_end = MAX(calls->gap_end, end);
}

void call_free(struct call *call)
{
	if (call)
		vector_release(&call->steps);
	free(call);
}

void calls_release(struct calls *calls)
{
	while (calls->oldest)
		call_free(take_out(calls, calls->oldest));
}
