#include "backends/trace/fetch_places.h"

#include "backends/tracefs/fetch.h"

static bool is_absolute(const struct dwfind_term *base)
{
	return base->kind == DWFIND_TERM_SYMBOL || base->kind == DWFIND_TERM_CONSTANT;
}

struct fetch_place fetch_place_at(const struct dwfind_term *address, int64_t offset, bool is_user)
{
	uint64_t own;
	const struct dwfind_term *base = term_split_sum(address, &own);
	own += is_absolute(base) ? base->number : 0;
	return (struct fetch_place){base, (int64_t)(own + (uint64_t)offset), is_user};
}

bool places_share_base(struct fetch_place a, struct fetch_place b)
{
	if (is_absolute(a.base))
		return a.base->kind == b.base->kind &&
		       compare_strings(a.base->name, b.base->name) == 0;
	return a.is_user == b.is_user && terms_equal(a.base, b.base);
}

uint64_t place_distance(struct fetch_place from, struct fetch_place to)
{
	return (uint64_t)to.offset - (uint64_t)from.offset;
}

const struct dwfind_term *load_at_place(const struct term_maker *maker, struct fetch_place place)
{
	uint64_t offset =
		(uint64_t)place.offset - (is_absolute(place.base) ? place.base->number : 0);
	return term_load(maker, term_add(maker, place.base, offset), 8, place.is_user);
}

bool term_is_in_register(const struct dwfind_term *term)
{
	return term->kind >= DWFIND_TERM_REGISTER && term->kind <= DWFIND_TERM_RESULT;
}

/* NOLINTBEGIN(misc-no-recursion): a term has a bounded depth. */

/* The kernel keeps an offset in an int. */
static bool place_is_traceable(const struct arch *arch, struct fetch_place place)
{
	const struct dwfind_term *base = place.base;
	if (base->kind == DWFIND_TERM_SELECT)
		return term_is_traceable(arch, base->operands[0]) &&
		       place_is_traceable(arch,
					  fetch_place_at(base->operands[1], place.offset, false)) &&
		       place_is_traceable(arch,
					  fetch_place_at(base->operands[2], place.offset, false));
	return base->kind == DWFIND_TERM_CONSTANT ||
	       (place.offset > INT32_MIN && place.offset < INT32_MAX - MAX_COPY &&
		(base->kind == DWFIND_TERM_SYMBOL || term_is_in_register(base) ||
		 (base->kind == DWFIND_TERM_LOAD && base->bits == word_bits(arch) &&
		  term_is_traceable(arch, base) && tracefs_is_chain(arch, base))));
}

bool term_is_traceable(const struct arch *arch, const struct dwfind_term *reached)
{
	if (reached->kind == DWFIND_TERM_LOAD)
		return place_is_traceable(arch, fetch_place_at(reached->operands[0], 0, false));
	for (size_t i = 0; i < COUNT_OF(reached->operands) && reached->operands[i]; i++)
		if (!term_is_traceable(arch, reached->operands[i]))
			return false;
	return reached->kind != DWFIND_TERM_SYMBOL && !term_loss(reached);
}

/* NOLINTEND(misc-no-recursion) */
