/* Words are counted on every machine; floats and records only on x86-64 and AArch64. */
#include "values/convention.h"

#include "dwarf/dies.h"
#include "types/dwarf_types.h"

#include <elf.h>

enum {
	MAX_WORDS = 2, /* Of a record in registers. */
	MAX_PARTS = 256,
};

/* What the words of a small record hold, as a bit for each. */
struct classes {
	unsigned integers;
	unsigned floats;
	unsigned parts;
};

/* False for what has rules of its own: vectors, wide numbers, and members that are not aligned. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_PARTS bounds it. */
static bool classify(const struct type *type, uint64_t bit_offset, bool is_bit_field,
		     struct classes *classes)
{
	Dwarf_Die die = type_die(type);
	if (++classes->parts > MAX_PARTS || bit_offset / NUMBER_BITS >= MAX_WORDS ||
	    type->is_declaration || (die.addr && dwarf_hasattr(&die, DW_AT_GNU_vector)))
		return false;
	if (type_is_scalar(type)) {
		*(type->kind == DWFIND_TYPE_FLOAT ? &classes->floats : &classes->integers) |=
			1U << bit_offset / NUMBER_BITS;
		return is_number_width(8 * type->size) &&
		       (is_bit_field || bit_offset % (8 * type->size) == 0);
	}
	struct type part = type_target(type);
	for (uint64_t i = 0; type->kind == DWFIND_TYPE_ARRAY && i < type->count; i++)
		if (!classify(&part, bit_offset + 8 * i * type->stride, false, classes))
			return false;
	for (struct member member = {0}; type_next_member(type, &member);) {
		part = member_type(&member);
		if (member.kind != MEMBER_STATIC &&
		    (member.kind != MEMBER_FIXED ||
		     !classify(&part, bit_offset + member.bit_offset, member.bit_size, classes)))
			return false;
	}
	return type->kind == DWFIND_TYPE_ARRAY || type->kind == DWFIND_TYPE_RECORD;
}

static unsigned word_count(const struct type *type)
{
	return type->size > sizeof(uint64_t) ? MAX_WORDS : 1;
}

static bool is_small(const struct type *record)
{
	return record->size <= MAX_WORDS * sizeof(uint64_t);
}

/* Which words of a small record take general registers. AArch64 has rules for those all floats. */
static bool find_general_words(const struct arch *arch, const struct type *record, unsigned *words)
{
	struct classes classes = {0};
	unsigned all = (unsigned)low_bits(word_count(record));
	if (!classify(record, 0, false, &classes) || (classes.integers | classes.floats) != all)
		return false;
	*words = arch->elf_machine == EM_X86_64 ? classes.integers : all;
	return arch->elf_machine == EM_X86_64 || classes.integers;
}

static enum passing passing_by_type(const struct frame *frame, const struct type *record)
{
	Dwarf_Die die = type_die(record);
	uint64_t convention;
	if (language_is_c(frame->tree->language))
		return PASSING_VALUE;
	if (!die_unsigned(&die, DW_AT_calling_convention, &convention))
		return PASSING_UNKNOWN;
	return convention == DW_CC_pass_by_reference ? PASSING_REFERENCE : PASSING_VALUE;
}

static bool knows_records(const struct arch *arch)
{
	return (arch->elf_machine == EM_X86_64 || arch->elf_machine == EM_AARCH64) &&
	       arch->address_size == sizeof(uint64_t) && !arch->big_endian;
}

/* A result in memory takes a hidden argument, for which AArch64 has a register apart. */
static bool skip_result(const struct frame *frame, size_t *position)
{
	const struct arch *arch = frame->arch;
	Dwarf_Die function = frame->outer_die;
	struct type result = type_of(&function);
	unsigned words;
	if (result.kind == DWFIND_TYPE_VOID ||
	    (type_is_scalar(&result) && result.size <= arch->address_size))
		return true;
	if (!knows_records(arch) || result.kind != DWFIND_TYPE_RECORD || result.is_declaration)
		return false;
	if (arch->elf_machine == EM_AARCH64)
		return true;
	enum passing passing = passing_by_type(frame, &result);
	*position = !is_small(&result) || passing == PASSING_REFERENCE;
	return *position || (passing == PASSING_VALUE && find_general_words(arch, &result, &words));
}

