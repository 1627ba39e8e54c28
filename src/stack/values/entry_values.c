#include "stack/values/entry_values.h"

#include "stack/calls/chains.h"

enum {
	FRAME_SHIFT = 40, /* In a key. Below are a register or a DIE's offset, and two flags. */
};

struct entry_value {
	bool is_known;
	uint64_t number;
};

struct request {
	const struct traced_frame *frame;
	struct passed_name name;
};

/* A recursion may hand a value down through all of a stack, so the search keeps its own. */
struct search {
	struct entry_values *values;
	struct process_reader *process;
	struct request needed; /* What the latest attempt lacked. Its frame is NULL for nothing. */
};

void entry_values_release(struct entry_values *values)
{
	map_release(&values->found);
	arena_release(&values->arena);
}

static uint64_t key_of(const struct entry_values *values, struct request request)
{
	uint64_t index = (uint64_t)(request.frame - values->trace->frames.items);
	return index << FRAME_SHIFT | request.name.number << 2 |
	       (uint64_t)request.name.is_dropped << 1 | request.name.is_pointee;
}

/* False for an operand that no call site can give. */
static bool request_for(const struct frame_reader *reader, const struct dwfind_term *operand,
			struct request *request)
{
	request->frame = reader->frame;
	return passed_name_of(operand, &request->name) &&
	       request->name.number >> (FRAME_SHIFT - 2) == 0;
}

static const struct entry_value *look_up(const struct entry_values *values, struct request request)
{
	return map_get(&values->found, key_of(values, request));
}

static bool give(const struct entry_value *value, const struct dwfind_term *operand,
		 uint64_t *number)
{
	if (!value || !value->is_known)
		return false;
	*number = value->number;
	if (operand->kind == DWFIND_TERM_LOAD && operand->bits < NUMBER_BITS)
		*number &= low_bits((unsigned)operand->bits);
	return true;
}

static bool read_if_found(const struct frame_reader *reader, const struct dwfind_term *operand,
			  uint64_t *number)
{
	struct search *search = reader->data;
	struct request request;
	if (!request_for(reader, operand, &request))
		return false;
	const struct entry_value *value = look_up(search->values, request);
	if (!value)
		search->needed = request;
	return give(value, operand, number);
}

/* The site counts only where it is sure that this call, and no later jump, entered the function. */
static struct dwfind_error *attempt(struct search *search, struct request request,
				    struct entry_value *value)
{
	struct trace *trace = search->values->trace;
	const struct traced_frame *caller = request.frame + 1;
	const struct call *call;
	if (caller == trace->frames.items + trace->stack.frame_count ||
	    !is_called_from(request.frame, caller))
		return NULL;
	TRY(call_before(&trace->routines, caller->place, &call));
	struct frame_reader reader = {trace, search->process, caller, read_if_found, search};
	struct chain chain;
	uint64_t target;
	if (!call->site || !frame_evaluate(&reader, call->target, &target))
		return NULL;
	TRY(chain_to_frame(trace, target, request.frame, &chain));
	if (!chain.is_whole || chain.count > 0)
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	struct term_maker maker = {&arena, trace->arch};
	const struct dwfind_term *passed;
	TRY(call_site_passed(&maker, &call->frame, call->site, request.name, &passed));
	value->is_known = frame_evaluate(&reader, passed, &value->number);
	return NULL;
}

/* Each request that an attempt adds is for a frame further out, so this ends. */
static struct dwfind_error *find(struct search *search, struct request first)
{
	struct entry_values *values = search->values;
	AUTO_VECTOR VECTOR(struct request) open = {0};
	TRY(VECTOR_PUSH(&open, first));
	while (open.count) {
		struct request request = open.items[open.count - 1];
		struct entry_value value = {0}, *kept;
		search->needed.frame = NULL;
		TRY(context_tolerate(values->trace->places.modules.context,
				     attempt(search, request, &value)));
		if (search->needed.frame) {
			TRY(VECTOR_PUSH(&open, search->needed));
			continue;
		}
		TRY_ALLOC(kept = arena_copy(&values->arena, &value, 1, sizeof(value)));
		TRY(map_put(&values->found, key_of(values, request), kept));
		open.count--;
	}
	return NULL;
}

static bool read_entry_value(const struct frame_reader *reader, const struct dwfind_term *operand,
			     uint64_t *number)
{
	struct search search = {.values = reader->data, reader->process};
	struct request request;
	if (!request_for(reader, operand, &request))
		return false;
	if (!look_up(search.values, request) && !search.process->error) {
		AUTO_ERROR struct dwfind_error *error = find(&search, request);
		search.process->error = search.process->error ?: TAKE(error);
	}
	return give(look_up(search.values, request), operand, number);
}

struct frame_reader reader_with_entry_values(struct entry_values *values,
					     struct process_reader *process,
					     const struct traced_frame *frame)
{
	return (struct frame_reader){values->trace, process, frame, read_entry_value, values};
}
