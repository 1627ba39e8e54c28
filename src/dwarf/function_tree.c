#include "dwarf/function_tree.h"

#include "base/limits.h"
#include "dwarf/go/go_units.h"
#include "dwarf/ranges.h"
#include "dwarf/state.h"
#include "dwarf/unit_view.h"

#include <dwarf.h>

enum {
	PREFETCH_DISTANCE = 2048,
	PREFETCH_SIZE = 1024,
	CACHE_LINE = 64,
	BIG_UNIT_SIZE = 512 << 10,
	BYTES_PER_FUNCTION = 64, /* Few C++ units are denser. */
	BLOCK_SIZE = 256,	 /* A few function DIEs. */
	LANGUAGE_C17 = 0x2c,	 /* Newer than elfutils 0.188. */
};

enum level_kind {
	LEVEL_OTHER,
	LEVEL_FUNCTION,
	LEVEL_SCOPE,
};

/* A DIE whose children are being read. */
struct level {
	enum level_kind kind;
	uint32_t function; /* The innermost of each, counting this DIE. */
	uint32_t scope;
	size_t functions_before;
};

/* How to pass over a DIE that adds nothing to the tree. With no `size`, it has to be read. */
struct shortcut {
	uint8_t size; /* With the code; if `has_sibling`, up to the end of that link. */
	bool has_sibling;
	bool is_known;
};

struct pass {
	struct unit_root root;
	struct function_tree *tree;
	bool types_hold_functions;
	struct die_values values;
	VECTOR(struct level) levels;
	struct shortcut shortcuts[UINT8_MAX + 1]; /* By a DIE's first byte. */
	size_t prefetched;
};

bool language_is_c(unsigned language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == LANGUAGE_C17;
}

static struct dwfind_error *read_addresses(struct pass *pass, struct function_die *die)
{
	struct function_tree *tree = pass->tree;
	const struct die_values *values = &pass->values;
	const struct unit_view *view = &pass->root.view;
	bool has_address = die_has(values, SLOT_LOW_PC) || die_has(values, SLOT_RANGES);
	die->first_range = (uint32_t)tree->ranges.count;
	/* Offsets from a tombstone can look like live addresses. */
	die->is_discarded = die->is_inlined && die->parent != NO_INDEX &&
			    tree->functions.items[die->parent].is_discarded;
	if (die->is_discarded || (!has_address && !die_has(values, SLOT_ENTRY_PC)))
		return NULL;
	struct range_losses losses;
	TRY(die_ranges_read(view, values, &tree->ranges, &losses));
	die->has_broken_ranges = losses.is_cut_short;
	die->range_count = (uint32_t)tree->ranges.count - die->first_range;
	die->is_discarded = has_address && !losses.is_cut_short && die->range_count == 0;

	if (die->is_discarded || !die_has(values, SLOT_ENTRY_PC))
		return NULL;
	const struct form_value *entry = &values->of[SLOT_ENTRY_PC];
	if (value_address(view, entry, &die->entry_pc)) {
		die->entry_pc += tree->unit->info->file->shift;
	} else {
		if (die->range_count == 0)
			return NULL;
		die->entry_pc = tree->ranges.items[die->first_range].low + entry->number;
	}
	die->has_entry_pc = true;
	if (!debuginfo_is_rewritten(tree->unit->info))
		die->entry_view = (uint16_t)die_number(values, SLOT_ENTRY_VIEW, 0);
	return NULL;
}

static inline void describe(const struct unit_view *view, const struct die_values *values,
			    die_id id, struct function_die *die)
{
	*die = (struct function_die){
		.id = id,
		.name = die_string(view, values, SLOT_NAME),
		.linkage_name = die_string(view, values, SLOT_LINKAGE_NAME),
		.decl_file = (uint32_t)die_number(values, SLOT_DECL_FILE, NO_INDEX),
		.decl_line = (uint32_t)die_number(values, SLOT_DECL_LINE, 0),
		.decl_column = (uint32_t)die_number(values, SLOT_DECL_COLUMN, 0),
		.call_file = (uint32_t)die_number(values, SLOT_CALL_FILE, NO_INDEX),
		.call_line = (uint32_t)die_number(values, SLOT_CALL_LINE, 0),
		.call_column = (uint32_t)die_number(values, SLOT_CALL_COLUMN, 0),
		.is_declaration = die_number(values, SLOT_DECLARATION, 0) != 0,
		.is_abstract = die_has(values, SLOT_INLINE),
		.is_external = die_number(values, SLOT_EXTERNAL, 0) != 0,
		.is_noreturn = die_number(values, SLOT_NORETURN, 0) != 0,
		.is_artificial = die_number(values, SLOT_ARTIFICIAL, 0) != 0,
	};
}

