/* Throughout, a NULL text is a test that no filter can make. */
#include "backends/trace/filter.h"

#include "backends/trace/fields.h"

#include <inttypes.h>

struct writer {
	const struct traced_site *site;
	struct arena *arena;
};

/* A number that is some of the bits of an unsigned field. */
struct bits {
	const char *field;
	unsigned shift, width;
	bool is_whole, is_signed;
};

static const char *join(const struct writer *writer, const char *a, const char *sign, const char *b)
{
	return a && b ? arena_printf(writer->arena, "(%s %s %s)", a, sign, b) : NULL;
}

/* What both of two filters pass. One of them will do. */
static const char *both(const struct writer *writer, const char *a, const char *b)
{
	return a && b ? join(writer, a, "&&", b) : a ?: b;
}

static const char *negate(const struct writer *writer, const char *test, bool is_negated)
{
	return test && is_negated ? arena_printf(writer->arena, "!(%s)", test) : test;
}

static const char *compare(const struct writer *writer, struct bits bits, const char *sign,
			   uint64_t number)
{
	return arena_printf(writer->arena, "%s %s %#" PRIx64, bits.field, sign, number);
}

static const char *has_any(const struct writer *writer, struct bits bits, uint64_t mask)
{
	return compare(writer, bits, "&", mask << bits.shift);
}

/* (bits & mask) == number. A filter's & only tells whether any bit is set. */
static const char *equals(const struct writer *writer, struct bits bits, uint64_t mask,
			  uint64_t number)
{
	if (bits.is_whole && mask == low_bits(bits.width))
		return compare(writer, bits, "==", number);
	const char *test = negate(writer, has_any(writer, bits, mask & ~number), true);
	for (uint64_t rest = number; rest; rest &= rest - 1)
		test = join(writer, test, "&&", has_any(writer, bits, rest & -rest));
	return test;
}

/* From the lowest bit that is set in `number` upwards; a run of zeros takes one test. */
static const char *unsigned_at_least(const struct writer *writer, struct bits bits, uint64_t number)
{
	if (bits.is_whole || number == 0)
		return compare(writer, bits, ">=", number);
	const char *test = has_any(writer, bits, number & -number);
	uint64_t zeros = 0;
	for (unsigned at = (unsigned)__builtin_ctzll(number) + 1; at < bits.width; at++) {
		uint64_t bit = UINT64_C(1) << at;
		zeros |= bit & ~number;
		if (zeros && (number & bit || at + 1 == bits.width))
			test = join(writer, has_any(writer, bits, zeros), "||", test);
		if (number & bit) {
			test = join(writer, has_any(writer, bits, bit), "&&", test);
			zeros = 0;
		}
	}
	return test;
}

static const char *at_least(const struct writer *writer, struct bits bits, uint64_t number)
{
	uint64_t top = UINT64_C(1) << (bits.width - 1);
	const char *test = unsigned_at_least(writer, bits, number);
	return bits.is_signed ? join(writer, negate(writer, has_any(writer, bits, top), true),
				     number & top ? "||" : "&&", test)
			      : test;
}

static bool find_bits(const struct writer *writer, const struct dwfind_term *term, unsigned width,
		      bool is_signed, struct bits *bits)
{
	struct field field = term_field(term, width);
	*bits = (struct bits){fields_name_of(writer->site->fields, field.source), field.shift,
			      field.width, field.shift == 0 && field.width == field.source->bits,
			      field.width == width ? is_signed : field.is_signed};
	return bits->field && bits->width && (is_signed || !bits->is_signed);
}

/* A cast, an errno and a string are shown as something else than the number that is fetched. */
static bool bits_of_value(const struct writer *writer, const struct condition_node *node,
			  struct bits *bits)
{
	VECTOR_FOREACH(each, &writer->site->values) {
		if (node->kind != NODE_VALUE || each->request != node->request || !each->value)
			continue;
		const struct argument_request *request =
			&writer->site->probe->requests.items[node->request];
		const struct type *type = &each->value->object.type;
		bool is_plain = type->kind == DWFIND_TYPE_POINTER
					? type_target(type).kind == DWFIND_TYPE_RECORD
					: type_is_integer(type);
		return is_plain && each->value->reached && !request->cast.format &&
		       (!request->raw_base || type->is_signed) && is_number_width(8 * type->size) &&
		       find_bits(writer, each->value->reached, 8 * (unsigned)type->size,
				 type->is_signed, bits);
	}
	return false;
}

