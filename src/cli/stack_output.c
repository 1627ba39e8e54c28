#include "stack_output.h"

#include "output.h"
#include "record.h"
#include "shown.h"
#include "site.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
	NANOSECONDS_PER_SECOND = 1000000000,
	NANOSECONDS_PER_MICROSECOND = 1000,
	FRAME_NUMBER_WIDTH = 5, /* With its sign and a space. */
};

struct cached_frame {
	struct dwfind_frame frame; /* Another process may have the same code elsewhere. */
	char *text;
	size_t length;
};

/* Prints one line, for one of the functions in a frame. */
typedef void frame_printer(const struct dwfind_frame *frame, const struct dwfind_code *code);

void frame_cache_release(struct frame_cache *cache)
{
	for (size_t i = 0; i < cache->count; i++)
		free(cache->items[i].text);
	free(cache->items);
}

static bool is_same_frame(const struct dwfind_frame *a, const struct dwfind_frame *b)
{
	return a->address == b->address && a->method == b->method && a->gap == b->gap &&
	       a->is_signal_trampoline == b->is_signal_trampoline && a->is_kernel == b->is_kernel;
}

static const struct cached_frame *formatted_frame(struct frame_cache *cache, frame_printer *printer,
						  const struct dwfind_frame *frame,
						  const struct dwfind_code *code)
{
	if (code->id >= cache->count) {
		size_t count = 2 * code->id + 1;
		cache->items = allocated(reallocarray(cache->items, count, sizeof(*cache->items)));
		memset(cache->items + cache->count, 0,
		       (count - cache->count) * sizeof(*cache->items));
		cache->count = count;
	}
	struct cached_frame *cached = &cache->items[code->id];
	if (!cached->text || !is_same_frame(&cached->frame, frame)) {
		free(cached->text);
		capture_start();
		printer(frame, code);
		cached->text = capture_finish();
		cached->length = strlen(cached->text);
		cached->frame = *frame;
	}
	return cached;
}

static const char *explain(enum dwfind_stack_reason reason)
{
	switch (reason) {
	case DWFIND_STACK_COMPLETE:
		return "this is the outermost frame";
	case DWFIND_STACK_EXHAUSTED:
		return "the saved stack memory ran out";
	case DWFIND_STACK_NO_CFI:
		return "this code has no CFI";
	case DWFIND_STACK_BAD_CFI:
		return "the CFI of this code is wrong";
	case DWFIND_STACK_MISSING_FILE:
		return "the file of this code is missing";
	case DWFIND_STACK_MISSING_REGISTER:
		return "a register that the CFI needs was not saved";
	case DWFIND_STACK_UNMAPPED:
		return "no code is mapped at this address";
	case DWFIND_STACK_TOO_DEEP:
		return "the limit on depth was reached";
	case DWFIND_STACK_CHAIN_ENDED:
		return "no more was recorded";
	case DWFIND_STACK_NO_FRAME_POINTER:
		return "this code has set no frame pointer";
	case DWFIND_STACK_TAIL_CALLS:
		return "tail calls can have led here in several ways";
	}
	return "";
}

static void print_function(const struct dwfind_frame *frame, const struct dwfind_code *code)
{
	if (frame->is_signal_trampoline) {
		print_styled(STYLE_NOTE, "<signal handler called>");
		return;
	}
	print("in ");
	print_styled(STYLE_NAME, "%s", code->function ? code->function : "??");
	if (code->file) {
		print_source_place(code->file, code->line);
		return;
	}
	if (code->symbol && !code->inlined_into)
		print("+0x%" PRIx64, code->offset);
	if (code->module) {
		print(" from ");
		print_styled(STYLE_PATH, "%s", code->module);
	}
}

static void print_frame_text(const struct dwfind_frame *frame, const struct dwfind_code *code)
{
	print_styled(STYLE_NUMBER, "0x%016" PRIx64, frame->address);
	print(" ");
	print_function(frame, code);
	print_styled(STYLE_FAINT, " [%s]",
		     code->inlined_into ? "inlined" : dwfind_frame_method_name(frame->method));
	if (frame->gap && !code->inlined_into)
		print_styled(STYLE_WARNING, " (%s, so a caller may be missing)",
			     explain(frame->gap));
	for (const struct dwfind_note *note = code->notes; note; note = note->next)
		if (!note_is_of_whole_file(note))
			print_styled(STYLE_NOTE, " (%s)", note->message);
	print_newline();
}

