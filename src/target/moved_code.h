/*
 * To get huge pages, some programs copy their code to anonymous memory at the same address. Their
 * other segments stay mapped from the file, and tell whose code it is.
 */
#ifndef TARGET_MOVED_CODE_H
#define TARGET_MOVED_CODE_H

#include "base/range.h"
#include "target/image.h"

/* Run-time addresses that show a part of a file. */
struct mapped_range {
	uint64_t start;
	uint64_t end;
	uint64_t offset; /* Of `start` in the file. */
};

/* Whether a name as in /proc/PID/maps is that of plain memory, in any of its guises. */
bool is_anonymous_path(const char *path);

/* Whether `anonymous` lies where the image has code, given another of its mappings. */
bool find_moved_code(const struct image *image, struct mapped_range neighbour,
		     struct range anonymous, struct mapped_range *code);

/*
 * The same where all that is known is the mapping of code that `anonymous` replaced. A library may
 * have been unloaded in between, so it must fit exactly, or in whole huge pages.
 */
bool is_copy_of_code(struct range replaced, struct range anonymous);

#endif
