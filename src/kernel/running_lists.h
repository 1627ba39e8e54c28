/* What the running kernel shows of its own tables, for an image that only has its symbols. */
#ifndef KERNEL_RUNNING_LISTS_H
#define KERNEL_RUNNING_LISTS_H

#include "target/symbols.h"

enum running_list {
	LIST_TRACEABLE, /* available_filter_functions, in tracefs. */
	LIST_BLACKLIST, /* kprobes/blacklist, in debugfs. */
	LIST_COUNT,
};

enum listed {
	LISTED_UNKNOWN, /* The image is no stand-in, or the list cannot be read. */
	LISTED_NO,
	LISTED_YES,
};

/* Whether a list has the function at `symbol`. Safe on any thread. */
MUST_USE struct dwfind_error *running_list_has(struct image *image, enum running_list list,
					       const struct symbol *symbol, enum listed *listed);

#endif
