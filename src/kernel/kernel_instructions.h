/* The instructions that kprobes can neither step nor emulate, on x86 and arm64. */
#ifndef KERNEL_KERNEL_INSTRUCTIONS_H
#define KERNEL_KERNEL_INSTRUCTIONS_H

#include "code/kernel_tables.h"

/* Why the instruction at `address`, in the function from `start`, takes no kprobe; else NULL. */
const char *kernel_instruction_refusal(const struct image *image,
				       const struct kernel_tables *tables, uint64_t start,
				       uint64_t address);

/* Why it takes none on some processors only; else NULL. */
const char *kernel_instruction_warning(const struct image *image,
				       const struct kernel_tables *tables, uint64_t start,
				       uint64_t address);

/* Whether the kernel takes `address` for the entry of the function at `start`. */
bool kernel_sees_entry(const struct image *image, uint64_t start, uint64_t address);

#endif