static void print_signal_details(const struct dwfind_signal *signal, bool with_cause)
{
	if (!signal->name)
		return;
	print(" (%s", signal->name);
	if (signal->has_address)
		print(" at 0x%" PRIx64, signal->address);
	if (signal->sender)
		print(" from %" PRId32, signal->sender);
	print(")");
	if (signal->cause && with_cause)
		print(": %s", signal->cause);
}

static void print_heading(const struct dwfind_sample *sample, bool explains_signal)
{
	print_styled(STYLE_HEADING, "%s %" PRId32 "/%" PRId32,
		     sample->command ? sample->command : "??", sample->pid, sample->tid);
	if (sample->time)
		print(" %" PRIu64 ".%06" PRIu64, sample->time / NANOSECONDS_PER_SECOND,
		      sample->time % NANOSECONDS_PER_SECOND / NANOSECONDS_PER_MICROSECOND);
	if (sample->event)
		print(" %s", sample->event);
	if (sample->signal)
		print(" signal %d", sample->signal);
	if (sample->signal_details)
		print_signal_details(sample->signal_details, explains_signal);
	print_newline();
}

/* As "#%-3zu " would, which takes longer than all the rest of a frame. */
static void print_frame_number(size_t number)
{
	char text[sizeof("#18446744073709551615 ")];
	size_t end = sizeof(text) - FRAME_NUMBER_WIDTH, start = end;
	memset(text, ' ', sizeof(text));
	do {
		text[--start] = (char)('0' + number % 10);
		number /= 10;
	} while (number && start > 1);
	text[--start] = '#';
	print_verbatim(text + start,
		       end - start < FRAME_NUMBER_WIDTH ? FRAME_NUMBER_WIDTH : end - start + 1);
}

static struct dwfind_error *print_values_text(struct dwfind_stack_reader *reader, size_t frame,
					      const struct dwfind_code *code)
{
	const struct dwfind_frame_values *values;
	struct dwfind_error *error = dwfind_stack_reader_values(reader, frame, code, &values);
	if (error)
		return error;
	size_t count = 0;
	for (const struct dwfind_shown *value = values->first; value; value = value->next) {
		print_styled(STYLE_FAINT, "%*s%s ", FRAME_NUMBER_WIDTH, "",
			     count < values->argument_count ? "arg" : "var");
		print("%s=", value->name);
		print_shown(value);
		if (values->were_read_later[count++])
			print_styled(STYLE_NOTE, " (read later)");
		print_newline();
	}
	return NULL;
}

struct dwfind_error *print_stack_text(struct stack_printer *printer,
				      const struct dwfind_sample *sample)
{
	struct dwfind_error *error = NULL;
	const struct dwfind_stack *stack = sample->stack;
	size_t number = 0;
	print_heading(sample, printer->explains_signal);
	for (size_t i = 0; i < stack->frame_count; i++) {
		const struct dwfind_frame *frame = stack->frames[i];
		for (const struct dwfind_code *code = frame->code; code;
		     code = code->inlined_into) {
			const struct cached_frame *cached =
				formatted_frame(&printer->cache, print_frame_text, frame, code);
			print_frame_number(number++);
			print_verbatim(cached->text, cached->length);
			if (printer->values_from &&
			    (error = print_values_text(printer->values_from, i, code)))
				return error;
		}
	}
	if (stack->end)
		print_styled(STYLE_FAINT, "end: %s (%s)", dwfind_stack_reason_name(stack->end),
			     explain(stack->end));
	else
		print_styled(STYLE_FAINT, "end: %s", dwfind_stack_reason_name(stack->end));
	print_newline();
	print_newline();
	return NULL;
}

