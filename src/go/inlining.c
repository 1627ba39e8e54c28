#include "go/inlining.h"

#include <sys/param.h>

/* A call as it is stored. From Go 1.20 on, an instruction's place stands for the call's. */
struct call_record {
	struct go_call call;
	uint32_t instruction;
};

static struct cursor call_records(const struct go_tables *tables,
				  const struct go_function *function)
{
	return cursor_over(bytes_from(tables->function_data, function->calls), tables->big_endian);
}

static bool read_record(const struct go_tables *tables, struct cursor *cursor,
			struct call_record *record)
{
	*record = (struct call_record){0};
	if (tables->has_start_lines) {
		cursor_u32(cursor); /* Its role in the runtime. */
	} else {
		record->call.parent = (int16_t)cursor_u16(cursor);
		cursor_u16(cursor);
		record->call.file = (int32_t)cursor_u32(cursor);
		record->call.line = (int32_t)cursor_u32(cursor);
	}
	record->call.name = go_name_at(tables, cursor_u32(cursor));
	record->instruction = cursor_u32(cursor);
	if (tables->has_start_lines)
		record->call.start_line = cursor_u32(cursor);
	return record->call.name && !cursor->failed;
}

/* It is not stored. A call comes after its parent, so the last one has code of its own. */
static size_t count_calls(const struct go_tables *tables, const struct go_function *function)
{
	int32_t last = -1;
	for (struct go_stepper calls = go_stepper_for(tables, function, GO_CALL);
	     go_stepper_next(&calls);)
		last = MAX(last, calls.step.value);
	return last < 0 ? 0 : (size_t)last + 1;
}

static bool place_call(const go_place_list *places, struct call_record *record)
{
	size_t at = PARTITION_POINT(i, places->count, places->items[i].end <= record->instruction);
	if (at == places->count)
		return false;
	record->call.parent = places->items[at].call;
	record->call.file = places->items[at].file;
	record->call.line = places->items[at].line;
	return true;
}

struct dwfind_error *go_calls_read(const struct go_tables *tables,
				   const struct go_function *function, const go_place_list *places,
				   go_call_list *calls)
{
	struct cursor cursor = call_records(tables, function);
	calls->count = 0;
	for (size_t count = count_calls(tables, function); calls->count < count;) {
		struct call_record record;
		if (count > function->size || !read_record(tables, &cursor, &record) ||
		    (tables->has_start_lines && !place_call(places, &record)) ||
		    record.call.parent >= (int64_t)calls->count)
			return go_function_damaged(function, "its inlined calls cannot be decoded");
		TRY(VECTOR_PUSH(calls, record.call));
	}
	return NULL;
}

bool go_function_mentions(const struct go_tables *tables, const struct go_function *function,
			  const char *word)
{
	struct cursor cursor = call_records(tables, function);
	for (size_t left = count_calls(tables, function); left > 0; left--) {
		struct call_record record;
		if (left > function->size || !read_record(tables, &cursor, &record) ||
		    strstr(record.call.name, word))
			return true;
	}
	return strstr(function->name, word) != NULL;
}