struct assignment {
	const struct term_maker *maker;
	const struct frame *frame;
	size_t position; /* Of the next register. */
};

/* Missing where none is left. */
static const struct dwfind_term *take_register(struct assignment *assignment)
{
	struct register_list registers = assignment->frame->arch->arguments;
	return assignment->position < registers.count
		       ? term_register(assignment->maker, registers.items[assignment->position++])
		       : term_missing(LOSS_NOT_HERE);
}

/* A record goes in registers whole, or not at all. */
static const struct dwfind_term *take_words(struct assignment *assignment,
					    const struct type *record, unsigned words)
{
	const struct dwfind_term *terms[MAX_WORDS], *pieces = NULL;
	if (assignment->position + (size_t)__builtin_popcount(words) >
	    assignment->frame->arch->arguments.count)
		return NULL;
	for (unsigned i = 0; i < MAX_WORDS; i++)
		terms[i] =
			words >> i & 1 ? take_register(assignment) : term_missing(LOSS_IN_PROLOGUE);
	if (word_count(record) == 1)
		return terms[0];
	for (unsigned i = MAX_WORDS; i-- > 0;)
		pieces = term_make(assignment->maker,
				   (struct dwfind_term){.kind = DWFIND_TERM_PIECE,
							.bits = i ? 8 * record->size - NUMBER_BITS
								  : NUMBER_BITS,
							.operands = {terms[i], pieces}});
	return pieces;
}

/* Missing for what is in no general register, and NULL where the count of those is lost. */
static const struct dwfind_term *assign_record(struct assignment *assignment,
					       const struct type *record, enum passing passing)
{
	const struct arch *arch = assignment->frame->arch;
	unsigned words;
	if (passing == PASSING_REFERENCE)
		return term_load(assignment->maker, take_register(assignment), 8 * record->size,
				 false);
	if (passing == PASSING_UNKNOWN || record->is_declaration)
		return NULL;
	if (!is_small(record))
		return arch->elf_machine == EM_X86_64 ? term_missing(LOSS_NOT_HERE) : NULL;
	return find_general_words(arch, record, &words) ? take_words(assignment, record, words)
							: NULL;
}

const struct dwfind_term *convention_argument(const struct term_maker *maker,
					      const struct frame *frame, const Dwarf_Die *parameter,
					      passing_finder *find_passing, void *data)
{
	const struct arch *arch = frame->arch;
	struct assignment assignment = {maker, frame, 0};
	Dwarf_Die function = frame->outer_die;
	if (!frame_follows_convention(frame) || !skip_result(frame, &assignment.position))
		return NULL;
	for (Dwarf_Die child = {0}; next_child(&function, &child) &&
				    dwarf_tag(&child) != DW_TAG_GNU_formal_parameter_pack;) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		struct type type = type_of(&child);
		const struct dwfind_term *term = NULL;
		bool is_word = type_is_scalar(&type) && type.size <= arch->address_size;
		if (is_word && type.kind != DWFIND_TYPE_FLOAT)
			term = take_register(&assignment);
		else if (is_word && knows_records(arch))
			term = term_missing(LOSS_NOT_HERE);
		else if (type.kind == DWFIND_TYPE_RECORD && knows_records(arch))
			term = assign_record(&assignment, &type,
					     passing_by_type(frame, &type)
						     ?: find_passing(data, child));
		if (!term || child.addr == parameter->addr)
			return term && !term_is_missing(term) ? term : NULL;
	}
	return NULL;
}