static struct dwfind_error *add_function(struct pass *pass, die_id id, bool is_inlined,
					 struct level *level)
{
	struct function_tree *tree = pass->tree;
	const struct die_values *values = &pass->values;
	const struct unit_view *view = &pass->root.view;
	uint32_t index = (uint32_t)tree->functions.count;
	TRY(VECTOR_RESERVE(&tree->functions, 1));
	struct function_die *die = &tree->functions.items[tree->functions.count++];
	describe(view, values, id, die);
	die->parent = level->function;
	die->end = index + 1;
	die->scope = level->scope;
	die->is_inlined = is_inlined;
	enum slot link = die_has(values, SLOT_ORIGIN) ? SLOT_ORIGIN : SLOT_SPECIFICATION;
	if (die_has(values, link)) {
		die->link = value_reference(view, &values->of[link]);
		die->has_broken_link = die->link == NO_DIE;
	}
	tree->marks_prototypes |= die->is_declaration && die->decl_line != 0;
	TRY(read_addresses(pass, die));
	tree->is_damaged |= die->has_broken_link || die->has_broken_ranges;
	*level = (struct level){LEVEL_FUNCTION, index, NO_INDEX, index};
	/* Bisecting a whole C++ unit for each link would take as long as reading it. */
	while (pass->types_hold_functions &&
	       tree->block_starts.count <= die_offset_in_unit(id) / BLOCK_SIZE)
		TRY(VECTOR_PUSH(&tree->block_starts, index));
	return NULL;
}

static struct dwfind_error *add_scope(struct pass *pass, uint16_t tag, struct level *level)
{
	struct function_tree *tree = pass->tree;
	struct scope_die scope = {
		.name = die_string(&pass->root.view, &pass->values, SLOT_NAME),
		.parent = level->scope,
		.function = level->function,
		.decl_file = (uint32_t)die_number(&pass->values, SLOT_DECL_FILE, NO_INDEX),
		.decl_line = (uint32_t)die_number(&pass->values, SLOT_DECL_LINE, 0),
		.tag = tag,
		.is_inline = tag == DW_TAG_namespace && die_has(&pass->values, SLOT_EXPORT_SYMBOLS),
	};
	*level = (struct level){LEVEL_SCOPE, level->function, (uint32_t)tree->scopes.count,
				tree->functions.count};
	return VECTOR_PUSH(&tree->scopes, scope);
}

static void leave_level(struct pass *pass)
{
	struct function_tree *tree = pass->tree;
	const struct level *level = &pass->levels.items[--pass->levels.count];
	if (level->kind == LEVEL_FUNCTION)
		tree->functions.items[level->function].end = (uint32_t)tree->functions.count;
	else if (level->kind == LEVEL_SCOPE && level->functions_before == tree->functions.count)
		tree->scopes.count = level->scope;
}

static bool is_own_parameter(const struct abbrev *abbrev)
{
	return abbrev->tag == DW_TAG_formal_parameter && !slots_have(abbrev->slots, SLOT_ORIGIN);
}

static void note_parameter(struct pass *pass, const struct abbrev *abbrev,
			   const struct level *level)
{
	if (level->kind != LEVEL_FUNCTION)
		return;
	struct function_die *function = &pass->tree->functions.items[level->function];
	if (slots_have(abbrev->slots, SLOT_NAME))
		function->has_named_parameter = true;
	else
		function->has_unnamed_parameter = true;
}

/* Jumps over a DIE and its children, if it says in the usual way where they end. */
static bool skip_subtree(const struct pass *pass, struct cursor *cursor,
			 const struct abbrev *abbrev)
{
	if (abbrev->sibling_end == 0)
		return false;
	struct cursor link = *cursor;
	cursor_take(&link, abbrev->sibling_end - sizeof(uint32_t));
	uint32_t sibling = cursor_u32(&link);
	struct bytes unit = pass->root.view.header.bytes;
	/* The children end with a null entry. A link that misses it is not to be trusted. */
	if (sibling >= unit.size || unit.data + sibling <= link.at || unit.data[sibling - 1] != 0)
		return false;
	cursor->at = unit.data + sibling;
	return true;
}

enum die_role {
	ROLE_FUNCTION,
	ROLE_SCOPE,
	ROLE_BLOCK,  /* It may hold functions. */
	ROLE_BARREN, /* It holds none. */
};

