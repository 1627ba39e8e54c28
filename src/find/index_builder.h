/* Making the index of names, on the way through a pass that reads every unit anyway. */
#ifndef FIND_INDEX_BUILDER_H
#define FIND_INDEX_BUILDER_H

#include "dwarf/function_tree.h"

struct index_builder;

#define AUTO_INDEX_BUILDER CLEANUP(index_builder_free)

/* Gives NULL where there is an index, or the cache would not keep one. The others take NULL. */
MUST_USE struct dwfind_error *index_builder_start(struct debuginfo *info,
						  struct index_builder **builder);
/* For the steps of a parallel loop, once for a unit. */
MUST_USE struct dwfind_error *index_builder_add(struct index_builder *builder,
						const struct function_tree *tree);
/* Reads the units that were not added, and gives the index to the image and to the cache. */
MUST_USE struct dwfind_error *index_builder_finish(struct index_builder *builder);
void index_builder_free(struct index_builder **builder);

/* All of that at once, unless there is an index. */
MUST_USE struct dwfind_error *index_build(struct debuginfo *info);

#endif
