/*
 * Choosing the units worth decoding, by searching the raw sections. A unit is never lost; one
 * chosen by chance only costs time.
 */
#ifndef FIND_SCAN_H
#define FIND_SCAN_H

#include "dwarf/unit_map.h"

typedef VECTOR(die_id) die_id_list;

/*
 * The units in which a DIE of any kind may have a name that ends in `stem`, or in `stem` and its
 * generic arguments. A name outside the unit must also start with it. They come in file order.
 */
MUST_USE struct dwfind_error *units_mentioning(struct debuginfo *info, const char *stem,
					       unit_list *units);

/* Whether any origin or specification may lead from one unit to another, as under LTO or dwz. */
bool links_cross_units(const struct debuginfo *info);
/* The units that may refer to one of `dies` from outside its own unit, in file order. */
MUST_USE struct dwfind_error *units_referring_to(struct debuginfo *info, const die_id_list *dies,
						 unit_list *units);

#endif
