/* On big-endian ppc64 a function's symbol names a descriptor in .opd, which leads to its code. */
#ifndef TARGET_DESCRIPTORS_H
#define TARGET_DESCRIPTORS_H

#include "target/elf_file.h"

/* As a symbol would give it. `section` is 0 where the word leads to no code. */
struct descriptor_target {
	uint64_t value;
	uint16_t section;
};

struct descriptors {
	uint16_t section;			  /* 0 where the file has none. */
	uint64_t start;				  /* As the values of symbols count. */
	VECTOR(struct descriptor_target) targets; /* For each word of the section. */
};

/* For the symbols of `file`. A debug file lacks the descriptors, so `code` is the one with them. */
MUST_USE struct dwfind_error *descriptors_read(const struct elf_file *file,
					       const struct elf_file *code,
					       struct descriptors *descriptors);
/* The code of the function whose symbol has this value in .opd, or NULL. */
const struct descriptor_target *descriptor_target(const struct descriptors *descriptors,
						  uint64_t value);

#endif
