/* Numbers compare by their true values, whatever their types. */
#include "backends/trace/condition.h"

#include <string.h>
#include <sys/param.h>

static const struct dwfind_shown missing = {.kind = DWFIND_SHOWN_MISSING};

static bool is_integer(const struct dwfind_shown *value)
{
	return value->kind >= DWFIND_SHOWN_SIGNED && value->kind <= DWFIND_SHOWN_NAME &&
	       value->kind != DWFIND_SHOWN_FLOAT;
}

static bool is_below_zero(const struct dwfind_shown *value)
{
	return (int64_t)value->number < 0 &&
	       (value->kind == DWFIND_SHOWN_SIGNED || value->kind == DWFIND_SHOWN_CHARACTER ||
		value->kind == DWFIND_SHOWN_NAME);
}

static double real_of(const struct dwfind_shown *value)
{
	if (value->kind == DWFIND_SHOWN_FLOAT)
		return value->real;
	return is_below_zero(value) ? (double)(int64_t)value->number : (double)value->number;
}

static enum truth truth_from(bool holds)
{
	return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

static enum truth truth_of_order(enum condition_kind kind, int order)
{
	return truth_from(kind == NODE_EQUAL ? order == 0 : order < (kind == NODE_LESS_EQUAL));
}

/* A name is the text of an enumerator, a variant, an errno or a symbol. */
static enum truth compare_texts(enum condition_kind kind, const struct dwfind_shown *a,
				const struct dwfind_shown *b)
{
	size_t a_length = a->kind == DWFIND_SHOWN_TEXT ? a->length : strlen(a->text);
	size_t b_length = b->kind == DWFIND_SHOWN_TEXT ? b->length : strlen(b->text);
	int order = memcmp(a->text, b->text, MIN(a_length, b_length));
	if (order == 0 &&
	    ((a->is_cut && a_length <= b_length) || (b->is_cut && b_length <= a_length)))
		return TRUTH_UNKNOWN;
	return truth_of_order(kind, order ?: ORDER(a_length, b_length));
}

static enum truth unequal(enum condition_kind kind)
{
	return kind == NODE_EQUAL ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

static bool is_number(const struct dwfind_shown *value)
{
	return is_integer(value) || value->kind == DWFIND_SHOWN_FLOAT;
}

static bool is_single(const struct dwfind_shown *value)
{
	return value->kind == DWFIND_SHOWN_FLOAT && value->length == sizeof(float);
}

/* A float that is shown as 0.1 equals the constant 0.1, which has no length. */
static double real_beside(const struct dwfind_shown *value, const struct dwfind_shown *other)
{
	return is_single(other) && !value->length ? (double)(float)real_of(value) : real_of(value);
}

static enum truth compare_numbers(enum condition_kind kind, const struct dwfind_shown *a,
				  const struct dwfind_shown *b)
{
	if (is_integer(a) && is_integer(b))
		return truth_of_order(kind, ORDER(is_below_zero(b), is_below_zero(a))
						    ?: ORDER(a->number, b->number));
	double x = real_beside(a, b), y = real_beside(b, a);
	return truth_from((kind != NODE_EQUAL && x < y) || (kind != NODE_LESS && x == y));
}

/* Two with fields are not looked into. */
static enum truth compare_variants(enum condition_kind kind, const struct dwfind_shown *a,
				   const struct dwfind_shown *b)
{
	if (compare_strings(a->text, b->text) != 0)
		return unequal(kind);
	return kind == NODE_EQUAL && !(a->parts && b->parts) ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

/* A pointer stands beside a text where its own cannot be read, or where it has no symbol. */
static enum truth compare_with_text(enum condition_kind kind, const struct dwfind_shown *a,
				    const struct dwfind_shown *b)
{
	const struct dwfind_shown *text = a->kind == DWFIND_SHOWN_TEXT ? a : b;
	const struct dwfind_shown *other = text == a ? b : a;
	if (other->text && other->kind != DWFIND_SHOWN_WIDE)
		return compare_texts(kind, a, b);
	if (!is_integer(other))
		return TRUTH_UNKNOWN;
	if (text->number)
		return truth_of_order(kind, ORDER(a->number, b->number));
	return other->kind == DWFIND_SHOWN_POINTER && other->number ? TRUTH_UNKNOWN : unequal(kind);
}

static bool is_variant(const struct dwfind_shown *value, bool has_name)
{
	return value->kind == DWFIND_SHOWN_VARIANT && (value->text != NULL) == has_name;
}

static enum truth compare(enum condition_kind kind, const struct dwfind_shown *a,
			  const struct dwfind_shown *b)
{
	/* As in C++, an optional compares as its value, but not with nullopt. */
	while (is_variant(a, false) && !is_variant(b, true))
		a = a->parts;
	while (is_variant(b, false) && !is_variant(a, true))
		b = b->parts;
	if (a->kind == DWFIND_SHOWN_MISSING || b->kind == DWFIND_SHOWN_MISSING)
		return TRUTH_UNKNOWN;
	if (is_number(a) && is_number(b))
		return compare_numbers(kind, a, b);
	if (a->kind == DWFIND_SHOWN_TEXT || b->kind == DWFIND_SHOWN_TEXT)
		return compare_with_text(kind, a, b);
	if (a->kind == DWFIND_SHOWN_VARIANT && b->kind == DWFIND_SHOWN_VARIANT)
		return compare_variants(kind, a, b);
	return (is_variant(a, true) && !a->parts) || (is_variant(b, true) && !b->parts)
		       ? unequal(kind)
		       : TRUTH_UNKNOWN;
}

static enum truth truth_of(const struct dwfind_shown *value)
{
	if (is_number(value))
		return truth_from(real_of(value) != 0);
	if (value->kind != DWFIND_SHOWN_VARIANT)
		return value->kind == DWFIND_SHOWN_MISSING ? TRUTH_UNKNOWN : TRUTH_TRUE;
	if (!value->text || strcmp(value->text, "Some") == 0)
		return TRUTH_TRUE;
	return strcmp(value->text, "None") == 0 || strcmp(value->text, "nullopt") == 0
		       ? TRUTH_FALSE
		       : TRUTH_UNKNOWN;
}

static struct dwfind_shown negated(struct dwfind_shown value)
{
	if (value.kind == DWFIND_SHOWN_FLOAT)
		return (struct dwfind_shown){.kind = DWFIND_SHOWN_FLOAT, .real = -value.real};
	if (!is_integer(&value))
		return missing;
	return (struct dwfind_shown){.kind = DWFIND_SHOWN_SIGNED, .number = -value.number};
}

/* NOLINTBEGIN(misc-no-recursion): the grammar bounds it. */

static struct dwfind_shown value_of(const struct condition_node *node,
				    const struct dwfind_shown *const *values)
{
	if (node->kind == NODE_CONSTANT)
		return node->constant;
	if (node->kind == NODE_VALUE)
		return *(values[node->request] ?: &missing);
	if (node->kind == NODE_NEGATE)
		return negated(value_of(node->a, values));
	if (node->kind == NODE_MASK) {
		struct dwfind_shown a = value_of(node->a, values), b = value_of(node->b, values);
		if (!is_integer(&a) || !is_integer(&b))
			return missing;
		return (struct dwfind_shown){.kind = is_below_zero(&a) && is_below_zero(&b)
							     ? DWFIND_SHOWN_SIGNED
							     : DWFIND_SHOWN_UNSIGNED,
					     .number = a.number & b.number};
	}
	enum truth truth = condition_test(node, values);
	return truth == TRUTH_UNKNOWN ? missing
				      : (struct dwfind_shown){.kind = DWFIND_SHOWN_BOOLEAN,
							      .number = truth == TRUTH_TRUE};
}

enum truth condition_test(const struct condition_node *condition,
			  const struct dwfind_shown *const *values)
{
	if (condition->kind == NODE_NOT)
		return TRUTH_TRUE - condition_test(condition->a, values);
	if (condition->kind == NODE_AND || condition->kind == NODE_OR) {
		enum truth a = condition_test(condition->a, values);
		enum truth b = condition_test(condition->b, values);
		return condition->kind == NODE_AND ? MIN(a, b) : MAX(a, b);
	}
	if (condition->kind >= NODE_EQUAL) {
		struct dwfind_shown a = value_of(condition->a, values);
		struct dwfind_shown b = value_of(condition->b, values);
		return compare(condition->kind, &a, &b);
	}
	struct dwfind_shown value = value_of(condition, values);
	return truth_of(&value);
}

/* NOLINTEND(misc-no-recursion) */

bool condition_is_integer(const struct condition_node *node, uint64_t *number, bool *is_negative)
{
	if ((node->kind == NODE_NEGATE ? node->a : node)->kind != NODE_CONSTANT)
		return false;
	struct dwfind_shown value = node->a ? negated(node->a->constant) : node->constant;
	*number = value.number;
	*is_negative = is_below_zero(&value);
	return is_integer(&value);
}
