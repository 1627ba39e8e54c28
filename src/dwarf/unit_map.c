#include "dwarf/unit_map.h"

#include "base/parallel.h"
#include "base/range_index.h"
#include "dwarf/lines.h"
#include "dwarf/losses.h"
#include "dwarf/unit_facts.h"

#include <dwarf.h>

struct unit_map {
	const struct unit *units;
	range_index claims;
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
		TRY(range_index_add(&map->claims, *range, unit->index));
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

static struct dwfind_error *fill_map(struct image *image, struct unit_map *map)
{
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	struct unit_span units = debuginfo_units(info);
	TRY(parallel_for(image_context(image)->jobs, units.count, read_facts, info));
	AUTO_LOSSES struct unit_losses losses = {0};
	map->units = units.items;
	/* Backwards, so that of units with the same claim a search meets the earliest first. */
	for (size_t i = units.count; i-- > 0;) {
		const struct unit *unit = &units.items[i];
		if (unit->type != DW_UT_type)
			TRY(unit_losses_add(&losses, unit, add_unit(map, unit)));
	}
	unit_losses_warn(&losses, info);
	return range_index_finish(&map->claims);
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
	size_t count = 0;
	FOREACH_RANGE_HOLDING(claim, &map->claims, address) {
		if (count == capacity)
			break;
		const struct unit *unit = &map->units[claim->item];
		size_t place = PARTITION_POINT(i, count, units[i]->index < unit->index);
		if (place < count && units[place] == unit)
			continue;
		for (size_t i = count++; i > place; i--)
			units[i] = units[i - 1];
		units[place] = unit;
	}
	return count;
}
