/* The rules are those of the System V psABI for x86-64, and of AAPCS64. */
#include "values/passing.h"

#include "types/dwarf_types.h"

#include <dwarf.h>
#include <elf.h>
#include <sys/param.h>

enum {
	WORD = sizeof(uint64_t),
	MAX_WORDS = 2, /* Of an argument in general registers. */
	MAX_PARTS = 1024,
	MAX_SIZE = MAX_WORDS * WORD,
	MAX_FLOAT_MEMBERS = 4, /* Of a record in AArch64's vector registers. */
	VECTOR_REGISTERS = 8,
	SECOND_RESULT = 1, /* rdx, and x1. */
	XMM0 = 17,
	V0 = 64,
};

/* What is in a type. */
struct survey {
	unsigned integer_words; /* A bit for each of the first words. */
	unsigned float_words;
	uint64_t float_size; /* Of its floats, or 1 where they differ. */
	bool has_integers;
	bool has_long_double;
	bool has_flexible_array;
	bool is_packed;	  /* A member is not aligned. */
	bool has_padding; /* More than its members call for: an alignment that no type shows. */
	unsigned parts;
};

static bool is_x86_64(const struct arch *arch)
{
	return arch->elf_machine == EM_X86_64;
}

static bool knows_all_types(const struct arch *arch)
{
	return (is_x86_64(arch) || arch->elf_machine == EM_AARCH64) && arch->address_size == WORD &&
	       !arch->big_endian;
}

static unsigned words_touched(uint64_t bit_offset, uint64_t bits)
{
	unsigned words = 0;
	for (uint64_t word = 0; word < MAX_WORDS; word++)
		if (bit_offset < (word + 1) * NUMBER_BITS && bit_offset + bits > word * NUMBER_BITS)
			words |= 1U << word;
	return words;
}

static uint64_t survey_scalar(const struct type *type, uint64_t bit_offset, uint64_t bit_size,
			      struct survey *survey)
{
	uint64_t size = type->size;
	if (size == 0 || size > MAX_SIZE || !powerof2(size) || type->float_form != FLOAT_BINARY)
		return 0;
	unsigned words = words_touched(bit_offset, bit_size ?: 8 * size);
	survey->is_packed |= !bit_size && (bit_offset & (8 * size - 1)) != 0;
	if (type->kind != DWFIND_TYPE_FLOAT) {
		survey->integer_words |= words;
		survey->has_integers = true;
		return size;
	}
	survey->float_words |= words;
	survey->float_size = !survey->float_size || survey->float_size == size ? size : 1;
	survey->has_long_double |= size > WORD && strcmp(type_tag(type), "long double") == 0;
	return size;
}

static uint64_t survey_part(const struct type *type, uint64_t bit_offset, uint64_t bit_size,
			    struct survey *survey);

/* NOLINTBEGIN(misc-no-recursion): MAX_PARTS bounds it. */

static uint64_t survey_record(const struct type *record, uint64_t bit_offset, struct survey *survey)
{
	uint64_t alignment = 1, end = 0;
	for (struct member member = {0}; type_next_member(record, &member);) {
		if (member.kind == MEMBER_STATIC)
			continue;
		struct type type = member_type(&member);
		uint64_t own = member.kind == MEMBER_FIXED
				       ? survey_part(&type, bit_offset + member.bit_offset,
						     member.bit_size, survey)
				       : 0;
		if (own == 0)
			return 0;
		alignment = MAX(alignment, own);
		survey->has_padding |= member.bit_offset > roundup(end, 8 * MAX(own, WORD));
		end = MAX(end, member.bit_offset + (member.bit_size ?: 8 * type.size));
	}
	survey->has_padding |= 8 * record->size > roundup(end, 8 * MAX(alignment, WORD));
	survey->is_packed |= alignment > WORD && record->size % alignment != 0;
	return alignment;
}

/* Gives the natural alignment, or 0 for what has rules of its own, such as a vector. */
static uint64_t survey_part(const struct type *type, uint64_t bit_offset, uint64_t bit_size,
			    struct survey *survey)
{
	Dwarf_Die die = type_die(type);
	if (++survey->parts > MAX_PARTS || type->is_declaration ||
	    (die.addr && dwarf_hasattr(&die, DW_AT_GNU_vector)))
		return 0;
	if (type_is_scalar(type))
		return survey_scalar(type, bit_offset, bit_size, survey);
	if (type->kind != DWFIND_TYPE_ARRAY)
		return type->kind == DWFIND_TYPE_RECORD ? survey_record(type, bit_offset, survey)
							: 0;
	struct type element = type_target(type);
	/* A flexible array holds nothing, but is aligned. */
	struct survey unused = {.parts = survey->parts};
	uint64_t alignment = survey_part(&element, bit_offset, 0, type->count ? survey : &unused);
	survey->has_flexible_array |= !type->count;
	survey->parts = MAX(survey->parts, unused.parts);
	/* Later elements lie past what registers can hold, and so change nothing. */
	for (uint64_t i = 1; alignment && i < MIN(type->count, MAX_SIZE); i++)
		alignment = survey_part(&element, bit_offset + 8 * i * type->stride, 0, survey);
	return alignment;
}

