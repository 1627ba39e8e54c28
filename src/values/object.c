#include "values/object.h"

#include <sys/param.h>

/* `size` bits, from `offset` on, of the `whole_bits` that a term stands for. */
struct part {
	const struct dwfind_term *term;
	uint64_t whole_bits;
	uint64_t offset;
	uint64_t size;
	unsigned container; /* The bits of a bit-field's type; else 0. */
};

struct object object_of(struct type type, const struct dwfind_term *term)
{
	return (struct object){.type = type, .whole = term, .whole_bits = 8 * type.size};
}

void object_enter_member(struct object *record, const struct member *member)
{
	record->type = member_type(member);
	record->bit_offset += member->bit_offset;
	record->bit_size = member->bit_size;
}

void object_enter_element(struct object *array, uint64_t position)
{
	array->bit_offset += 8 * position * array->type.stride;
	array->type = type_target(&array->type);
}

void object_follow(const struct term_maker *maker, struct object *pointer, struct type target,
		   uint64_t offset, bool is_user)
{
	const struct dwfind_term *address = object_number(maker, pointer);
	if (address->kind == DWFIND_TERM_IMPLICIT_POINTER)
		*pointer = (struct object){target, address->operands[0], address->bits,
					   8 * (address->number + offset), 0};
	else
		*pointer = object_of(target, term_load(maker, term_add(maker, address, offset),
						       8 * target.size, is_user));
}

/* Moves into the piece that holds all of the part. Where none does, stops at the first. */
static void choose_piece(struct part *part)
{
	while (part->term->kind == DWFIND_TERM_PIECE) {
		const struct dwfind_term *piece = part->term;
		if (part->offset >= piece->bits) {
			part->offset -= piece->bits;
			part->term = piece->operands[1] ?: term_missing(LOSS_NOT_HERE);
		} else if (part->size <= piece->bits - part->offset) {
			part->whole_bits = piece->bits;
			part->term = piece->operands[0];
		} else {
			break;
		}
	}
}

/* Where the part starts in a number, counted from the low bit. The same turns that back. */
static uint64_t shift_of(const struct term_maker *maker, struct part part)
{
	return maker->arch->big_endian ? part.whole_bits - part.offset - part.size : part.offset;
}

static bool is_in_memory(struct part part)
{
	return part.term->kind == DWFIND_TERM_LOAD && part.term->bits == part.whole_bits;
}

static const struct dwfind_term *load_at(const struct term_maker *maker, struct part part,
					 uint64_t bits)
{
	uint64_t bytes = (uint64_t)((int64_t)part.offset >> 3);
	return term_load(maker, term_add(maker, part.term->operands[0], bytes), bits,
			 part.term->is_user);
}

/* The container is aligned where the field allows it, and grows where a packed one does not. */
static const struct dwfind_term *bits_in_memory(const struct term_maker *maker, struct part part)
{
	uint64_t container = part.container ?: 8;
	uint64_t start = part.offset % container;
	if (start + part.size > container)
		start = part.offset % 8;
	while (start + part.size > container)
		container *= 2;
	if (container > NUMBER_BITS)
		return term_missing(LOSS_SPLIT);
	part.offset -= start;
	return term_with_constant(maker, DWFIND_TERM_SHIFT_RIGHT, load_at(maker, part, container),
				  maker->arch->big_endian ? container - start - part.size : start);
}

static const struct dwfind_term *bits_in_bytes(const struct term_maker *maker, struct part part)
{
	struct bytes bytes = {part.term->bytes, (size_t)(part.term->bits / 8)};
	struct cursor cursor = cursor_over(bytes, maker->arch->big_endian);
	cursor_take(&cursor, part.offset / 8);
	part.offset %= 8;
	part.whole_bits = roundup(part.offset + part.size, 8);
	if (part.whole_bits > NUMBER_BITS)
		return term_missing(LOSS_SPLIT);
	uint64_t number = cursor_uint(&cursor, (unsigned)part.whole_bits / 8);
	return cursor.failed ? term_missing(LOSS_OPTIMISED_OUT)
			     : term_constant(maker, number >> shift_of(maker, part));
}

