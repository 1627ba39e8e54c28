#include "stack/values/frame_values.h"

#include <sys/param.h>

struct source {
	struct frame_reader reader;
	uint8_t text[VIEW_MAX_TEXT];
};

void frame_values_release(struct frame_values *values)
{
	arena_release(&values->arena);
	entry_values_release(&values->entry_values);
	frame_views_release(&values->views);
}

static bool read_number(void *source, const struct dwfind_term *term, uint64_t *number)
{
	return frame_read_term(&((struct source *)source)->reader, term, number);
}

/* A text may end just before its memory does. */
static struct bytes read_text(void *data, const struct view *view)
{
	struct source *source = data;
	struct memory memory = process_memory(source->reader.process);
	size_t size = (size_t)MIN(view->size, sizeof(source->text)), done = 0;
	uint64_t address;
	if (view->term->kind != DWFIND_TERM_LOAD ||
	    !frame_evaluate(&source->reader, view->term->operands[0], &address))
		return (struct bytes){0};
	address = to_word(source->reader.trace->arch, address);
	const struct memory *saved = &source->reader.process->thread->memory;
	if (saved->read(saved->data, address, source->text, size))
		return (struct bytes){source->text, size};
	while (done < size && (view->length || done == 0 || source->text[done - 1]) &&
	       memory.read(memory.data, address + done, &source->text[done], 1))
		done++;
	return (struct bytes){done ? source->text : NULL, done};
}

static struct dwfind_error *find_name(const struct frame_reader *reader, uint64_t address,
				      struct arena *arena, const char **name)
{
	const struct process_reader *process = reader->process;
	const struct symbols *symbols;
	struct file_point point;
	TRY(thread_code_at(
		process->modules, process->thread,
		space_plain_address(process->thread->space, reader->trace->arch, address), &point));
	if (!point.image)
		return NULL;
	TRY(image_symbols(point.image, &symbols));
	struct symbol_span found = symbols_starting_at(symbols, point.address);
	return found.count ? symbol_display_name(point.image, found.items, arena, name) : NULL;
}

static const char *read_symbol(void *data, uint64_t address, struct arena *arena)
{
	struct frame_reader *reader = &((struct source *)data)->reader;
	const char *name = NULL;
	AUTO_ERROR struct dwfind_error *error = find_name(reader, address, arena, &name);
	reader->process->error = reader->process->error ?: take_if_fatal(&error);
	return name;
}

static struct dwfind_error *show_all(struct frame_values *values, struct source *source,
				     const struct variable_views *variables)
{
	struct view_source from = {read_number, read_text, read_symbol, source,
				   .has_bad_pointers = true};
	const struct dwfind_shown **link = &values->latest.first;
	struct process_reader *process = source->reader.process;
	size_t count = 0;
	for (const struct view *view = variables->first; view; view = view->next)
		count++;
	bool *is_late;
	TRY_ALLOC(values->latest.were_read_later = is_late =
			  ARENA_NEW(&values->arena, bool, count + 1));
	for (const struct view *view = variables->first; view; view = view->next) {
		process->has_read_later = false;
		struct dwfind_shown *shown = view_show(view, &from, &values->arena);
		TRY(process->error);
		if ((*is_late++ = process->has_read_later))
			context_note(process->modules->context,
				     "some values were read after the process went on, and "
				     "may have changed; a core has them all from one moment");
		TRY_ALLOC(shown);
		shown->name = view->name;
		*link = shown;
		link = &shown->next;
	}
	values->latest.argument_count = variables->parameter_count;
	return NULL;
}

static struct dwfind_error *read_frame(struct frame_values *values, struct trace *trace,
				       const struct traced_frame *frame,
				       const struct dwfind_code *code)
{
	const struct variable_views *variables;
	TRY(frame_views_get(&values->views, frame, code, &variables));
	if (values->stack_count != trace->stack_count)
		entry_values_release(&values->entry_values);
	values->stack_count = trace->stack_count;
	values->entry_values.trace = trace;

	struct process_reader process = {.modules = &trace->places.modules, &trace->thread};
	struct source source;
	source.reader = reader_with_entry_values(&values->entry_values, &process, frame);
	return show_all(values, &source, variables);
}

static bool has_code(const struct dwfind_frame *frame, const struct dwfind_code *code)
{
	for (const struct dwfind_code *each = frame->code; each; each = each->inlined_into)
		if (each == code)
			return true;
	return false;
}

struct dwfind_error *frame_values_read(struct frame_values *values, struct trace *trace,
				       size_t index, const struct dwfind_code *code,
				       const struct dwfind_frame_values **result)
{
	if (index >= trace->stack.frame_count || !has_code(trace->stack.frames[index], code))
		return error_new(DWFIND_ERROR_USAGE,
				 "the latest stack has no such function in frame %zu", index);
	const struct traced_frame *frame = &trace->frames.items[index];
	arena_release(&values->arena);
	values->latest = (struct dwfind_frame_values){0};
	*result = &values->latest;
	if (frame->frame.is_kernel || !frame_has_image(frame))
		return NULL;
	if (trace->walked_count == trace->stack_count)
		return read_frame(values, trace, frame, code);
	context_warn(trace->places.modules.context,
		     "samples with no copy of the stack have no values; use `perf record "
		     "--call-graph dwarf`");
	return NULL;
}