static enum die_role role_of(const struct pass *pass, uint16_t tag)
{
	switch (tag) {
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
		return ROLE_FUNCTION;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
		return ROLE_SCOPE;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return pass->types_hold_functions ? ROLE_SCOPE : ROLE_BARREN;
	case DW_TAG_array_type:
	case DW_TAG_subroutine_type:
	case DW_TAG_call_site:
	case DW_TAG_GNU_call_site:
		return ROLE_BARREN;
	default:
		return ROLE_BLOCK;
	}
}

static struct shortcut shortcut_for(const struct pass *pass, const struct abbrev *abbrev)
{
	enum die_role role = role_of(pass, abbrev->tag);
	if (role == ROLE_BARREN && abbrev->sibling_end > 0 && abbrev->sibling_end < UINT8_MAX)
		return (struct shortcut){(uint8_t)(1 + abbrev->sibling_end), true, true};
	if (role == ROLE_FUNCTION || abbrev->has_children || !abbrev->has_fixed_size ||
	    abbrev->size >= UINT8_MAX || is_own_parameter(abbrev))
		return (struct shortcut){.is_known = true};
	return (struct shortcut){(uint8_t)(1 + abbrev->size), false, true};
}

/* Jumps over children defeat the processor's own prefetcher. */
static void prefetch_after(struct pass *pass, struct bytes unit, size_t at)
{
	while (pass->prefetched < at + PREFETCH_DISTANCE &&
	       pass->prefetched + PREFETCH_SIZE <= unit.size) {
		for (size_t offset = 0; offset < PREFETCH_SIZE; offset += CACHE_LINE)
			__builtin_prefetch(unit.data + pass->prefetched + offset);
		pass->prefetched += PREFETCH_SIZE;
	}
}

/* Most DIEs are types and variables. This passes a run of them with no branch on their kinds. */
static void take_shortcuts(struct pass *pass, struct cursor *cursor)
{
	struct bytes unit = pass->root.view.header.bytes;
	size_t at = (size_t)(cursor->at - unit.data);
	while (unit.size - at > UINT8_MAX) {
		prefetch_after(pass, unit, at);
		struct shortcut shortcut = pass->shortcuts[unit.data[at]];
		if (shortcut.size == 0)
			break;
		size_t end = at + shortcut.size;
		uint32_t link; /* The unit's header lies before even the smallest DIE. */
		memcpy(&link, unit.data + end - sizeof(link), sizeof(link));
		size_t link_mask = -(size_t)shortcut.has_sibling;
		size_t next = (le32toh(link) & link_mask) | (end & ~link_mask);
		/* The checks of skip_subtree(), which gets the DIEs that fail them. */
		if (next >= unit.size || next < end + shortcut.has_sibling ||
		    (unit.data[next - 1] & link_mask) != 0)
			break;
		at = next;
	}
	cursor->at = unit.data + at;
}

static struct dwfind_error *read_die(struct pass *pass, struct cursor *cursor, die_id id,
				     const struct abbrev *abbrev)
{
	const struct level *around = &pass->levels.items[pass->levels.count - 1];
	enum die_role role = role_of(pass, abbrev->tag);
	if (role == ROLE_BARREN && skip_subtree(pass, cursor, abbrev))
		return NULL;
	if (is_own_parameter(abbrev))
		note_parameter(pass, abbrev, around);
	bool is_leaf = role != ROLE_FUNCTION && !abbrev->has_children;
	bool needs_values = role == ROLE_FUNCTION || (role == ROLE_SCOPE && !is_leaf);
	if (!needs_values && abbrev->has_fixed_size)
		cursor_take(cursor, abbrev->size);
	else
		die_read(cursor, pass->root.abbrevs, abbrev, &pass->values);
	if (is_leaf || cursor->failed)
		return NULL;

	struct level level = {LEVEL_OTHER, around->function, around->scope, 0};
	if (role == ROLE_FUNCTION)
		TRY(add_function(pass, id, abbrev->tag == DW_TAG_inlined_subroutine, &level));
	else if (role == ROLE_SCOPE)
		TRY(add_scope(pass, abbrev->tag, &level));
	if (!abbrev->has_children)
		return NULL;
	if (pass->levels.count >= MAX_DIE_DEPTH)
		return unit_damaged(pass->tree->unit, "its DIEs nest deeper than the limit");
	return VECTOR_PUSH(&pass->levels, level);
}

