#include "arch/conditions.h"

#include <elf.h>

struct flag_bits {
	uint64_t carry, parity, zero, sign, overflow;
	uint64_t borrow; /* The carry bit after a subtraction that wraps. */
};

static const struct flag_bits eflags = {1 << 0, 1 << 2, 1 << 6, 1 << 7, 1 << 11, .borrow = 1 << 0};
static const struct flag_bits nzcv = {
	.sign = UINT64_C(1) << 31, .zero = 1 << 30, .carry = 1 << 29, .overflow = 1 << 28};

static void add_case(struct bit_test *test, uint64_t mask, uint64_t value)
{
	test->items[test->count].mask = mask;
	test->items[test->count++].value = value;
}

struct bit_test condition_bit_test(const struct arch *arch, struct condition condition)
{
	const struct flag_bits *flags = arch->elf_machine == EM_AARCH64 ? &nzcv : &eflags;
	struct bit_test test = {.is_negated = condition.code & 1};
	enum condition_code code = condition.code & ~1U;
	if (code == CONDITION_BITS_CLEAR)
		add_case(&test, condition.tested_bits, 0);
	if (code == CONDITION_OVERFLOW)
		add_case(&test, flags->overflow, flags->overflow);
	if (code == CONDITION_NEGATIVE)
		add_case(&test, flags->sign, flags->sign);
	if (code == CONDITION_PARITY)
		add_case(&test, flags->parity, flags->parity);
	if (code == CONDITION_EQUAL || code == CONDITION_BELOW_OR_EQUAL ||
	    code == CONDITION_LESS_OR_EQUAL)
		add_case(&test, flags->zero, flags->zero);
	if (code == CONDITION_BELOW || code == CONDITION_BELOW_OR_EQUAL)
		add_case(&test, flags->carry, flags->borrow);
	if (code == CONDITION_LESS || code == CONDITION_LESS_OR_EQUAL) {
		add_case(&test, flags->sign | flags->overflow, flags->sign);
		add_case(&test, flags->sign | flags->overflow, flags->overflow);
	}
	return test;
}
