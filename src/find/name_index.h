/*
 * Which units have a function of a given name. It only chooses units, as the scan does: one too
 * many costs time, and none is lost. A big file's index is kept in the cache.
 */
#ifndef FIND_NAME_INDEX_H
#define FIND_NAME_INDEX_H

#include "find/names/names.h"
#include "find/scan.h"

/* Each of these lists units in file order. Without an index, the first two scan. */

/* Those in which a function, or the function of a moved body, may have the name `stem`. */
MUST_USE struct dwfind_error *units_naming(struct debuginfo *info, const char *stem,
					   unit_list *units);
/* Those with a function whose origin or specification is one of `dies`, in another unit. */
MUST_USE struct dwfind_error *units_linking_to(struct debuginfo *info, const die_id_list *dies,
					       unit_list *units);
/* Those in which a function may match a glob that has no scopes. Without an index, all. */
MUST_USE struct dwfind_error *units_matching(struct debuginfo *info, const char *glob,
					     unit_list *units);

/* Whether a function's link may lead to another unit, as under LTO or dwz. */
MUST_USE struct dwfind_error *functions_link_across(struct debuginfo *info, bool *result);

/* Appends the names of functions that are like `typed`. This makes the index if there is none. */
MUST_USE struct dwfind_error *function_names_near(struct debuginfo *info,
						  const struct name_pattern *typed,
						  near_name_list *near, bool *has_clang_unit);

#endif