static struct dwfind_error *read_dies(struct pass *pass)
{
	const struct unit *header = &pass->root.view.header;
	struct cursor cursor = pass->root.children;
	TRY(VECTOR_PUSH(&pass->levels, (struct level){LEVEL_OTHER, NO_INDEX, NO_INDEX, 0}));
	while (pass->levels.count > 0 && cursor_left(&cursor) > 0) {
		take_shortcuts(pass, &cursor);
		die_id id = die_id_in(header, (uint32_t)(cursor.at - header->bytes.data));
		uint64_t code = cursor_uleb(&cursor);
		if (code == 0) {
			leave_level(pass);
			continue;
		}
		const struct abbrev *abbrev;
		TRY(abbrev_find(pass->root.abbrevs, code, &abbrev));
		if (!abbrev)
			return unit_damaged(pass->tree->unit, "a DIE has no abbreviation");
		if (code <= INT8_MAX && !pass->shortcuts[code].is_known && !cursor.big_endian)
			pass->shortcuts[code] = shortcut_for(pass, abbrev);
		TRY(read_die(pass, &cursor, id, abbrev));
	}
	if (cursor.failed)
		return unit_damaged(pass->tree->unit, "a DIE cannot be decoded");
	while (pass->levels.count > 0)
		leave_level(pass);
	while (cursor_left(&cursor) > 0)
		if (cursor_u8(&cursor) != 0)
			return unit_damaged(pass->tree->unit, "its DIEs end before it does");
	return NULL;
}

static int by_function_and_line(const void *left, const void *right)
{
	const struct scope_die *a = *(struct scope_die *const *)left;
	const struct scope_die *b = *(struct scope_die *const *)right;
	if (a->function != b->function)
		return ORDER(a->function, b->function);
	return a->decl_line != b->decl_line ? ORDER(a->decl_line, b->decl_line) : ORDER(a, b);
}

static struct dwfind_error *number_lambdas(struct function_tree *tree)
{
	AUTO_VECTOR VECTOR(struct scope_die *) lambdas = {0};
	VECTOR_FOREACH(scope, &tree->scopes)
		if (!scope->name && scope->tag != DW_TAG_namespace && scope->function != NO_INDEX)
			TRY(VECTOR_PUSH(&lambdas, scope));
	VECTOR_SORT(&lambdas, by_function_and_line);
	for (size_t i = 0, first = 0; i < lambdas.count; i++) {
		if (lambdas.items[i]->function != lambdas.items[first]->function)
			first = i;
		lambdas.items[i]->lambda_number = (uint32_t)(i - first + 1);
	}
	return NULL;
}

struct dwfind_error *function_tree_read(const struct unit *unit, struct function_tree *tree)
{
	if (unit->go)
		return go_unit_functions(unit, tree);
	*tree = (struct function_tree){.unit = unit};
	struct pass pass = {.tree = tree};
	TRY(unit_root_read_full(unit, &pass.root));
	tree->producer = die_string(&pass.root.view, &pass.root.values, SLOT_PRODUCER);
	tree->language = (unsigned)die_number(&pass.root.values, SLOT_LANGUAGE, 0);
	pass.types_hold_functions = !language_is_c(tree->language);
	/* Growing by steps would copy megabytes. Room that is never touched costs nothing. */
	if (pass.types_hold_functions && unit->bytes.size >= BIG_UNIT_SIZE)
		TRY(VECTOR_RESERVE(&tree->functions, unit->bytes.size / BYTES_PER_FUNCTION));
	struct dwfind_error *error = read_dies(&pass) ?: number_lambdas(tree);
	vector_release(&pass.levels);
	if (error)
		function_tree_release(tree);
	return error;
}

void function_tree_release(struct function_tree *tree)
{
	vector_release(&tree->functions);
	vector_release(&tree->idle);
	vector_release(&tree->scopes);
	vector_release(&tree->ranges);
	vector_release(&tree->block_starts);
}

struct dwfind_error *function_tree_read_idle(const struct function_tree *tree,
					     function_die_list *dies)
{
	if (tree->idle.count == 0)
		return NULL;
	struct unit_root root;
	TRY(unit_root_read_full(tree->unit, &root));
	const struct unit *header = &root.view.header;
	TRY(VECTOR_RESERVE(dies, tree->idle.count));
	VECTOR_FOREACH(idle, &tree->idle) {
		struct cursor cursor =
			cursor_over(bytes_from(header->bytes, idle->offset), root.view.big_endian);
		const struct abbrev *abbrev;
		TRY(abbrev_find(root.abbrevs, cursor_uleb(&cursor), &abbrev));
		if (!abbrev)
			return unit_damaged(tree->unit, "a DIE has no abbreviation");
		die_read(&cursor, root.abbrevs, abbrev, &root.values);
		struct function_die *die = &dies->items[dies->count++];
		describe(&root.view, &root.values, die_id_in(header, idle->offset), die);
		die->scope = idle->scope;
		die->parent = tree->scopes.items[idle->scope].function;
	}
	return NULL;
}

