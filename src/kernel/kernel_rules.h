/* What the kernel will do with a probe, told from its image or, for a stand-in, by itself. */
#ifndef KERNEL_KERNEL_RULES_H
#define KERNEL_KERNEL_RULES_H

#include "target/symbols.h"

/* What tracefs takes, for kprobes and uprobes alike. Lengths leave out the terminator. */
enum {
	TRACEFS_MAX_EVENT_NAME = 63, /* Also of a group. */
	TRACEFS_MAX_ARGUMENT_NAME = 32,
	TRACEFS_MAX_FETCH = 63, /* What follows "NAME=", the type included. */
	TRACEFS_MAX_ARGUMENTS = 128,
	TRACEFS_MAX_DEREFERENCES = 14,
	TRACEFS_MAX_ARRAY = 64,
	TRACEFS_MAX_LINE = 4094,
	TRACEFS_MAX_EVENT_SIZE = 3072, /* Of its fields, without the text of its strings. */
};

/* Letters, digits, '_' and '.', which tracefs reads as a symbol's name and nothing else. */
bool name_is_plain_symbol(const char *name);

/* Either `place` or `refusal` is set. Reasons are clauses, to follow "cannot probe X: ". */
struct kernel_verdict {
	const char *place; /* SYMBOL+N, MODULE:SYMBOL+N or _text+N. */
	const char *refusal;
	const char *warning;	 /* May come with a place. */
	bool blames_instruction; /* So another place in the function may do. */
};

/*
 * Judges an address in a kernel or a module; `holder` may be NULL. Strings are static or in
 * `arena`. A refusal is a verdict, not a failure. Safe on any thread.
 */
MUST_USE struct dwfind_error *kernel_judge(struct image *image, uint64_t address,
					   const struct symbol *holder, bool is_return,
					   struct arena *arena, struct kernel_verdict *verdict);
/* Why no place in the function that holds `address` takes a kprobe; else NULL. */
MUST_USE struct dwfind_error *kernel_function_refusal(struct image *image, uint64_t address,
						      const char **refusal);

#endif
