/* Folded stacks: "command;outermost;...;innermost COUNT". */
#include "output.h"
#include "site.h"
#include "stack_output.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct folded_stack {
	char *line; /* It starts with the event. */
	uint64_t count;
};

static void append(struct folded_stacks *folded, const char *text)
{
	size_t length = strlen(text);
	if (folded->length + length >= folded->capacity) {
		folded->capacity = 2 * (folded->length + length + 1);
		folded->line = allocated(realloc(folded->line, folded->capacity));
	}
	memcpy(folded->line + folded->length, text, length + 1);
	folded->length += length;
}

/* A semicolon, as in Rust's [u8; 4], would start another frame. */
static void append_name(struct folded_stacks *folded, const char *name)
{
	size_t start = folded->length;
	append(folded, name);
	for (char *at = folded->line + start; (at = strchr(at, ';'));)
		*at = ':';
}

static void append_code(struct folded_stacks *folded, const struct dwfind_frame *frame,
			const struct dwfind_code *code)
{
	bool is_shared = code->notes && !note_is_of_whole_file(code->notes);
	if (is_shared && code->function && !folded->shared_name)
		folded->shared_name = allocated(strdup(code->function));
	append(folded, ";");
	if (code->function) {
		append_name(folded, code->function);
	} else if (code->module && *code->module == '[') {
		append_name(folded, code->module);
	} else {
		append(folded, "[");
		append_name(folded, code->module ? basename(code->module) : "unknown");
		append(folded, "]");
	}
	if (frame->is_kernel)
		append(folded, "_[k]");
}

static void append_frame(struct folded_stacks *folded, const struct dwfind_frame *frame)
{
	/* The functions are linked from the inside out, and there are few. */
	for (const struct dwfind_code *done = NULL; done != frame->code;) {
		const struct dwfind_code *code = frame->code;
		while (code->inlined_into != done)
			code = code->inlined_into;
		append_code(folded, frame, code);
		done = code;
	}
}

static int compare_stacks(const void *a, const void *b)
{
	return strcmp(((const struct folded_stack *)a)->line,
		      ((const struct folded_stack *)b)->line);
}

void folded_add(struct folded_stacks *folded, const struct dwfind_sample *sample)
{
	const char *event = sample->event ? sample->event : "";
	if (!folded->first_event)
		folded->first_event = allocated(strdup(event));
	folded->has_several_events |= strcmp(event, folded->first_event) != 0;

	folded->length = 0;
	append_name(folded, event);
	append(folded, ";");
	append_name(folded, sample->command ? sample->command : "[unknown]");
	for (size_t i = sample->stack->frame_count; i-- > 0;)
		append_frame(folded, sample->stack->frames[i]);

	struct folded_stack key = {folded->line, 0};
	struct folded_stack **found = allocated(tsearch(&key, &folded->tree, compare_stacks));
	if (*found == &key) {
		*found = allocated(calloc(1, sizeof(key)));
		(*found)->line = allocated(strdup(folded->line));
	}
	(*found)->count++;
}

static void print_stack(const void *node, VISIT visit, void *data)
{
	const struct folded_stacks *folded = data;
	const struct folded_stack *stack = *(struct folded_stack *const *)node;
	if (visit != postorder && visit != leaf)
		return;
	/* Samples of different events do not add up, so each event is then a root. */
	const char *line = folded->has_several_events ? stack->line : strchr(stack->line, ';') + 1;
	print_line("%s %" PRIu64, line, stack->count);
}

static void free_stack(void *stack)
{
	free(((struct folded_stack *)stack)->line);
	free(stack);
}

void folded_finish(struct folded_stacks *folded)
{
	twalk_r(folded->tree, print_stack, folded);
	if (folded->shared_name)
		report(DWFIND_MESSAGE_NOTE,
		       "some names, such as %s, also stand for aliases or for functions with "
		       "identical code; the other formats name those",
		       folded->shared_name);
	free(folded->shared_name);
	tdestroy(folded->tree, free_stack);
	free(folded->line);
	free(folded->first_event);
}
