#include "dwarf/unit_map.h"

#include "base/parallel.h"
#include "dwarf/lines.h"
#include "dwarf/losses.h"
#include "dwarf/unit_facts.h"

#include <dwarf.h>

struct claim {
	struct range range;
	uint64_t reach; /* The highest end of this claim and all before it. */
	const struct unit *unit;
};

struct unit_map {
	VECTOR(struct claim) claims; /* By start. */
};

static struct dwfind_error *read_facts(void *data, size_t index)
{
	const struct unit_facts *facts;
	/* A failure is remembered, and reported in the units' order. */
	dwfind_error_free(unit_facts(&debuginfo_units(data).items[index], &facts));
	return NULL;
}

static struct dwfind_error *add_claims(struct unit_map *map, const struct unit *unit,
				       struct range_span ranges)
{
	VECTOR_FOREACH(range, &ranges)
		if (range->low < range->high)
			TRY(VECTOR_PUSH(&map->claims, (struct claim){*range, 0, unit}));
	return NULL;
}

static struct dwfind_error *add_unit(struct unit_map *map, const struct unit *unit)
{
	const struct unit_facts *facts;
	TRY(unit_facts(unit, &facts));
	if (facts->states_addresses || facts->is_partial || !facts->has_lines)
		return add_claims(map, unit, facts->ranges);
	/* Before DWARF 3, a unit with code in several sections could not say where it is. */
	struct line_table lines;
	TRY(line_table_read(unit, &lines));
	struct dwfind_error *error = NULL;
	for (size_t i = 0; !error && i < lines.sequences.count; i++) {
		struct range range = {lines.sequences.items[i].low, lines.sequences.items[i].high};
		error = add_claims(map, unit, (struct range_span){&range, 1});
	}
	line_table_release(&lines);
	return error;
}

static int by_start(const void *left, const void *right)
{
	const struct claim *a = left;
	const struct claim *b = right;
	return a->range.low != b->range.low ? ORDER(a->range.low, b->range.low)
					    : ORDER(b->unit->index, a->unit->index);
}

static struct dwfind_error *fill_map(struct image *image, struct unit_map *map)
{
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	struct unit_span units = debuginfo_units(info);
	TRY(parallel_for(image_context(image)->jobs, units.count, read_facts, info));
	AUTO_LOSSES struct unit_losses losses = {0};
	VECTOR_FOREACH(unit, &units)
		if (unit->type != DW_UT_type)
			TRY(unit_losses_add(&losses, unit, add_unit(map, unit)));
	unit_losses_warn(&losses, info);
	VECTOR_SORT(&map->claims, by_start);
	uint64_t reach = 0;
	VECTOR_FOREACH(claim, &map->claims) {
		if (claim->range.high > reach)
			reach = claim->range.high;
		claim->reach = reach;
	}
	return NULL;
}

static void destroy_map(void *value)
{
	struct unit_map *map = value;
	vector_release(&map->claims);
	free(map);
}

static struct dwfind_error *create_map(struct image *image, void **value)
{
	TRY_ALLOC(*value = calloc(1, sizeof(struct unit_map)));
	struct dwfind_error *error = fill_map(image, *value);
	if (error)
		destroy_map(*value);
	return error;
}

struct dwfind_error *image_unit_map(struct image *image, const struct unit_map **map)
{
	static const struct image_extra kind = {create_map, destroy_map};
	void *value;
	TRY(image_extra(image, &kind, &value));
	*map = value;
	return NULL;
}

size_t unit_map_find(const struct unit_map *map, uint64_t address, const struct unit **units,
		     size_t capacity)
{
	const struct claim *claims = map->claims.items;
	size_t count = 0;
	size_t after = PARTITION_POINT(i, map->claims.count, claims[i].range.low <= address);
	for (; after > 0 && claims[after - 1].reach > address && count < capacity; after--) {
		const struct unit *unit = claims[after - 1].unit;
		size_t place = PARTITION_POINT(i, count, units[i]->index < unit->index);
		if (claims[after - 1].range.high <= address ||
		    (place < count && units[place] == unit))
			continue;
		for (size_t i = count++; i > place; i--)
			units[i] = units[i - 1];
		units[place] = unit;
	}
	return count;
}
