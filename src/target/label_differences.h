/*
 * A RISC-V linker may shorten code, so an object file gives the distance between two labels as a
 * pair of relocations. libdwfl applies only some, and of an 8-bit pair only the first half.
 */
#ifndef TARGET_LABEL_DIFFERENCES_H
#define TARGET_LABEL_DIFFERENCES_H

#include "target/elf_file.h"

/* Applies and cancels the pairs of `section`, which may be NULL and must be inflated. */
void fill_label_differences(const struct elf_file *file, const struct elf_section *section);

#endif
