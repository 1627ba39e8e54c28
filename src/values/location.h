/* Where a variable is at one address, as a tree. */
#ifndef VALUES_LOCATION_H
#define VALUES_LOCATION_H

#include "values/object.h"
#include "values/scope.h"

/* A variable that cannot be located is no failure: its tree is missing. */
MUST_USE struct dwfind_error *variable_locate(const struct term_maker *maker,
					      const struct frame *frame,
					      const struct variable *variable,
					      struct object *object);
/* The same, but where a list has nothing for an entry, the calling convention is not asked. */
MUST_USE struct dwfind_error *variable_locate_as_recorded(const struct term_maker *maker,
							  const struct frame *frame,
							  const struct variable *variable,
							  struct object *object);
/* The number that an attribute of a call site computes. It is missing where there is none. */
MUST_USE struct dwfind_error *attribute_compute(const struct term_maker *maker,
						const struct frame *frame, Dwarf_Die die,
						unsigned name, const struct dwfind_term **term);
/* The elements in the first dimension of an array whose length is set at run time, or missing. */
MUST_USE struct dwfind_error *array_length_compute(const struct term_maker *maker,
						   const struct frame *frame,
						   const struct type *array,
						   const struct dwfind_term **length);
/* Whether the variable stays in one place in memory, as all do in unoptimised code. */
bool variable_has_fixed_home(const struct variable *variable);

/* Appends the stretches of code in each of which the variable has one location. */
MUST_USE struct dwfind_error *variable_ranges(const struct frame *frame,
					      const struct variable *variable, range_list *ranges);

#endif
