/* Source text, with the lines that can be probed. */
#ifndef DWFIND_LISTING_H
#define DWFIND_LISTING_H

#include <dwfind/sites.h>
#include <stddef.h>

struct dwfind_line {
	const struct dwfind_line *next;
	unsigned number; /* In the file, from 1. */
	size_t sites;	 /* 0 where no plain probe can be put on the line. */
	/* The bytes as they are, with no line feed and no terminator. NULL where there is no
	 * source. */
	const char *text;
	size_t length;
	size_t branch_sites; /* `sites` counts only the plain ones. */
};

/* A function, or a part of a function or of a file. */
struct dwfind_listing {
	const char *function; /* NULL for a file. */
	const char *file;     /* As the debuginfo records it. */
	const char *source;   /* Where it was read from; NULL where it is not found. */
	unsigned decl_line;   /* 0 for a file, and where unknown. */
	/* The closing brace, or without source the last line with code. For a file, the last
	 * listed. */
	unsigned end_line;
	unsigned first_line;		 /* Where the part asked for starts; 0 for a whole file. */
	const struct dwfind_line *lines; /* Without source, only those that can be probed. */
	const struct dwfind_note *notes; /* What it was read from, where that is not DWARF. */
};

/* By file, line and name. */
struct dwfind_listings {
	const struct dwfind_listing *const *items;
	size_t count;
};

/*
 * Lists `lines`, in perf's grammar: FUNC[@FILE][:A[+N|-B]] or FILE[:A[+N|-B]], with globs. A source
 * that is absent or does not match is a warning. Fails with USAGE for bad grammar, and with
 * NOT_FOUND or MISSING_FILE where there is nothing to list. The caller frees the result, before
 * closing the target. It never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_list_lines(struct dwfind_target *target, const char *lines,
						  struct dwfind_listings **listings);
DWFIND_API void dwfind_listings_free(struct dwfind_listings *listings);

#endif