static const struct dwfind_term *beyond_number(const struct term_maker *maker,
					       const struct dwfind_term *term)
{
	if (term_loss(term) != LOSS_REGISTER)
		return term_missing(LOSS_SPLIT);
	struct dwfind_term missing = *term_missing(LOSS_REGISTER);
	missing.operands[0] = term;
	return term_make(maker, missing);
}

/* Bits that were only loaded are as good as the memory that they came from. */
static const struct dwfind_term *bits_in_number(const struct term_maker *maker, struct part part)
{
	uint64_t shift = shift_of(maker, part);
	uint64_t width =
		part.term->kind == DWFIND_TERM_CONSTANT ? NUMBER_BITS : word_bits(maker->arch);
	if (shift >= width || part.size > width - shift)
		return beyond_number(maker, part.term);
	const struct dwfind_term *number =
		term_with_constant(maker, DWFIND_TERM_SHIFT_RIGHT, part.term, shift);
	struct field field = term_field(number, (unsigned)part.size);
	if (field.width < part.size)
		return number;
	if (field.source->kind != DWFIND_TERM_LOAD)
		return term_with_constant(maker, DWFIND_TERM_SHIFT_RIGHT, field.source,
					  field.shift);
	part = (struct part){field.source, field.source->bits, field.shift, part.size,
			     part.container};
	part.offset = shift_of(maker, part);
	return bits_in_memory(maker, part);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call takes fewer bits, of at most 64. */
static const struct dwfind_term *bits_of(const struct term_maker *maker, struct part part)
{
	choose_piece(&part);
	if (term_is_missing(part.term) || part.term->kind == DWFIND_TERM_IMPLICIT_POINTER)
		return part.term;
	if (part.size == 0 || part.size > NUMBER_BITS)
		return beyond_number(maker, part.term);
	if (is_in_memory(part))
		return bits_in_memory(maker, part);
	if (part.term->kind == DWFIND_TERM_BYTES)
		return bits_in_bytes(maker, part);
	if (part.term->kind != DWFIND_TERM_PIECE)
		return bits_in_number(maker, part);

	struct part first = part, rest = part;
	first.size = part.term->bits - part.offset;
	rest.offset += first.size;
	rest.size -= first.size;
	struct part low = maker->arch->big_endian ? rest : first;
	struct part high = maker->arch->big_endian ? first : rest;
	const struct dwfind_term *joined = term_operate(
		maker, DWFIND_TERM_OR,
		term_with_constant(maker, DWFIND_TERM_SHIFT_LEFT, bits_of(maker, high), low.size),
		term_extend(maker, bits_of(maker, low), (unsigned)low.size, false));
	return term_is_missing(joined) && joined->number != LOSS_NO_MEMORY
		       ? term_missing(LOSS_SPLIT)
		       : joined;
}

static struct part part_of(const struct object *object, uint64_t offset, uint64_t size)
{
	return (struct part){object->whole, object->whole_bits, object->bit_offset + offset, size,
			     0};
}

const struct dwfind_term *object_bits(const struct term_maker *maker, const struct object *object,
				      uint64_t offset, uint64_t size)
{
	return bits_of(maker, part_of(object, offset, size));
}

const struct dwfind_term *object_number(const struct term_maker *maker, const struct object *object)
{
	uint64_t bits = 8 * object->type.size;
	if (!object->bit_size)
		return object_bits(maker, object, 0, bits);
	struct part part = part_of(object, 0, object->bit_size);
	part.container = is_number_width(bits) ? (unsigned)bits : 0;
	return term_extend(maker, bits_of(maker, part), (unsigned)part.size,
			   object->type.is_signed);
}

const struct dwfind_term *object_in_memory(const struct term_maker *maker,
					   const struct object *object, uint64_t bits)
{
	struct part part = part_of(object, 0, 8 * MAX(object->type.size, 1));
	choose_piece(&part);
	if (term_is_missing(part.term))
		return part.term;
	if (!is_in_memory(part) || object->bit_size || part.offset % 8)
		return NULL;
	return load_at(maker, part, bits ?: 8 * object->type.size);
}
