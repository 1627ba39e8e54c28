/* Statically defined tracing (SDT) markers, as .note.stapsdt records them. */
#ifndef TARGET_MARKERS_H
#define TARGET_MARKERS_H

#include "target/image.h"

/* One place of a marker; a marker in inlined code has several. It lives as long as its image. */
struct marker {
	const char *provider;
	const char *name;
	const char *arguments;	   /* Assembler operands, such as "8@%rdi -4@$5"; may be empty. */
	uint64_t address;	   /* The link address, which is in code. */
	uint64_t semaphore_offset; /* In the file, for the uprobe's "(0x...)"; 0 for none. */
};

struct marker_span {
	const struct marker *items;
	size_t count;
};

/* All of them, by provider, name and address. Safe on any thread. */
MUST_USE struct dwfind_error *image_markers(struct image *image, struct marker_span *markers);

typedef VECTOR(const struct marker *) marker_list;

/*
 * Appends the markers that match. Both names may be globs, `provider` has no "sdt_" and may be
 * NULL for any. Fails with NOT_FOUND, saying what the image has instead.
 */
MUST_USE struct dwfind_error *markers_named(struct image *image, const char *provider,
					    const char *name, marker_list *found);

#endif
