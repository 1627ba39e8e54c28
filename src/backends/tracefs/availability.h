/* How much a probe could learn of a variable at one address. */
#ifndef BACKENDS_TRACEFS_AVAILABILITY_H
#define BACKENDS_TRACEFS_AVAILABILITY_H

#include "dwarf/function_tree.h"

enum availability {
	AVAILABLE_NOWHERE,     /* No location or constant there. */
	AVAILABLE_TO_DEBUGGER, /* It has a location, but none that tracefs can fetch. */
	AVAILABLE_TO_PROBE,
};

/*
 * Judges `variable`, a child of `function`, at the function's entry `address`. Damage counts as
 * nowhere.
 */
enum availability availability_at_entry(const struct function_tree *tree,
					const struct function_die *function, uint64_t address,
					Dwarf_Die *variable);

#endif
