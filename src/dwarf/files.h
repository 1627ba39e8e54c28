/* The source files that a unit's line program lists. */
#ifndef DWARF_FILES_H
#define DWARF_FILES_H

#include "dwarf/debuginfo.h"

/* There is one for each path in a debuginfo, so pointers can be compared. */
struct source_file {
	const char *path; /* With the unit's directory in front, and no "/./" or "x/.." in it. */
	const char *recorded; /* The same, with any prefix that a source map drops from `path`. */
	const uint8_t *md5;   /* 16 bytes, or NULL. */
};

/* As for path_matches(), by either of its paths. */
bool source_file_matches(const struct source_file *file, const char *pattern);

/* NULL where the index names no file, or the table is damaged. Reads only the program's header. */
const struct source_file *unit_file(const struct unit *unit, uint32_t index);
/* The same, but NULL also where its path does not match the pattern, as for path_matches(). */
const struct source_file *unit_file_matching(const struct unit *unit, uint32_t index,
					     const char *pattern);
/* An entry just as the table has it. Before DWARF 5, directory 0 is NULL. */
struct file_spelling {
	const char *name; /* NULL where the index names no file. */
	const char *directory;
	bool is_in_unit_directory;
};

struct file_spelling unit_file_spelling(const struct unit *unit, uint32_t index);
/* One past the highest index that names a file. */
MUST_USE struct dwfind_error *unit_file_limit(const struct unit *unit, uint32_t *limit);
/* Whether the unit lists a file whose last component matches a glob. It keeps nothing. */
MUST_USE struct dwfind_error *unit_lists_file(const struct unit *unit, const char *base_name,
					      bool *is_listed);

#endif
