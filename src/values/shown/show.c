/* From a view and what was read, to a shown value. */
#include "values/shown/errno_names.h"
#include "values/shown/view.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum {
	WIDE_EXPONENT_BITS = 15, /* The x87's and binary128's. */
	WIDE_EXPONENT_BIAS = 16383,
};

struct showing {
	const struct view_source *source;
	struct arena *arena;
	bool lacks_memory;
};

static bool evaluate(const struct showing *showing, const struct dwfind_term *term,
		     uint64_t *number)
{
	const struct view_source *source = showing->source;
	return !term_is_missing(term) &&
	       dwfind_term_evaluate(term, source->number, source->data, number);
}

static void show_number(struct showing *showing, const struct view *view, uint64_t number,
			struct dwfind_shown *shown)
{
	const struct view_source *source = showing->source;
	shown->kind = view->shown;
	shown->number = number;
	if (view->shown == DWFIND_SHOWN_BOOLEAN && number > 1)
		shown->kind = DWFIND_SHOWN_UNSIGNED;
	if (view->is_code && number)
		shown->text = source->symbol(source->data, number, showing->arena);
	for (const struct dwfind_enumerator *each = view->enumerators; each; each = each->next) {
		if (each->number == number) {
			shown->kind = DWFIND_SHOWN_NAME;
			shown->text = each->name;
			break;
		}
	}
}

static void show_wide(struct showing *showing, const struct view *view, uint64_t low, uint64_t high,
		      struct dwfind_shown *shown)
{
	bool is_negative = view->shown == DWFIND_SHOWN_SIGNED && (int64_t)high < 0;
	shown->number = low;
	if (is_negative ? high == UINT64_MAX && (int64_t)low < 0 : high == 0) {
		shown->kind = is_negative ? DWFIND_SHOWN_SIGNED : DWFIND_SHOWN_UNSIGNED;
		return;
	}
	if (is_negative) {
		high = ~high + (low == 0);
		low = -low;
	}
	shown->kind = DWFIND_SHOWN_WIDE;
	shown->text = arena_printf(showing->arena, "%s0x%" PRIx64 "%016" PRIx64,
				   is_negative ? "-" : "", high, low);
	showing->lacks_memory |= !shown->text;
}

/* Rounds to a double. False where that would be 0 or infinite, and the number is not. */
static bool narrow_float(unsigned high_bits, uint64_t low, uint64_t high, double *real)
{
	unsigned fraction_bits = high_bits - WIDE_EXPONENT_BITS - 1;
	int exponent = (int)(high >> fraction_bits & low_bits(WIDE_EXPONENT_BITS));
	uint64_t top = UINT64_C(1) << (NUMBER_BITS - 1);
	/* The x87 spells out the leading 1, and has all its digits in the low half. */
	uint64_t digits = fraction_bits
				  ? (exponent ? top : 0) | (high << WIDE_EXPONENT_BITS & ~top) |
					    low >> (fraction_bits + 1)
				  : low;
	bool is_finite = (uint64_t)exponent != low_bits(WIDE_EXPONENT_BITS);
	if (is_finite)
		*real = ldexp((double)digits, exponent - WIDE_EXPONENT_BIAS - (NUMBER_BITS - 1));
	else
		*real = digits & ~top ? (double)NAN : (double)INFINITY;
	if (high >> (high_bits - 1) & 1)
		*real = -*real;
	return !is_finite || digits == 0 || isnormal(*real);
}

static void show_float(const struct view *view, uint64_t low, uint64_t high,
		       struct dwfind_shown *shown)
{
	uint32_t word = (uint32_t)low;
	float single;
	memcpy(&single, &word, sizeof(single));
	if (view->size == sizeof(single))
		shown->real = (double)single;
	else if (view->size == sizeof(double))
		memcpy(&shown->real, &low, sizeof(double));
	else if (!narrow_float(8 * (unsigned)view->size - NUMBER_BITS, low, high, &shown->real))
		return;
	shown->kind = DWFIND_SHOWN_FLOAT;
	shown->length = (size_t)view->size;
}

static struct bytes read_text(const struct showing *showing, const struct view *view)
{
	const struct dwfind_term *place = view->term;
	if (place->kind == DWFIND_TERM_BYTES)
		return (struct bytes){place->bytes, (size_t)MIN(place->bits / 8, view->size)};
	return term_is_missing(place) ? (struct bytes){0}
				      : showing->source->text(showing->source->data, view);
}

static void show_text(struct showing *showing, const struct view *view, struct dwfind_shown *shown)
{
	uint64_t length = 0, address = 0;
	if (view->length && !evaluate(showing, view->length, &length))
		return;
	bool has_address = view->term->kind == DWFIND_TERM_LOAD &&
			   evaluate(showing, view->term->operands[0], &address);
	struct bytes bytes = view->length && length == 0 ? (struct bytes){(const uint8_t *)"", 0}
							 : read_text(showing, view);
	if (!bytes.data) {
		if (!has_address)
			return;
		if (showing->source->has_bad_pointers && view->shown == DWFIND_SHOWN_POINTER)
			show_number(showing, view, address, shown);
		else if (address == 0)
			shown->text = "NULL";
		return;
	}
	if (view->length) {
		shown->is_cut = length > bytes.size;
	} else {
		length = strnlen((const char *)bytes.data, bytes.size);
		shown->is_cut = length == bytes.size && (view->is_cut || bytes.size < view->size);
	}
	shown->kind = DWFIND_SHOWN_TEXT;
	shown->number = view->shown == DWFIND_SHOWN_POINTER ? address : 0;
	shown->length = (size_t)MIN(length, bytes.size);
	char *copy = ARENA_NEW(showing->arena, char, shown->length + 1);
	shown->text = copy ? memcpy(copy, bytes.data, shown->length) : NULL;
	showing->lacks_memory |= !copy;
}

