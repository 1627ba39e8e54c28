#include "probe/branches.h"

#include "code/reader.h"

#include <elf.h>

/* DWARF numbers the flags only on x86. */
static const struct dwfind_term *flags_register(const struct term_maker *maker)
{
	bool is_arm64 = maker->arch->elf_machine == EM_AARCH64;
	return term_make(maker, (struct dwfind_term){.kind = DWFIND_TERM_REGISTER,
						     .number = UINT64_MAX,
						     .name = is_arm64 ? "pstate" : "flags"});
}

struct dwfind_error *branch_condition(struct image *image, const struct term_maker *maker,
				      const struct site *site, const struct dwfind_term **truth)
{
	struct instruction instruction;
	*truth = NULL;
	TRY(code_read_at(image, site->address, &instruction));
	struct condition condition = instruction.condition;
	if (!condition_is_known(condition))
		return NULL;
	if (site->shown.branch == DWFIND_BRANCH_NOT_TAKEN)
		condition = condition_opposite(condition);

	struct bit_test test = condition_bit_test(maker->arch, condition);
	const struct dwfind_term *word =
		condition_tests_register(condition)
			? term_register(maker, (uint64_t)condition.tested_register)
			: flags_register(maker);
	const struct dwfind_term *any = term_constant(maker, 0);
	VECTOR_FOREACH(item, &test) {
		const struct dwfind_term *bits =
			term_with_constant(maker, DWFIND_TERM_AND, word, item->mask);
		any = term_operate(maker, DWFIND_TERM_OR,
				   term_with_constant(maker, DWFIND_TERM_EQUAL, bits, item->value),
				   any);
	}
	any = term_with_constant(maker, DWFIND_TERM_XOR, any, test.is_negated);
	TRY_ALLOC(term_loss(any) != LOSS_NO_MEMORY);
	*truth = term_first_loss(any) ? NULL : any;
	return NULL;
}
