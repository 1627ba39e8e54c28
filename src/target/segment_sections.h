/* Sections for a file that has no section headers, from what the loader goes by. */
#ifndef TARGET_SEGMENT_SECTIONS_H
#define TARGET_SEGMENT_SECTIONS_H

#include "target/elf_file.h"

/*
 * Unless the file has sections that are loaded, adds a .text or .data for each of its segments, and
 * the dynamic tables. They have no handles, and symbols' section indices do not lead to them.
 */
MUST_USE struct dwfind_error *segment_sections_add(struct elf_file *file);

#endif
