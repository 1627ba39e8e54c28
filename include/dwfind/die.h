/* The DIEs that bear a function's name, decoded for a person to read. */
#ifndef DWFIND_DIE_H
#define DWFIND_DIE_H

#include <dwfind/target.h>
#include <stddef.h>

struct dwfind_attribute {
	const struct dwfind_attribute *next;
	const char *name; /* Such as "DW_AT_name". */
	const char *form;
	const char *value; /* In words. A list has a line for each entry. */
};

/* An unknown string is NULL. */
struct dwfind_die {
	size_t index;	    /* In the list of all; 0 for a parameter. */
	uint64_t offset;    /* As a dumper prints it. */
	const char *part;   /* "main", "dwz" or "dwo": the file that the offset counts in. */
	const char *tag;    /* Such as "DW_TAG_subprogram". */
	const char *name;   /* Its own, or that of its origin or specification. */
	const char *inside; /* The function around it. */
	const char *unit;
	const char *producer;
	const struct dwfind_attribute *attributes;
	const struct dwfind_die *parameters; /* The first, with the others in its `next`. */

	/* The link to the DIE above, such as DW_AT_abstract_origin. Both are NULL in a root. */
	const char *link;
	const struct dwfind_die *linked_to;
	const struct dwfind_die *linked_from; /* The first DIE whose link leads here. */
	const struct dwfind_die *next;	      /* The next with the same `linked_to`. */
};

/* Functions, inlined copies and call sites, in file order. Loops are cut, so they form trees. */
struct dwfind_dies {
	const struct dwfind_die *const *items;
	size_t count;
};

/*
 * `function` is FUNC[@FILE], and may be a glob. Fails with USAGE for bad grammar, and with
 * NOT_FOUND or MISSING_FILE where no DIE bears the name. The caller frees the result, before
 * closing the target. It never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_find_dies(struct dwfind_target *target, const char *function,
						 struct dwfind_dies **dies);
DWFIND_API void dwfind_dies_free(struct dwfind_dies *dies);

#endif