static json_object *frame_as_json(const struct dwfind_frame *frame, const struct dwfind_code *code)
{
	json_object *record = record_new();
	record_hex(record, "address", frame->address);
	record_string(record, "function", code->function);
	record_string(record, "file", code->file);
	record_line(record, "line", code->line);
	record_line(record, "column", code->column);
	record_bool(record, "inlined", code->inlined_into != NULL);
	record_string(record, "method", dwfind_frame_method_name(frame->method));
	record_string(record, "module", code->module);
	record_symbol(record, code->symbol, code->offset);
	record_bool(record, "kernel", frame->is_kernel);
	record_bool(record, "trampoline", frame->is_signal_trampoline);
	record_string(record, "gap",
		      frame->gap && !code->inlined_into ? dwfind_stack_reason_name(frame->gap)
							: NULL);
	record_notes(record, code->notes);
	return record;
}

static void print_frame_json(const struct dwfind_frame *frame, const struct dwfind_code *code)
{
	record_print(frame_as_json(frame, code));
}

static void record_values(json_object *record, const struct dwfind_frame_values *values)
{
	json_object *arguments = record_array(record, "arguments");
	const struct dwfind_shown *value = values->first;
	for (size_t i = 0; i < values->argument_count; i++, value = value->next)
		array_add_string(arguments, value->name);
	json_object *late = record_array(record, "read_later");
	size_t count = 0;
	for (value = values->first; value; value = value->next)
		if (values->were_read_later[count++])
			array_add_string(late, value->name);
	record_add(record, "values", shown_members_to_json(values->first));
}

/* With no newline. */
static struct dwfind_error *print_code_json(struct stack_printer *printer, size_t index,
					    const struct dwfind_frame *frame,
					    const struct dwfind_code *code)
{
	if (!printer->values_from) {
		const struct cached_frame *cached =
			formatted_frame(&printer->cache, print_frame_json, frame, code);
		print_verbatim(cached->text, cached->length - strlen("\n"));
		return NULL;
	}
	const struct dwfind_frame_values *values;
	struct dwfind_error *error =
		dwfind_stack_reader_values(printer->values_from, index, code, &values);
	if (error)
		return error;
	json_object *record = frame_as_json(frame, code);
	record_values(record, values);
	capture_start();
	record_print(record);
	AUTO_FREE char *text = capture_finish();
	print_verbatim(text, strlen(text) - strlen("\n"));
	return NULL;
}

static void record_count(json_object *record, const char *key, uint64_t value)
{
	if (value)
		record_number(record, key, (int64_t)value);
	else
		record_null(record, key);
}

static void record_signal(json_object *record, const struct dwfind_signal *signal)
{
	record_string(record, "signal_name", signal->name);
	record_string(record, "signal_code", signal->code);
	record_count(record, "signal_sender", (uint32_t)signal->sender);
	record_hex_if(record, "fault_address", signal->has_address, signal->address);
}

/* The record with an empty array of frames as its last value. The caller frees it. */
static char *sample_as_json(const struct dwfind_sample *sample)
{
	json_object *record = record_new();
	record_number(record, "pid", sample->pid);
	record_number(record, "tid", sample->tid);
	record_string(record, "command", sample->command);
	record_string(record, "event", sample->event);
	record_count(record, "time", sample->time);
	record_count(record, "period", sample->period);
	record_count(record, "signal", (uint64_t)sample->signal);
	if (sample->signal_details)
		record_signal(record, sample->signal_details);
	record_string(record, "end", dwfind_stack_reason_name(sample->stack->end));
	record_array(record, "frames");
	capture_start();
	record_print(record);
	return capture_finish();
}

struct dwfind_error *print_stack_json(struct stack_printer *printer,
				      const struct dwfind_sample *sample)
{
	AUTO_FREE char *record = sample_as_json(sample);
	const char *rest = strrchr(record, '[') + 1;
	print_verbatim(record, (size_t)(rest - record));
	for (size_t i = 0; i < sample->stack->frame_count; i++) {
		const struct dwfind_frame *frame = sample->stack->frames[i];
		for (const struct dwfind_code *code = frame->code; code;
		     code = code->inlined_into) {
			if (i > 0 || code != frame->code)
				print_verbatim(",", 1);
			struct dwfind_error *error = print_code_json(printer, i, frame, code);
			if (error)
				return error;
		}
	}
	print_verbatim(rest, strcspn(rest, "\n"));
	print_newline();
	return NULL;
}
