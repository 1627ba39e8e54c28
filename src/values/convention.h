/* Where the calling convention puts an argument or a result, for which the debuginfo has no place.
 */
#ifndef VALUES_CONVENTION_H
#define VALUES_CONVENTION_H

#include "values/frame.h"
#include "values/passing.h"

/* GCC does not say how a class is passed, but the location of a parameter may show it. */
typedef enum passing passing_finder(void *data, Dwarf_Die parameter);

/* The parameter in the general registers at the entry. NULL unless that is beyond doubt. */
const struct dwfind_term *convention_argument(const struct term_maker *maker,
					      const struct frame *frame, const Dwarf_Die *parameter,
					      passing_finder *find_passing, void *data);
/* The same for a result that is no plain word, at a return. */
const struct dwfind_term *convention_result(const struct term_maker *maker,
					    const struct frame *frame, const struct type *type);

#endif
