/* The variables that can be named at a place. */
#ifndef VALUES_SCOPE_H
#define VALUES_SCOPE_H

#include "values/frame.h"
#include "values/object.h"

/* An absent DIE has no `addr`. */
struct variable {
	const char *name;
	Dwarf_Die die;
	Dwarf_Die holder; /* The DIE that has its location or its constant value. */
	Dwarf_Die block;  /* The nearest lexical block that has ranges. */
	const struct object
		*declared; /* Its type and place, where it has no DIE but a prototype. */
	unsigned depth;	   /* Of blocks. */
	bool is_parameter;
	bool is_global;
	bool is_outside;  /* Its block does not hold the address. */
	bool is_indirect; /* Its DIE describes a pointer to it. */
};

typedef VECTOR(struct variable) variable_list;

/*
 * Appends the parameters of the frame's function in order, and its locals, also those that only
 * its abstract origin has. Those of functions inlined into it are not among them.
 */
MUST_USE struct dwfind_error *scope_locals(const struct frame *frame, variable_list *variables);
/* The variable that `name` means there, which is the innermost. NULL for none. */
const struct variable *scope_find(const variable_list *variables, const char *name);

/*
 * Appends the variables at the top of the unit that has `inside`, in its namespaces and in the
 * units that it imports. With a `name`, only those that bear it.
 */
MUST_USE struct dwfind_error *scope_globals(Dwarf_Die inside, const char *name,
					    variable_list *variables);

/* Gives an error, or NULL to go on. */
typedef struct dwfind_error *top_level_visitor(void *data, Dwarf_Die *die);
/* Visits the DIEs among which scope_globals() looks. */
MUST_USE struct dwfind_error *scope_walk_top_level(Dwarf_Die inside, top_level_visitor *visit,
						   void *data);

/* Describes one variable or parameter DIE. */
struct variable variable_from(Dwarf_Die die);
struct type variable_type(const struct variable *variable);
/* NULL for a variable that has no name at all. */
const char *variable_symbol_name(const struct variable *variable);
bool variable_is_external(const struct variable *variable);

#endif
