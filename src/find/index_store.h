/* Where an image's index of names is: nowhere yet, in memory, or mapped from the cache. */
#ifndef FIND_INDEX_STORE_H
#define FIND_INDEX_STORE_H

#include "find/index_table.h"

/* Gives NULL where there is none. */
MUST_USE struct dwfind_error *index_table_of(struct debuginfo *info,
					     const struct index_table **table);
/* Gives no data where there are none. Most queries need only the table, so these come apart. */
MUST_USE struct dwfind_error *index_names_of(struct debuginfo *info, struct bytes *names);

bool index_would_be_kept(const struct debuginfo *info);
/* Takes both blocks over, even on failure. They come from malloc(). */
MUST_USE struct dwfind_error *index_install(struct debuginfo *info, struct bytes table,
					    struct bytes names);

#endif
