#include "address/unit_index.h"

#include "base/parallel.h"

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
		TRY(unit_function_index(unit, &index->by_address));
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
	if (!index->by_address)
		return;
	FOREACH_RANGE_HOLDING(range, index->by_address, address) {
		const struct function_die *die = &index->tree->functions.items[range->die];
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
	map_release(&index->names);
	map_release(&index->codeless);
	arena_release(&index->arena);
}
