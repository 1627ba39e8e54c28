/* The statically defined tracing (SDT) markers of a program or a library. */
#ifndef DWFIND_MARKERS_H
#define DWFIND_MARKERS_H

#include <dwfind/target.h>
#include <stddef.h>

/* One place of a marker. A marker in inlined code has several. */
struct dwfind_marker {
	const char *point; /* As a probe names it: "%sdt_PROVIDER:NAME". */
	const char *provider;
	const char *name;
	const char *arguments; /* Assembler operands, as recorded; may be empty. */
	const char *target;    /* The file that holds it. */
	uint64_t address;      /* As linked. */
	uint64_t file_offset;
	bool has_file_offset;
	uint64_t semaphore_offset; /* In the file; 0 where there is no semaphore. */
};

/* File by file, sorted by provider, name and address. */
struct dwfind_markers {
	const struct dwfind_marker *const *items;
	size_t count;
};

/*
 * Lists the markers that pass `filter`, in perf's FILTER grammar; NULL passes all. A glob with a
 * colon is matched with "sdt_PROVIDER:NAME", and any other with the name. Fails with USAGE for bad
 * grammar, and NOT_FOUND where none passes. The caller frees the result, before closing the target.
 * It never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_list_markers(struct dwfind_target *target,
						    const char *filter,
						    struct dwfind_markers **markers);
DWFIND_API void dwfind_markers_free(struct dwfind_markers *markers);

#endif
