/* What one DIE with code is: a copy, an inlined copy or a continuation, and where it starts. */
#ifndef FUNCTIONS_INSTANCE_H
#define FUNCTIONS_INSTANCE_H

#include "functions/identity.h"
#include "target/symbols.h"

enum instance_kind {
	INSTANCE_COPY, /* Out of line: the function itself, or a clone. */
	INSTANCE_INLINED,
	INSTANCE_CONTINUATION, /* It holds the function's lines, but no call enters here. */
};

enum entry_source {
	ENTRY_FROM_ENTRY_PC,
	ENTRY_FROM_LOW_PC, /* Or the start of the only range. */
	ENTRY_FROM_FIRST_RANGE,
	ENTRY_FROM_SYMBOL,
};

/* A piece of machine code made from a definition. */
struct instance {
	enum instance_kind kind;
	/* Both NULL where only a symbol stands for the code. Else `die` may still lack addresses.
	 */
	const struct function_tree *tree;
	const struct function_die *die;
	struct range_span ranges;
	uint64_t entry;
	enum entry_source entry_source;
	const struct symbol *symbol; /* The one at the entry of out-of-line code, or NULL. */
	bool is_moved_body; /* A continuation that may run any number of times for one call. */
};

/* Where calls arrive at out-of-line code: before any padding, which `entry` may lie after. */
static inline uint64_t instance_start(const struct instance *instance)
{
	return instance->symbol ? instance->symbol->address : instance->entry;
}

/* Whether a DW_AT_entry_pc lies in its function. BOLT leaves it behind in the abandoned code. */
bool entry_pc_is_sound(const struct function_tree *tree, const struct function_die *die);
/* Whether a DIE has ranges, or is an inlined copy that has only an entry. */
bool die_is_instance(const struct function_tree *tree, const struct function_die *die);

/* `function` is an instance. Of several symbols there, one for `name` is preferred. */
MUST_USE struct dwfind_error *instance_of_die(const struct symbols *symbols,
					      struct function_ref function, const char *name,
					      struct instance *instance);

MUST_USE struct dwfind_error *instance_of_symbol(const struct symbols *symbols,
						 const struct symbol *symbol, struct arena *arena,
						 struct instance *instance);

#endif
