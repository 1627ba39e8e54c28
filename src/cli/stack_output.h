/* The forms in which --stack prints. */
#ifndef CLI_STACK_OUTPUT_H
#define CLI_STACK_OUTPUT_H

#include <dwfind/stack.h>

/* Stacks share most of their frames, so each is formatted once. A zeroed cache is empty. */
struct frame_cache {
	struct cached_frame *items; /* By the ID of their code. */
	size_t count;
};

void frame_cache_release(struct frame_cache *cache);

struct stack_printer {
	struct frame_cache cache;
	struct dwfind_stack_reader *values_from; /* NULL to print none. */
	bool explains_signal;			 /* In words, which scripts are spared. */
};

struct dwfind_error *print_stack_text(struct stack_printer *printer,
				      const struct dwfind_sample *sample);
struct dwfind_error *print_stack_json(struct stack_printer *printer,
				      const struct dwfind_sample *sample);

/* Counts of equal stacks, as flame graph tools read them. A zeroed table is empty. */
struct folded_stacks {
	void *tree;
	char *line; /* Room for the one being built. */
	size_t length;
	size_t capacity;
	char *first_event;
	bool has_several_events;
	char *shared_name; /* The first function whose code others share. */
};

void folded_add(struct folded_stacks *folded, const struct dwfind_sample *sample);
/* Prints the stacks in byte order, and frees them. */
void folded_finish(struct folded_stacks *folded);

#endif
