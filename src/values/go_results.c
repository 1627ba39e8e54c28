/* By Go's internal ABI, each scalar of a value takes a register, unless one of them finds none. */
#include "values/go_results.h"

#include <elf.h>

enum {
	MAX_SCALARS = 15, /* As many as the fewest floating-point registers. */
	MAX_NESTING = 8,
};

/* As DWARF numbers them. AArch64 counts up from x0. */
static const uint8_t x86_64_registers[] = {0, 3, 2, 5, 4, 8, 9, 10, 11};

struct scattering {
	const struct term_maker *maker;
	struct scalar {
		uint64_t offset;
		const struct dwfind_term *place;
	} scalars[MAX_SCALARS];
	size_t count, generals;
};

static bool add_scalar(struct scattering *all, const struct type *type, uint64_t offset)
{
	bool is_x86_64 = all->maker->arch->elf_machine == EM_X86_64;
	const struct dwfind_term *place = term_missing(LOSS_UNSUPPORTED);
	if (all->count == MAX_SCALARS || type->float_form != FLOAT_BINARY)
		return false;
	if (type->kind != DWFIND_TYPE_FLOAT) {
		size_t number = all->generals++;
		if (is_x86_64 && number >= COUNT_OF(x86_64_registers))
			return false;
		place = term_register(all->maker, is_x86_64 ? x86_64_registers[number] : number);
	}
	all->scalars[all->count++] = (struct scalar){offset, place};
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it. */
static bool scatter(struct scattering *all, const struct type *type, uint64_t offset,
		    unsigned depth)
{
	if (type_is_scalar(type))
		return add_scalar(all, type, offset);
	if (depth == MAX_NESTING)
		return false;
	if (type->kind == DWFIND_TYPE_ARRAY) {
		struct type element = type_target(type);
		return type->count == 1 && scatter(all, &element, offset, depth + 1);
	}
	for (struct member member = {0}; type_next_member(type, &member);) {
		struct type part = member_type(&member);
		if (member.kind != MEMBER_FIXED || part.size == 0 ||
		    !scatter(all, &part, offset + member.bit_offset, depth + 1))
			return false;
	}
	return type->kind == DWFIND_TYPE_RECORD;
}

const struct dwfind_term *go_result_place(const struct term_maker *maker, const struct type *type)
{
	uint16_t machine = maker->arch->elf_machine;
	struct scattering all = {.maker = maker};
	if ((machine != EM_X86_64 && machine != EM_AARCH64) || !scatter(&all, type, 0, 0))
		return NULL;
	const struct dwfind_term *pieces = NULL;
	uint64_t end = 8 * type->size;
	/* Both machines are little-endian, so the padding after a scalar is its register's rest. */
	for (size_t i = all.count; i-- > 0; end = all.scalars[i].offset)
		pieces = term_make(
			maker, (struct dwfind_term){.kind = DWFIND_TERM_PIECE,
						    .bits = end - all.scalars[i].offset,
						    .operands = {all.scalars[i].place, pieces}});
	return pieces;
}
