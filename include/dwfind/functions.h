/* The functions of a target. */
#ifndef DWFIND_FUNCTIONS_H
#define DWFIND_FUNCTIONS_H

#include <dwfind/sites.h>
#include <stddef.h>

/* One source function that has code. */
struct dwfind_function {
	const char *name;
	const char *file;   /* NULL where only the symbol table knows the function. */
	unsigned decl_line; /* 0 where unknown. */
	size_t copies;	    /* Out of line, clones among them. */
	size_t inlined;
	const struct dwfind_note *notes; /* What it was read from, where that is not DWARF. */
};

/* Sorted by name, file and line. */
struct dwfind_functions {
	const struct dwfind_function *const *items;
	size_t count;
};

/*
 * Lists the functions whose names pass `filter`, in perf's FILTER grammar; NULL passes all.
 * Fails with USAGE for bad grammar, and NOT_FOUND where none passes. The caller frees the result,
 * before closing the target. It never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_list_functions(struct dwfind_target *target,
						      const char *filter,
						      struct dwfind_functions **functions);
DWFIND_API void dwfind_functions_free(struct dwfind_functions *functions);

#endif
