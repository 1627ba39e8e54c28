/* Lists of a unit's functions, so that work on each of them need not go through all the others. */
#ifndef FUNCTIONS_FUNCTION_LISTS_H
#define FUNCTIONS_FUNCTION_LISTS_H

#include "dwarf/function_tree.h"

struct declared_function {
	uint32_t line; /* Of its declaration, in whichever file. */
	const struct function_die *die;
};

typedef VECTOR(struct declared_function) declared_function_list;
typedef VECTOR(const char *) function_name_list;

/* Both are made on first use and owned by the debuginfo. Their DIEs are unit_functions()'s. */

/* The functions that the unit defines, by line. */
MUST_USE struct dwfind_error *unit_definitions(const struct unit *unit,
					       const declared_function_list **definitions);
/* The symbol names of the functions that the unit knows never to return. */
MUST_USE struct dwfind_error *unit_noreturn_names(const struct unit *unit,
						  const function_name_list **names);

#endif
