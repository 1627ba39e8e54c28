#include "dwarf/function_tree.h"

#include "dwarf/ranges.h"
#include "dwarf/state.h"

void function_tree_release(struct function_tree *tree)
{
	vector_release(&tree->functions);
	vector_release(&tree->scopes);
	vector_release(&tree->ranges);
}

static struct dwfind_error *read_part(const struct unit *unit, void *zeroed)
{
	struct function_tree *tree = zeroed;
	TRY(function_tree_read(unit, tree));
	TRY(VECTOR_SETTLE(&tree->functions, debuginfo_arena(unit->info)));
	return VECTOR_SETTLE(&tree->ranges, debuginfo_arena(unit->info));
}

static void release_part(void *value)
{
	function_tree_release(value);
}

struct dwfind_error *unit_functions(const struct unit *unit, const struct function_tree **tree)
{
	static const struct unit_part_reader reader = {UNIT_FUNCTIONS, sizeof(struct function_tree),
						       read_part, release_part};
	void *value;
	TRY(unit_part(unit, &reader, &value));
	*tree = value;
	return NULL;
}

struct dwfind_error *function_tree_damage(const struct function_tree *tree)
{
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->has_broken_ranges)
			return unit_damaged(tree->unit, "a range list cannot be decoded");
		if (die->has_broken_link)
			return unit_damaged(tree->unit, "an origin or specification leads nowhere");
	}
	return NULL;
}

const struct function_die *function_tree_find(const struct function_tree *tree, die_id id)
{
	const struct function_die *dies = tree->functions.items;
	size_t index = PARTITION_POINT(i, tree->functions.count, dies[i].id < id);
	return index < tree->functions.count && dies[index].id == id ? &dies[index] : NULL;
}

struct range_span function_ranges(const struct function_tree *tree, const struct function_die *die)
{
	if (die->range_count == 0)
		return (struct range_span){0};
	return (struct range_span){tree->ranges.items + die->first_range, die->range_count};
}

bool function_holds(const struct function_tree *tree, const struct function_die *die,
		    uint64_t address)
{
	return ranges_hold(function_ranges(tree, die), address);
}

const struct function_die *function_parent(const struct function_tree *tree,
					   const struct function_die *die)
{
	return die->parent == NO_INDEX ? NULL : &tree->functions.items[die->parent];
}

const struct function_die *function_outermost(const struct function_tree *tree,
					      const struct function_die *die)
{
	while (die->is_inlined && die->parent != NO_INDEX)
		die = function_parent(tree, die);
	return die;
}

const struct function_die *function_tree_innermost(const struct function_tree *tree,
						   uint64_t address)
{
	const struct function_die *innermost = NULL;
	size_t end = tree->functions.count;
	for (size_t i = 0; i < end; i++) {
		const struct function_die *die = &tree->functions.items[i];
		if (function_holds(tree, die, address)) {
			innermost = die;
			end = die->end;
		}
	}
	return innermost;
}