/* NOLINTEND(misc-no-recursion) */

enum route {
	ROUTE_UNKNOWN,
	ROUTE_WORDS,   /* Each word takes a general or a vector register. */
	ROUTE_FLOATS,  /* Each member takes a vector register. */
	ROUTE_STACK,   /* Also where registers are left. */
	ROUTE_POINTER, /* The caller makes a copy, and passes its address. */
};

struct shape {
	enum route route;
	uint64_t size;
	uint64_t alignment; /* 0 where it is not known. */
	uint64_t part_size; /* Of what goes in each register. */
	unsigned vectors;   /* A bit for each of the parts that takes a vector register. */
};

static size_t part_count(const struct shape *shape)
{
	return howmany(shape->size, shape->part_size);
}

static enum route route_on_x86_64(const struct survey *survey, bool is_known, struct shape *shape)
{
	if (shape->size > MAX_SIZE || (is_known && survey->is_packed))
		return ROUTE_STACK;
	/* clang passes such a record on the stack, and GCC does not. */
	if (survey->has_flexible_array)
		return ROUTE_UNKNOWN;
	if (survey->has_long_double && !survey->has_integers)
		return is_known && survey->float_size > WORD ? ROUTE_STACK : ROUTE_UNKNOWN;
	shape->vectors = survey->float_words & ~survey->integer_words;
	/* A word with no member may be padding, which takes no register, or a nameless bit-field.
	 */
	return is_known && survey->float_size <= WORD && !survey->has_long_double &&
			       (survey->integer_words | survey->float_words) ==
				       low_bits((unsigned)part_count(shape))
		       ? ROUTE_WORDS
		       : ROUTE_UNKNOWN;
}

static enum route route_on_aarch64(const struct survey *survey, bool is_known, struct shape *shape)
{
	if (!is_known)
		return ROUTE_UNKNOWN;
	if (!survey->has_integers && survey->float_size > 1 && !survey->has_padding &&
	    shape->size <= MAX_FLOAT_MEMBERS * survey->float_size) {
		shape->part_size = survey->float_size;
		shape->vectors = (unsigned)low_bits((unsigned)part_count(shape));
		return ROUTE_FLOATS;
	}
	if (shape->size > MAX_SIZE)
		return ROUTE_POINTER;
	return shape->alignment ? ROUTE_WORDS : ROUTE_UNKNOWN;
}

static struct shape word_shape(uint64_t size)
{
	return (struct shape){ROUTE_WORDS, size, WORD, WORD, 0};
}

static struct shape shape_of(const struct arch *arch, const struct type *type, enum passing passing)
{
	if ((type_is_integer(type) || type_is_pointer(type)) && type->size > 0 &&
	    type->size <= arch->address_size)
		return word_shape(type->size);
	bool is_record = type->kind == DWFIND_TYPE_RECORD;
	struct shape shape = {.size = type->size, .part_size = WORD};
	if (!knows_all_types(arch) || !(is_record || type_is_scalar(type)))
		return shape;
	if (is_record && passing == PASSING_REFERENCE)
		return (struct shape){.route = ROUTE_POINTER};
	if (is_record && (passing == PASSING_UNKNOWN || type->is_declaration))
		return shape;
	struct survey survey = {0};
	uint64_t alignment = survey_part(type, 0, 0, &survey);
	if (!is_record && !alignment)
		return shape;
	if (alignment && !survey.has_padding)
		shape.alignment = survey.is_packed ? WORD : MAX(alignment, WORD);
	shape.route = is_x86_64(arch) ? route_on_x86_64(&survey, alignment, &shape)
				      : route_on_aarch64(&survey, alignment, &shape);
	return shape;
}

/* On x86-64, a big record is in memory whatever it holds, and a long double is in st0. */
static struct shape result_shape(const struct arch *arch, const struct type *result,
				 enum passing passing)
{
	bool is_big =
		is_x86_64(arch) && result->kind == DWFIND_TYPE_RECORD && result->size > MAX_SIZE;
	struct shape shape = shape_of(arch, result, is_big ? PASSING_VALUE : passing);
	if (shape.route == ROUTE_STACK)
		shape.route = !is_big && shape.alignment > WORD ? ROUTE_FLOATS : ROUTE_POINTER;
	return shape;
}