static const struct view *chosen_part(const struct view *choice, uint64_t selector)
{
	const struct view *fallback = NULL;
	for (const struct view *part = choice->parts; part; part = part->next) {
		if (part->is_default)
			fallback = part;
		else if (part->selector == selector)
			return part;
	}
	return fallback;
}

/* NOLINTBEGIN(misc-no-recursion): a view has a bounded depth. */

static void show(struct showing *showing, const struct view *view, struct dwfind_shown *shown);

/* Shows the first `limit` parts, and gives the number of those that are not missing. */
static uint64_t show_parts(struct showing *showing, const struct view *view, uint64_t limit,
			   struct dwfind_shown *shown)
{
	const struct dwfind_shown **link = &shown->parts;
	uint64_t known = 0;
	for (const struct view *each = view->parts; each && limit; each = each->next, limit--) {
		struct dwfind_shown *part = ARENA_NEW(showing->arena, struct dwfind_shown, 1);
		showing->lacks_memory |= !part;
		if (!part)
			break;
		part->name = each->name;
		show(showing, each, part);
		known += part->kind != DWFIND_SHOWN_MISSING;
		*link = part;
		link = &part->next;
	}
	shown->is_cut = view->is_cut || (view->kind == VIEW_LIST && limit > 0);
	return known;
}

/* An object of which nothing is known is missing itself, as is the target of a pointer. */
static void show_holder(struct showing *showing, const struct view *view,
			struct dwfind_shown *shown)
{
	if (show_parts(showing, view, UINT64_MAX, shown) == 0 && view->parts)
		shown->parts = NULL;
	else if (view->kind == VIEW_OBJECT)
		shown->kind = DWFIND_SHOWN_OBJECT;
}

static void show_list(struct showing *showing, const struct view *view, struct dwfind_shown *shown)
{
	uint64_t length;
	if (!evaluate(showing, view->length, &length))
		return;
	if (show_parts(showing, view, length, shown) == 0 && shown->parts &&
	    view->length->kind == DWFIND_TERM_CONSTANT) {
		shown->parts = NULL;
		return;
	}
	shown->kind = DWFIND_SHOWN_LIST;
	shown->number = length;
}

static void show(struct showing *showing, const struct view *view, struct dwfind_shown *shown)
{
	uint64_t number = 0, high = 0;
	if (!view ||
	    (view->kind != VIEW_TEXT && view->term && !evaluate(showing, view->term, &number)) ||
	    (view->high && !evaluate(showing, view->high, &high)))
		return;
	switch (view->kind) {
	case VIEW_NUMBER:
		show_number(showing, view, number, shown);
		if (view->parts && number)
			show_holder(showing, view, shown);
		break;
	case VIEW_WIDE:
		show_wide(showing, view, number, high, shown);
		break;
	case VIEW_FLOAT:
		show_float(view, number, high, shown);
		break;
	case VIEW_NAME:
	case VIEW_VARIANT:
		shown->kind = view->kind == VIEW_VARIANT || showing->source->is_for_test
				      ? DWFIND_SHOWN_VARIANT
				      : DWFIND_SHOWN_NAME;
		shown->text = view->text;
		show_parts(showing, view, UINT64_MAX, shown);
		break;
	case VIEW_TEXT:
		show_text(showing, view, shown);
		break;
	case VIEW_LIST:
		show_list(showing, view, shown);
		break;
	case VIEW_OBJECT:
		show_holder(showing, view, shown);
		break;
	case VIEW_CHOICE:
		if (view->is_optional && number == 1 && showing->source->is_for_test) {
			shown->kind = DWFIND_SHOWN_VARIANT;
			show_parts(showing, view, 1, shown);
		} else {
			show(showing, chosen_part(view, number), shown);
		}
		break;
	case VIEW_RESULT:
		if (-number - 1 >= MAX_ERRNO) {
			show(showing, view->parts, shown);
			break;
		}
		shown->kind = DWFIND_SHOWN_SIGNED;
		shown->number = number;
		shown->text = errno_name((int)-number);
		break;
	}
}

/* NOLINTEND(misc-no-recursion) */

struct dwfind_shown *view_show(const struct view *view, const struct view_source *source,
			       struct arena *arena)
{
	struct showing showing = {source, arena, false};
	struct dwfind_shown *shown = ARENA_NEW(arena, struct dwfind_shown, 1);
	if (shown)
		show(&showing, view, shown);
	return showing.lacks_memory ? NULL : shown;
}