/* Gives a constant in the form that `bits` would hold it. False where they cannot. */
static bool fit_constant(const struct condition_node *node, struct bits bits, uint64_t *pattern)
{
	uint64_t number;
	bool is_negative;
	if (!condition_is_integer(node, &number, &is_negative))
		return false;
	*pattern = number & low_bits(bits.width);
	return bits.is_signed ? sign_extended(number, bits.width) == number &&
					is_negative == ((int64_t)number < 0)
			      : *pattern == number && !is_negative;
}

/* VALUE or VALUE & CONSTANT, where the constant leaves no sign. */
static bool masked_bits(const struct writer *writer, const struct condition_node *node,
			struct bits *bits, uint64_t *mask)
{
	bool is_masked = node->kind == NODE_MASK;
	if (!bits_of_value(writer, is_masked ? node->a : node, bits))
		return false;
	*mask = low_bits(bits->width);
	bits->is_signed &= !is_masked;
	return !is_masked || fit_constant(node->b, *bits, mask);
}

static const char *write_comparison(const struct writer *writer, const struct condition_node *node)
{
	struct bits bits;
	uint64_t mask, number;
	bool is_swapped = !masked_bits(writer, node->a, &bits, &mask);
	if ((is_swapped && !masked_bits(writer, node->b, &bits, &mask)) ||
	    !fit_constant(is_swapped ? node->a : node->b, bits, &number) || number & ~mask)
		return NULL;
	if (node->kind == NODE_EQUAL)
		return equals(writer, bits, mask, number);
	/* x <= c and c < x turn on c + 1. */
	bool needs_next = (node->kind == NODE_LESS_EQUAL) != is_swapped;
	if (mask != low_bits(bits.width) || (needs_next && number == mask >> bits.is_signed))
		return NULL;
	return negate(writer, at_least(writer, bits, (number + needs_next) & mask), !is_swapped);
}

/* NOLINTBEGIN(misc-no-recursion): the grammar bounds a condition, and its weight a term. */

static const char *write_condition(const struct writer *writer, const struct condition_node *node,
				   bool is_negated)
{
	if (node->kind == NODE_NOT)
		return write_condition(writer, node->a, !is_negated);
	if (node->kind == NODE_AND || node->kind == NODE_OR) {
		const char *a = write_condition(writer, node->a, is_negated);
		const char *b = write_condition(writer, node->b, is_negated);
		return (node->kind == NODE_AND) != is_negated ? both(writer, a, b)
							      : join(writer, a, "||", b);
	}
	if (node->kind >= NODE_EQUAL)
		return negate(writer, write_comparison(writer, node), is_negated);
	struct bits bits;
	uint64_t mask;
	return masked_bits(writer, node, &bits, &mask)
		       ? negate(writer, has_any(writer, bits, mask), is_negated)
		       : NULL;
}

static bool has_constant(const struct dwfind_term *term, enum dwfind_term_kind kind)
{
	return term->kind == kind && term->operands[1]->kind == DWFIND_TERM_CONSTANT;
}

/* The forms that branch_condition() makes. */
static const char *write_branch(const struct writer *writer, const struct dwfind_term *term)
{
	const struct dwfind_term *a = term->operands[0], *b = term->operands[1];
	if (term->kind == DWFIND_TERM_OR)
		return join(writer, write_branch(writer, a), "||", write_branch(writer, b));
	if (has_constant(term, DWFIND_TERM_XOR) && b->number == 1)
		return negate(writer, write_branch(writer, a), true);
	if (!has_constant(term, DWFIND_TERM_EQUAL))
		return NULL;
	bool is_masked = has_constant(a, DWFIND_TERM_AND);
	uint64_t mask = is_masked ? a->operands[1]->number : UINT64_MAX;
	struct bits bits = {fields_name_of(writer->site->fields, is_masked ? a->operands[0] : a), 0,
			    NUMBER_BITS, .is_whole = true};
	return bits.field && !(b->number & ~mask) ? equals(writer, bits, mask, b->number) : NULL;
}

/* NOLINTEND(misc-no-recursion) */

/* An exit is needed whatever the condition says, since it ends a call. */
const char *site_filter(const struct traced_site *site, struct arena *arena)
{
	const struct writer writer = {site, arena};
	const struct condition_node *condition = site->probe->condition;
	return both(&writer, site->branch ? write_branch(&writer, site->branch) : NULL,
		    condition && site->role == ROLE_HIT ? write_condition(&writer, condition, false)
							: NULL);
}
