#include "stack/perf/perf_sample.h"

#include <linux/perf_event.h>
#include <sys/param.h>

/* These are newer than some kernel headers. */
enum {
	FORMAT_LOST = 1 << 4,
	BRANCH_HW_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
	CONTEXT_USER_DEFERRED = -640,
};

/* Each of these takes 64 bits, and only where the event's `sample_type` has its bit. */
enum {
	FIELDS_BEFORE_ID = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	TRAILER_AFTER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
	TRAILER_AFTER_TIME = PERF_SAMPLE_ID | TRAILER_AFTER_ID,
};

static uint64_t count_bits(uint64_t bits)
{
	return (uint64_t)__builtin_popcountll(bits);
}

static struct cursor take_words(struct cursor *cursor, uint64_t count)
{
	return cursor_split(cursor, MIN(count, UINT32_MAX) * sizeof(uint64_t));
}

static uint64_t word_after(struct cursor body, uint64_t count)
{
	take_words(&body, count);
	return cursor_u64(&body);
}

static uint64_t word_before_last(struct cursor body, uint64_t count)
{
	return word_after(body, cursor_left(&body) / sizeof(uint64_t) - count - 1);
}

/* perf has all events of a recording keep their ID in the same place. */
static const struct perf_event *event_of(const struct perf_header *header,
					 const struct perf_record *record)
{
	if (!header->events.count)
		return NULL;
	const struct perf_event *first = header->events.items[0];
	uint64_t type = first->sample_type;
	if (header->events.count == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return first;

	struct cursor body = perf_cursor(header, record->body);
	bool is_fixed = type & PERF_SAMPLE_IDENTIFIER;
	uint64_t id = record->type == PERF_RECORD_SAMPLE
			      ? word_after(body, is_fixed ? 0 : count_bits(type & FIELDS_BEFORE_ID))
			      : word_before_last(
					body, is_fixed ? 0 : count_bits(type & TRAILER_AFTER_ID));
	/* The records that perf makes up have no ID. */
	return id ? map_get(&header->events_by_id, id) : first;
}

uint64_t perf_record_time(const struct perf_header *header, const struct perf_record *record)
{
	const struct perf_event *event = event_of(header, record);
	if (!event || !(event->sample_type & PERF_SAMPLE_TIME) || !event->has_sample_id_all)
		return 0;
	struct cursor body = perf_cursor(header, record->body);
	if (record->type != PERF_RECORD_SAMPLE)
		return word_before_last(body, count_bits(event->sample_type & TRAILER_AFTER_TIME));
	return word_after(body,
			  count_bits(event->sample_type &
				     (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)));
}

static void skip_counts(struct cursor *body, uint64_t format)
{
	uint64_t count = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;
	take_words(body, count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					      PERF_FORMAT_TOTAL_TIME_RUNNING)));
	take_words(body, count * (1 + count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST))));
}

static void skip_branches(struct cursor *body, uint64_t type)
{
	const uint64_t entry_words = sizeof(struct perf_branch_entry) / sizeof(uint64_t);
	uint64_t count = cursor_u64(body);
	take_words(body, count_bits(type & BRANCH_HW_INDEX));
	take_words(body, count * (entry_words + count_bits(type & BRANCH_COUNTERS)));
}

/* The entries of a chain that follow the one that names `context`. */
static struct cursor chain_part(struct cursor chain, int64_t context)
{
	while (cursor_left(&chain) && cursor_u64(&chain) != (uint64_t)context)
		continue;
	struct cursor rest = chain;
	size_t size = 0;
	while (cursor_left(&rest) && cursor_u64(&rest) < (uint64_t)PERF_CONTEXT_MAX)
		size += sizeof(uint64_t);
	return cursor_split(&chain, size);
}

static void read_chain(struct cursor *body, struct perf_sample *sample)
{
	uint64_t count = cursor_u64(body);
	struct cursor chain = take_words(body, count);
	sample->kernel_chain = chain_part(chain, (int64_t)PERF_CONTEXT_KERNEL);
	sample->user_chain = chain_part(chain, (int64_t)PERF_CONTEXT_USER);
	uint64_t limit = sample->event->max_stack ? sample->event->max_stack : PERF_MAX_STACK_DEPTH;
	sample->is_chain_full = count > limit;
	if (!cursor_left(&sample->user_chain))
		sample->cookie = word_after(chain_part(chain, CONTEXT_USER_DEFERRED), 0);
}

static void read_registers(struct cursor *body, struct perf_sample *sample)
{
	uint64_t abi = cursor_u64(body);
	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	sample->address_size = abi == PERF_SAMPLE_REGS_ABI_32 ? sizeof(uint32_t) : sizeof(uint64_t);
	sample->registers = take_words(body, count_bits(sample->event->user_registers));
}

static void read_stack(struct cursor *body, struct perf_sample *sample)
{
	struct cursor copy = cursor_split(body, cursor_u64(body));
	uint64_t filled = cursor_left(&copy) ? cursor_u64(body) : 0;
	sample->stack = (struct bytes){copy.at, MIN(filled, cursor_left(&copy))};
}

static void read_fixed_fields(struct cursor *body, struct perf_sample *sample)
{
	uint64_t type = sample->event->sample_type;
	take_words(body, count_bits(type & PERF_SAMPLE_IDENTIFIER));
	if (type & PERF_SAMPLE_IP)
		sample->ip = cursor_u64(body);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = (int32_t)cursor_u32(body);
		sample->tid = (int32_t)cursor_u32(body);
	}
	if (type & PERF_SAMPLE_TIME)
		sample->time = cursor_u64(body);
	take_words(body, count_bits(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
					    PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)));
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = cursor_u64(body);
}

bool perf_sample_decode(const struct perf_header *header, const struct perf_record *record,
			struct perf_sample *sample)
{
	struct cursor none = perf_cursor(header, (struct bytes){0});
	*sample = (struct perf_sample){
		.event = event_of(header, record),
		.mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.kernel_chain = none,
		.user_chain = none,
		.registers = none,
	};
	if (!sample->event)
		return false;

	struct cursor body = perf_cursor(header, record->body);
	uint64_t type = sample->event->sample_type;
	read_fixed_fields(&body, sample);
	if (type & PERF_SAMPLE_READ)
		skip_counts(&body, sample->event->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		read_chain(&body, sample);
	if (type & PERF_SAMPLE_RAW)
		cursor_take(&body, cursor_u32(&body));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&body, sample->event->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER)
		read_registers(&body, sample);
	if (type & PERF_SAMPLE_STACK_USER)
		read_stack(&body, sample);
	return !body.failed;
}

bool perf_deferred_chain_decode(const struct perf_header *header, const struct perf_record *record,
				struct perf_deferred_chain *chain)
{
	const struct perf_event *event = event_of(header, record);
	if (!event)
		return false;
	struct cursor body = perf_cursor(header, record->body);
	*chain = (struct perf_deferred_chain){.cookie = cursor_u64(&body)};
	struct cursor entries = take_words(&body, cursor_u64(&body));
	chain->entries = cursor_rest(&entries);
	if (event->has_sample_id_all && (event->sample_type & PERF_SAMPLE_TID)) {
		cursor_u32(&body); /* The process. */
		chain->tid = (int32_t)cursor_u32(&body);
	}
	return !body.failed;
}
