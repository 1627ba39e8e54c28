/* What a conditional instruction tests, on x86 and aarch64. */
#ifndef ARCH_CONDITIONS_H
#define ARCH_CONDITIONS_H

#include "arch/arch.h"

/* Named for what they mean after a comparison. Each even code is followed by its opposite. */
enum condition_code {
	CONDITION_NONE,
	CONDITION_UNKNOWN, /* x86's loop and xbegin, and all on other machines. */
	CONDITION_OVERFLOW,
	CONDITION_NO_OVERFLOW,
	CONDITION_BELOW,
	CONDITION_ABOVE_OR_EQUAL,
	CONDITION_EQUAL,
	CONDITION_NOT_EQUAL,
	CONDITION_BELOW_OR_EQUAL,
	CONDITION_ABOVE,
	CONDITION_NEGATIVE,
	CONDITION_NOT_NEGATIVE,
	CONDITION_PARITY,
	CONDITION_NO_PARITY,
	CONDITION_LESS,
	CONDITION_GREATER_OR_EQUAL,
	CONDITION_LESS_OR_EQUAL,
	CONDITION_GREATER,
	/* These test a register, and not the flags: jrcxz, cbz, tbz and their opposites. */
	CONDITION_BITS_CLEAR,
	CONDITION_ANY_BIT_SET,
};

struct condition {
	enum condition_code code;
	int tested_register;
	uint64_t tested_bits;
};

/* A condition as a test of one word: the tested register, or else the flags register. */
struct bit_test {
	/* It holds if `(word & mask) == value` for any of these; or if negated, for none. */
	struct {
		uint64_t mask;
		uint64_t value;
	} items[3];
	size_t count;
	bool is_negated;
};

static inline bool condition_is_known(struct condition condition)
{
	return condition.code > CONDITION_UNKNOWN;
}

static inline bool condition_tests_register(struct condition condition)
{
	return condition.code >= CONDITION_BITS_CLEAR;
}

static inline struct condition condition_opposite(struct condition condition)
{
	if (condition_is_known(condition))
		condition.code ^= 1;
	return condition;
}

/* The condition must be known. */
struct bit_test condition_bit_test(const struct arch *arch, struct condition condition);

#endif
