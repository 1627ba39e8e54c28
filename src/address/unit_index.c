#include "address/unit_index.h"

#include "base/parallel.h"

static int compare_ranges(const void *left, const void *right)
{
	const struct indexed_range *a = left, *b = right;
	return a->low != b->low ? ORDER(a->low, b->low) : ORDER(a->die, b->die);
}

/* Steps from a range to the nearest one, itself or earlier, that reaches past `address`. */
static uint32_t first_reaching(const struct unit_index *index, uint32_t at, uint64_t address)
{
	while (at != NO_INDEX && index->ranges.items[at].high <= address)
		at = index->ranges.items[at].below;
	return at;
}

static struct dwfind_error *index_ranges(struct unit_index *index)
{
	const struct function_tree *tree = index->tree;
	index->ranges.count = 0;
	TRY(VECTOR_RESERVE(&index->ranges, tree->ranges.count));
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->range_count == 0 || die->is_discarded)
			continue;
		uint32_t number = (uint32_t)(die - tree->functions.items);
		struct range_span ranges = function_ranges(tree, die);
		VECTOR_FOREACH(range, &ranges) {
			struct indexed_range indexed = {range->low, range->high, number, NO_INDEX};
			if (range->low < range->high)
				TRY(VECTOR_PUSH(&index->ranges, indexed));
		}
	}
	VECTOR_SORT(&index->ranges, compare_ranges);
	for (uint32_t i = 1; i < index->ranges.count; i++) {
		struct indexed_range *range = &index->ranges.items[i];
		range->below = first_reaching(index, i - 1, range->low);
	}
	return VECTOR_SETTLE(&index->ranges, debuginfo_arena(tree->unit->info));
}

static struct dwfind_error *keep_problem(struct unit_index *index, struct dwfind_error *error)
{
	if (!error || error_is_no_memory(error))
		return error;
	if (index->problem)
		dwfind_error_free(error);
	else
		index->problem = error;
	return NULL;
}

struct dwfind_error *unit_index_build(struct unit_index *index, const struct unit *unit)
{
	HOLD_LOCK(&index->lock);
	if (index->is_built)
		return NULL;
	index->unit = unit;

	const struct function_tree *tree;
	struct dwfind_error *error = unit_functions(unit, &tree);
	index->tree = error ? NULL : tree;
	TRY(keep_problem(index, error));

	const struct line_table *lines;
	error = unit_lines(unit, &lines);
	index->lines = error ? NULL : lines;
	TRY(keep_problem(index, error));

	if (index->tree)
		TRY(index_ranges(index));
	index->is_built = true;
	return NULL;
}

static void add_claim(struct claims *claims, struct claim new)
{
	VECTOR_FOREACH(claim, claims) {
		if (claim->function != new.function)
			continue;
		/* Children follow their parents in a tree. */
		if (new.innermost > claim->innermost)
			claim->innermost = new.innermost;
		return;
	}
	if (claims->count < MAX_CLAIMS)
		claims->items[claims->count++] = new;
}

void unit_index_claim(struct unit_index *index, uint64_t address, struct claims *claims)
{
	const struct indexed_range *ranges = index->ranges.items;
	size_t after = PARTITION_POINT(i, index->ranges.count, ranges[i].low <= address);
	uint32_t at = first_reaching(index, after ? (uint32_t)after - 1 : NO_INDEX, address);
	for (; at != NO_INDEX; at = first_reaching(index, ranges[at].below, address)) {
		const struct function_die *die = &index->tree->functions.items[ranges[at].die];
		add_claim(claims, (struct claim){index, function_outermost(index->tree, die), die});
	}
}

struct dwfind_error *unit_index_name(struct unit_index *index, const struct function_die *die,
				     const char **name)
{
	/* All the inlined copies of a function share the name of their origin. */
	bool inherits = die->is_inlined && die->link && !die->name && !die->linkage_name;
	die_id key = inherits ? die->link : die->id;
	HOLD_LOCK(&index->lock);
	*name = map_get(&index->names, key);
	if (*name)
		return NULL;
	TRY(function_display_name(index->tree, die, &index->arena, name));
	return *name ? map_put(&index->names, key, (void *)*name) : NULL;
}

static struct dwfind_error *list_codeless(struct unit_index *index)
{
	VECTOR_FOREACH(die, &index->tree->functions) {
		if (die->is_inlined || die->is_declaration || die->range_count > 0)
			continue;
		struct identity identity;
		TRY(function_identify(index->tree, die, &identity));
		const char *symbol = symbol_name_of(&identity);
		if (symbol)
			TRY(map_put_string(&index->codeless, symbol, (void *)die));
	}
	index->has_codeless = true;
	return NULL;
}

struct dwfind_error *unit_index_codeless(struct unit_index *index, const char *symbol,
					 const struct function_die **die)
{
	HOLD_LOCK(&index->lock);
	if (!index->has_codeless)
		TRY(list_codeless(index));
	*die = map_get_string(&index->codeless, symbol);
	return NULL;
}

void unit_index_release(struct unit_index *index)
{
	error_release(&index->problem);
	vector_release(&index->ranges);
	map_release(&index->names);
	map_release(&index->codeless);
	arena_release(&index->arena);
}
