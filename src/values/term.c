#include "values/term.h"

#include "base/text.h"

#include <sys/param.h>

enum {
	MAX_WEIGHT = 1024, /* Operands are shared, so a few operations can make a huge tree. */
};

#define MISSING(loss, code)                                                                        \
	[loss] = {.kind = DWFIND_TERM_MISSING, .weight = 1, .number = (loss), .name = (code)}

const struct dwfind_term *term_missing(enum loss loss)
{
	static const struct dwfind_term terms[] = {
		MISSING(LOSS_OPTIMISED_OUT, "optimised-out"),
		MISSING(LOSS_NOT_HERE, "not-here"),
		MISSING(LOSS_UNINITIALISED, "uninitialised"),
		MISSING(LOSS_IN_PROLOGUE, "in-prologue"),
		MISSING(LOSS_DAMAGED, "damaged"),
		MISSING(LOSS_DROPPED, "dropped"),
		MISSING(LOSS_RETURNED, "returned"),
		MISSING(LOSS_UNSUPPORTED, "unsupported"),
		MISSING(LOSS_SPLIT, "split"),
		MISSING(LOSS_REGISTER, "unsupported"),
		MISSING(LOSS_THREAD_LOCAL, "thread-local"),
		MISSING(LOSS_NO_FRAME, "no-frame"),
		MISSING(LOSS_UNPLACED, "unsupported"),
		MISSING(LOSS_NO_MEMORY, "no-memory"),
	};
	return &terms[loss];
}

static bool holds_objects(const struct dwfind_term *term)
{
	return term->kind == DWFIND_TERM_PIECE || term->kind == DWFIND_TERM_IMPLICIT_POINTER ||
	       term_is_missing(term);
}

const struct dwfind_term *term_make(const struct term_maker *maker, struct dwfind_term term)
{
	term.weight = 1;
	for (size_t i = 0; i < COUNT_OF(term.operands) && term.operands[i]; i++) {
		const struct dwfind_term *operand = term.operands[i];
		if (holds_objects(&term))
			break;
		if (term_is_missing(operand))
			return operand;
		if (holds_objects(operand) || operand->kind == DWFIND_TERM_BYTES)
			return term_missing(LOSS_UNSUPPORTED);
		term.weight += operand->weight;
	}
	if (term.weight > MAX_WEIGHT)
		return term_missing(LOSS_UNSUPPORTED);
	return arena_copy(maker->arena, &term, 1, sizeof(term)) ?: term_missing(LOSS_NO_MEMORY);
}

const struct dwfind_term *term_constant(const struct term_maker *maker, uint64_t number)
{
	return term_make(maker,
			 (struct dwfind_term){.kind = DWFIND_TERM_CONSTANT, .number = number});
}

const struct dwfind_term *term_address(const struct term_maker *maker, uint64_t address)
{
	return term_make(maker,
			 (struct dwfind_term){.kind = DWFIND_TERM_ADDRESS, .number = address});
}

const struct dwfind_term *term_register(const struct term_maker *maker, uint64_t number)
{
	const struct arch_register *known = arch_register(maker->arch, number);
	struct dwfind_term term = {.kind = DWFIND_TERM_REGISTER, .number = number};
	if (known && known->tracefs) {
		term.name = known->tracefs + strlen("%");
		term.bits = word_bits(maker->arch);
	}
	return term_make(maker, term);
}

const struct dwfind_term *term_bytes(const struct term_maker *maker, struct bytes bytes)
{
	return term_make(maker, (struct dwfind_term){.kind = DWFIND_TERM_BYTES,
						     .bits = UINT64_C(8) * bytes.size,
						     .bytes = bytes.data});
}

const struct dwfind_term *term_load(const struct term_maker *maker,
				    const struct dwfind_term *address, uint64_t bits, bool is_user)
{
	return term_make(maker, (struct dwfind_term){.kind = DWFIND_TERM_LOAD,
						     .bits = bits,
						     .operands = {address},
						     .is_user = is_user});
}