/* AArch64 has a register apart for a result's address. */
struct assignment assignment_start(const struct term_maker *maker, const struct type *result,
				   enum passing passing)
{
	const struct arch *arch = maker->arch;
	struct assignment assignment = {.maker = maker};
	if (result->kind == DWFIND_TYPE_VOID ||
	    (type_is_scalar(result) && result->size <= arch->address_size) ||
	    (knows_all_types(arch) && !is_x86_64(arch)))
		return assignment;
	enum route route = result_shape(arch, result, passing).route;
	assignment.general = route == ROUTE_POINTER;
	assignment.is_lost = route == ROUTE_UNKNOWN;
	return assignment;
}

static const struct dwfind_term *take_stack(struct assignment *assignment,
					    const struct shape *shape)
{
	const struct term_maker *maker = assignment->maker;
	assignment->is_on_stack = true;
	assignment->is_stack_lost |=
		!knows_all_types(maker->arch) || (!shape->alignment && assignment->stack > 0);
	if (assignment->is_stack_lost)
		return NULL;
	uint64_t offset = roundup(assignment->stack, shape->alignment ?: WORD);
	assignment->stack = offset + roundup(shape->size, WORD);
	const struct dwfind_term *stack =
		term_register(maker, (uint64_t)maker->arch->stack_pointer);
	return term_load(maker,
			 term_add(maker, stack, (uint64_t)maker->arch->entry_cfa_offset + offset),
			 8 * shape->size, false);
}

static const struct dwfind_term *take_registers(struct assignment *assignment,
						const struct shape *shape, const uint16_t *generals)
{
	const struct term_maker *maker = assignment->maker;
	const struct dwfind_term *parts[MAX_FLOAT_MEMBERS], *pieces = NULL;
	size_t count = part_count(shape);
	for (size_t i = 0; i < count; i++)
		parts[i] = term_register(maker, shape->vectors >> i & 1
							? (is_x86_64(maker->arch) ? XMM0 : V0) +
								  assignment->vector++
							: generals[assignment->general++]);
	if (count <= 1)
		return count ? parts[0] : term_missing(LOSS_OPTIMISED_OUT);
	for (size_t i = count; i-- > 0;)
		pieces = term_make(
			maker,
			(struct dwfind_term){.kind = DWFIND_TERM_PIECE,
					     .bits = 8 * MIN(shape->part_size,
							     shape->size - i * shape->part_size),
					     .operands = {parts[i], pieces}});
	return pieces;
}

/* An argument goes in registers whole, or not at all. */
static const struct dwfind_term *take(struct assignment *assignment, const struct shape *shape)
{
	const struct arch *arch = assignment->maker->arch;
	size_t vectors = (size_t)__builtin_popcount(shape->vectors);
	size_t generals = part_count(shape) - vectors;
	bool is_aarch64 = arch->elf_machine == EM_AARCH64;
	if (is_aarch64 && generals && shape->alignment > WORD)
		assignment->general = roundup(assignment->general, 2);
	if (assignment->general + generals <= arch->arguments.count &&
	    assignment->vector + vectors <= VECTOR_REGISTERS)
		return take_registers(assignment, shape, arch->arguments.items);
	/* x86-64 gives the registers that are left to later arguments. */
	if (is_aarch64 && vectors)
		assignment->vector = VECTOR_REGISTERS;
	else if (is_aarch64)
		assignment->general = arch->arguments.count;
	return take_stack(assignment, shape);
}

const struct dwfind_term *assignment_next(struct assignment *assignment, const struct type *type,
					  enum passing passing)
{
	struct shape shape = shape_of(assignment->maker->arch, type, passing);
	assignment->is_on_stack = false;
	assignment->is_lost |= shape.route == ROUTE_UNKNOWN;
	if (assignment->is_lost)
		return NULL;
	if (shape.route != ROUTE_POINTER)
		return shape.route == ROUTE_STACK ? take_stack(assignment, &shape)
						  : take(assignment, &shape);
	shape = word_shape(WORD);
	const struct dwfind_term *pointer = take(assignment, &shape);
	return pointer ? term_load(assignment->maker, pointer, 8 * type->size, false) : NULL;
}

/* Only x86-64 gives the address of a result in memory back. */
const struct dwfind_term *result_place(const struct term_maker *maker, const struct type *type,
				       enum passing passing)
{
	const struct arch *arch = maker->arch;
	const uint16_t generals[MAX_WORDS] = {(uint16_t)arch->return_value, SECOND_RESULT};
	struct shape shape = result_shape(arch, type, passing);
	if (shape.route == ROUTE_WORDS && part_count(&shape) <= MAX_WORDS)
		return take_registers(&(struct assignment){.maker = maker}, &shape, generals);
	return shape.route == ROUTE_POINTER && is_x86_64(arch)
		       ? term_load(maker, term_register(maker, generals[0]), 8 * type->size, false)
		       : NULL;
}
