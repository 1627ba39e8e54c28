/* The macros of a C source file that hide a jump. Those of its headers are not known. */
#ifndef SOURCE_MACROS_H
#define SOURCE_MACROS_H

#include "base/vector.h"

struct jumping_macro {
	const char *name;  /* Like `label`, a word in the source's code, with no terminator. */
	const char *label; /* That of its `goto`, or NULL. */
	bool returns;
	bool breaks; /* Out of the loop or the switch that it is used in. */
	bool continues;
};

typedef VECTOR(struct jumping_macro) jumping_macro_list;

/* `code` has no comments or literals. Fills `macros`, which starts zeroed. */
MUST_USE struct dwfind_error *jumping_macros_find(const char *code, jumping_macro_list *macros);
/* The one that the word at `name` names, or NULL. */
const struct jumping_macro *jumping_macro_named(const jumping_macro_list *macros, const char *name);

#endif
