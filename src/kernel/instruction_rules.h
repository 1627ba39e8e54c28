/* The instructions that kprobes and uprobes can neither step nor emulate. */
#ifndef KERNEL_INSTRUCTION_RULES_H
#define KERNEL_INSTRUCTION_RULES_H

#include "target/image.h"

/* Both are static clauses, or NULL. */
struct instruction_verdict {
	const char *refusal;
	const char *warning;
};

/*
 * Judges the instruction at `address`, in the function from `start`: for a uprobe in a program, and
 * else for a kprobe. It also refuses what the kernel takes and then gets wrong. Safe on any thread.
 */
MUST_USE struct dwfind_error *judge_instruction(struct image *image, uint64_t start,
						uint64_t address,
						struct instruction_verdict *verdict);

/* Whether the kernel takes `address` for the entry of the function at `start`. */
bool kernel_sees_entry(const struct image *image, uint64_t start, uint64_t address);

#endif