/* Whether it says no more than that a function of this name exists. */
static bool only_declares(const struct function_die *die, uint32_t index)
{
	return die->is_declaration && die->scope != NO_INDEX && die->end == index + 1 &&
	       die->link == NO_DIE && die->range_count == 0 && !die->is_inlined &&
	       !die->is_abstract && !die->is_noreturn && !die->is_discarded && !die->has_entry_pc &&
	       !die->has_broken_link && !die->has_broken_ranges;
}

static uint32_t moved(const uint32_t *places, uint32_t index)
{
	return index == NO_INDEX ? NO_INDEX : places[index];
}

static struct dwfind_error *set_idle_aside(struct function_tree *tree)
{
	struct function_die *dies = tree->functions.items;
	uint32_t count = (uint32_t)tree->functions.count;
	/* First whether each is linked to, and then its new index. */
	AUTO_FREE uint32_t *places = calloc((size_t)count + 1, sizeof(*places));
	TRY_ALLOC(places);
	VECTOR_FOREACH(die, &tree->functions) {
		const struct function_die *linked =
			die->link == NO_DIE ? NULL : function_tree_find(tree, die->link);
		if (linked)
			places[linked - dies] = true;
	}
	uint32_t kept = 0;
	for (uint32_t i = 0; i < count; i++) {
		bool is_idle = !places[i] && only_declares(&dies[i], i);
		places[i] = kept;
		if (is_idle)
			TRY(VECTOR_PUSH(&tree->idle,
					(struct idle_declaration){die_offset_in_unit(dies[i].id),
								  dies[i].scope}));
		else
			dies[kept++] = dies[i];
	}
	tree->functions.count = places[count] = kept;
	VECTOR_FOREACH(die, &tree->functions) {
		die->parent = moved(places, die->parent);
		die->end = places[die->end];
	}
	VECTOR_FOREACH(scope, &tree->scopes)
		scope->function = moved(places, scope->function);
	VECTOR_FOREACH(start, &tree->block_starts)
		*start = places[*start];
	return NULL;
}

static struct dwfind_error *read_part(const struct unit *unit, void *zeroed)
{
	struct function_tree *tree = zeroed;
	TRY(function_tree_read(unit, tree));
	if (tree->scopes.count > 0)
		TRY(set_idle_aside(tree));
	TRY(UNIT_SETTLE(unit, &tree->idle));
	TRY(UNIT_SETTLE(unit, &tree->scopes));
	TRY(UNIT_SETTLE(unit, &tree->functions));
	TRY(UNIT_SETTLE(unit, &tree->block_starts));
	return UNIT_SETTLE(unit, &tree->ranges);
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
	if (!tree->is_damaged)
		return NULL;
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->has_broken_ranges)
			return unit_damaged(tree->unit, "a range list cannot be decoded");
		if (die->has_broken_link)
			return unit_damaged(tree->unit, "an origin or specification leads nowhere");
	}
	return NULL;
}

static struct dwfind_error *read_idle_part(const struct unit *unit, void *zeroed)
{
	const struct function_tree *tree;
	TRY(unit_functions(unit, &tree));
	return function_tree_read_idle(tree, zeroed);
}

/* Other units may link to one. Decoding it again can fail only for lack of memory. */
static const struct function_die *find_idle(const struct function_tree *tree, die_id id)
{
	static const struct unit_part_reader reader = {
		UNIT_IDLE_DECLARATIONS, sizeof(function_die_list), read_idle_part, vector_release};
	const struct idle_declaration *idle = tree->idle.items;
	size_t at = PARTITION_POINT(i, tree->idle.count, idle[i].offset < die_offset_in_unit(id));
	if (at == tree->idle.count || die_id_in(tree->unit, idle[at].offset) != id)
		return NULL;
	void *dies;
	AUTO_ERROR struct dwfind_error *error = unit_part(tree->unit, &reader, &dies);
	return error ? NULL : &((function_die_list *)dies)->items[at];
}

const struct function_die *function_tree_find(const struct function_tree *tree, die_id id)
{
	const struct function_die *dies = tree->functions.items;
	size_t block = die_offset_in_unit(id) / BLOCK_SIZE;
	size_t index;
	if (block < tree->block_starts.count) {
		index = tree->block_starts.items[block];
		while (index + 1 < tree->functions.count && dies[index].id < id)
			index++;
	} else {
		index = PARTITION_POINT(i, tree->functions.count, dies[i].id < id);
	}
	return index < tree->functions.count && dies[index].id == id ? &dies[index]
								     : find_idle(tree, id);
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
