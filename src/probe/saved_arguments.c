#include "probe/saved_arguments.h"

#include <elf.h>

static const struct dwfind_term *argument(const struct term_maker *maker, uint64_t index)
{
	return term_make(maker,
			 (struct dwfind_term){.kind = DWFIND_TERM_ARGUMENT, .number = index + 1});
}

/* On x86-64, the kernel counts on through the slots above the return address. */
static const struct dwfind_term *stack_argument(const struct term_maker *maker,
						const struct dwfind_term *load)
{
	const struct arch *arch = maker->arch;
	uint64_t offset;
	const struct dwfind_term *base = term_split_sum(load->operands[0], &offset);
	if (arch->elf_machine != EM_X86_64 || base->kind != DWFIND_TERM_REGISTER ||
	    (int)base->number != arch->stack_pointer || (int64_t)offset <= 0 ||
	    offset % arch->address_size != 0 || load->bits > word_bits(arch))
		return load;
	return argument(maker, arch->arguments.count + offset / arch->address_size - 1);
}

static const struct dwfind_term *save(void *data, const struct dwfind_term *term)
{
	const struct term_maker *maker = data;
	if (term->kind == DWFIND_TERM_LOAD)
		return stack_argument(maker, term);
	for (size_t i = 0; term->kind == DWFIND_TERM_REGISTER && i < maker->arch->arguments.count;
	     i++)
		if (maker->arch->arguments.items[i] == term->number)
			return argument(maker, i);
	return term;
}

static bool is_register(const struct dwfind_term *term)
{
	return term->kind == DWFIND_TERM_REGISTER;
}

const struct dwfind_term *term_as_saved(const struct term_maker *maker,
					const struct dwfind_term *at_entry)
{
	struct term_maker own = *maker;
	const struct dwfind_term *saved = term_rewrite(maker, at_entry, save, &own);
	return term_find(saved, is_register) ? term_missing(LOSS_RETURNED) : saved;
}