static uint64_t divide(enum dwfind_term_kind kind, uint64_t a, uint64_t b)
{
	if (kind == DWFIND_TERM_DIVIDE || kind == DWFIND_TERM_REMAINDER)
		return kind == DWFIND_TERM_DIVIDE ? a / b : a % b;
	/* The lowest number over -1 would trap. */
	uint64_t quotient = b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
	return kind == DWFIND_TERM_DIVIDE_SIGNED ? quotient : a - quotient * b;
}

static bool is_division(enum dwfind_term_kind kind)
{
	return kind >= DWFIND_TERM_DIVIDE && kind <= DWFIND_TERM_REMAINDER_SIGNED;
}

static uint64_t compute(enum dwfind_term_kind kind, uint64_t a, uint64_t b)
{
	switch (kind) {
	case DWFIND_TERM_ADD:
		return a + b;
	case DWFIND_TERM_SUBTRACT:
		return a - b;
	case DWFIND_TERM_MULTIPLY:
		return a * b;
	case DWFIND_TERM_AND:
		return a & b;
	case DWFIND_TERM_OR:
		return a | b;
	case DWFIND_TERM_XOR:
		return a ^ b;
	case DWFIND_TERM_SHIFT_LEFT:
		return b < NUMBER_BITS ? a << b : 0;
	case DWFIND_TERM_SHIFT_RIGHT:
		return b < NUMBER_BITS ? a >> b : 0;
	case DWFIND_TERM_SHIFT_RIGHT_SIGNED:
		return (uint64_t)((int64_t)a >> MIN(b, NUMBER_BITS - 1));
	case DWFIND_TERM_SIGN_EXTEND:
		return sign_extended(a, (unsigned)b);
	case DWFIND_TERM_EQUAL:
		return a == b;
	case DWFIND_TERM_LESS:
		return a < b;
	case DWFIND_TERM_LESS_SIGNED:
		return (int64_t)a < (int64_t)b;
	default:
		return b ? divide(kind, a, b) : 0;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_WEIGHT bounds it. */
bool dwfind_term_evaluate(const struct dwfind_term *term, dwfind_term_reader *read, void *data,
			  uint64_t *number)
{
	uint64_t a, b;
	*number = term->number;
	if (!term_is_operator(term))
		return term->kind == DWFIND_TERM_CONSTANT || read(data, term, number);
	if (!dwfind_term_evaluate(term->operands[0], read, data, &a))
		return false;
	if (term->kind == DWFIND_TERM_SELECT)
		return dwfind_term_evaluate(term->operands[a ? 1 : 2], read, data, number);
	if (!dwfind_term_evaluate(term->operands[1], read, data, &b))
		return false;
	*number = compute(term->kind, a, b);
	return b != 0 || !is_division(term->kind);
}

static bool is_constant(const struct dwfind_term *term)
{
	return term->kind == DWFIND_TERM_CONSTANT;
}

/* Whether `term` is that operator, with a constant as its second operand. */
static bool has_constant(const struct dwfind_term *term, enum dwfind_term_kind kind,
			 uint64_t *number)
{
	if (term->kind != kind || !is_constant(term->operands[1]))
		return false;
	*number = term->operands[1]->number;
	return true;
}

static bool changes_nothing(enum dwfind_term_kind kind, const struct dwfind_term *a, uint64_t b)
{
	bool has_width =
		(a->kind == DWFIND_TERM_LOAD || a->kind == DWFIND_TERM_REGISTER) && a->bits;
	if (kind == DWFIND_TERM_AND)
		return (low_bits(has_width ? (unsigned)a->bits : NUMBER_BITS) & ~b) == 0;
	if (kind == DWFIND_TERM_SIGN_EXTEND)
		return b >= NUMBER_BITS;
	return b == 0 && (kind == DWFIND_TERM_ADD ||
			  (kind >= DWFIND_TERM_OR && kind <= DWFIND_TERM_SHIFT_RIGHT_SIGNED));
}

const struct dwfind_term *term_with_constant(const struct term_maker *maker,
					     enum dwfind_term_kind kind,
					     const struct dwfind_term *a, uint64_t b)
{
	uint64_t inner;
	if (is_division(kind) && b == 0)
		return term_missing(LOSS_DAMAGED);
	if (kind == DWFIND_TERM_SUBTRACT) {
		kind = DWFIND_TERM_ADD;
		b = -b;
	}
	if ((kind == DWFIND_TERM_ADD || kind == DWFIND_TERM_AND) && has_constant(a, kind, &inner)) {
		a = a->operands[0];
		b = compute(kind, inner, b);
	} else if (kind == DWFIND_TERM_SHIFT_RIGHT_SIGNED && b < NUMBER_BITS &&
		   has_constant(a, DWFIND_TERM_SHIFT_LEFT, &inner) && inner == b) {
		kind = DWFIND_TERM_SIGN_EXTEND;
		a = a->operands[0];
		b = NUMBER_BITS - b;
	}
	if (changes_nothing(kind, a, b))
		return a;
	if (is_constant(a) || (kind == DWFIND_TERM_ADD &&
			       (a->kind == DWFIND_TERM_ADDRESS || a->kind == DWFIND_TERM_SYMBOL))) {
		struct dwfind_term folded = *a;
		folded.number = compute(kind, a->number, b);
		return term_make(maker, folded);
	}
	return term_make(maker, (struct dwfind_term){.kind = kind,
						     .operands = {a, term_constant(maker, b)}});
}

const struct dwfind_term *term_operate(const struct term_maker *maker, enum dwfind_term_kind kind,
				       const struct dwfind_term *a, const struct dwfind_term *b)
{
	if (is_constant(b))
		return term_with_constant(maker, kind, a, b->number);
	if (is_constant(a) && (kind == DWFIND_TERM_ADD || kind == DWFIND_TERM_AND))
		return term_with_constant(maker, kind, b, a->number);
	return term_make(maker, (struct dwfind_term){.kind = kind, .operands = {a, b}});
}

const struct dwfind_term *term_extend(const struct term_maker *maker,
				      const struct dwfind_term *term, unsigned bits, bool is_signed)
{
	return is_signed ? term_with_constant(maker, DWFIND_TERM_SIGN_EXTEND, term, bits)
			 : term_with_constant(maker, DWFIND_TERM_AND, term, low_bits(bits));
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder bounds the pieces, and MAX_WEIGHT the rest. */
const struct dwfind_term *term_rewrite(const struct term_maker *maker,
				       const struct dwfind_term *term, term_rewriter *rewrite,
				       void *data)
{
	struct dwfind_term copy = *term;
	bool has_changed = false;
	for (size_t i = 0; i < COUNT_OF(copy.operands) && copy.operands[i]; i++) {
		copy.operands[i] = term_rewrite(maker, copy.operands[i], rewrite, data);
		has_changed |= copy.operands[i] != term->operands[i];
	}
	if (has_changed && term_is_operator(term) && copy.operands[1] && !copy.operands[2])
		term = term_operate(maker, term->kind, copy.operands[0], copy.operands[1]);
	else if (has_changed)
		term = term_make(maker, copy);
	return rewrite(data, term);
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder bounds the pieces, and MAX_WEIGHT the rest. */
const struct dwfind_term *term_find(const struct dwfind_term *term,
				    bool (*test)(const struct dwfind_term *term))
{
	const struct dwfind_term *found = test(term) ? term : NULL;
	for (size_t i = 0; !found && i < COUNT_OF(term->operands) && term->operands[i]; i++)
		found = term_find(term->operands[i], test);
	return found;
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder bounds the pieces, and MAX_WEIGHT the rest. */
bool terms_equal(const struct dwfind_term *a, const struct dwfind_term *b)
{
	if (a == b || !a || !b)
		return a == b;
	bool is_equal = a->kind == b->kind && a->number == b->number && a->bits == b->bits &&
			a->bytes == b->bytes && a->is_user == b->is_user &&
			compare_strings(a->name, b->name) == 0;
	for (size_t i = 0; is_equal && i < COUNT_OF(a->operands); i++)
		is_equal = terms_equal(a->operands[i], b->operands[i]);
	return is_equal;
}

enum loss term_loss(const struct dwfind_term *term)
{
	switch (term->kind) {
	case DWFIND_TERM_MISSING:
		return (enum loss)term->number;
	case DWFIND_TERM_REGISTER:
		return term->name ? LOSS_NONE : LOSS_REGISTER;
	case DWFIND_TERM_ENTRY_VALUE:
		return LOSS_ENTRY_VALUE;
	case DWFIND_TERM_THREAD_ADDRESS:
		return LOSS_THREAD_LOCAL;
	case DWFIND_TERM_IMPLICIT_POINTER:
		return LOSS_IMPLICIT_POINTER;
	default:
		return LOSS_NONE;
	}
}

static bool has_loss(const struct dwfind_term *term)
{
	return term_loss(term) != LOSS_NONE;
}

const struct dwfind_term *term_first_loss(const struct dwfind_term *term)
{
	return term_find(term, has_loss);
}

const struct dwfind_term *term_split_sum(const struct dwfind_term *term, uint64_t *offset)
{
	*offset = 0;
	return has_constant(term, DWFIND_TERM_ADD, offset) ? term->operands[0] : term;
}

/* Zeros above the field's top bit leave it with no sign. */
static void narrow(struct field *field, uint64_t width)
{
	if (width < field->width) {
		field->width = (unsigned)width;
		field->is_signed = false;
	}
}

/* Tells the field in bits of its source's first operand. False where it cannot be. */
static bool see_through(struct field *field, unsigned bits)
{
	const struct dwfind_term *term = field->source;
	uint64_t number;
	if (has_constant(term, DWFIND_TERM_AND, &number)) {
		uint64_t mask = number >> field->shift & low_bits(field->width);
		if (mask == 0 || (mask & (mask + 1)))
			return false;
		narrow(field, (uint64_t)__builtin_popcountll(mask));
	} else if (has_constant(term, DWFIND_TERM_SHIFT_RIGHT, &number) &&
		   number < NUMBER_BITS - field->shift) {
		field->shift += (unsigned)number;
		narrow(field, NUMBER_BITS - field->shift);
	} else if (has_constant(term, DWFIND_TERM_SHIFT_RIGHT_SIGNED, &number) &&
		   number <= NUMBER_BITS - field->shift - field->width) {
		field->shift += (unsigned)number;
	} else if (has_constant(term, DWFIND_TERM_SHIFT_LEFT, &number) && number <= field->shift) {
		field->shift -= (unsigned)number;
	} else if (!has_constant(term, DWFIND_TERM_SIGN_EXTEND, &number)) {
		return false;
	} else if (number < field->shift + field->width) {
		if (number <= field->shift || (field->width < bits && !field->is_signed))
			return false;
		field->width = (unsigned)number - field->shift;
		field->is_signed = true;
	}
	field->source = term->operands[0];
	return true;
}

struct field term_field(const struct dwfind_term *term, unsigned bits)
{
	struct field field = {term, 0, bits, false}, inner = field;
	while (see_through(&inner, bits)) {
		if (inner.source->kind == DWFIND_TERM_LOAD && inner.shift >= inner.source->bits)
			break;
		field = inner;
	}
	if (field.source->kind == DWFIND_TERM_LOAD)
		narrow(&field, field.source->bits - field.shift);
	return field;
}
