#include "values/type_search.h"

#include "dwarf/dies.h"
#include "dwarf/values/enclosing.h"
#include "types/dwarf_types.h"
#include "values/other_units.h"
#include "values/scope.h"

/* How well a DIE answers a search. */
enum rank {
	RANK_NONE,
	RANK_DECLARATION,
	RANK_DEFINITION,
	RANK_EXACT, /* With no keyword, a typedef comes before a tag of its name. */
};

struct type_search {
	enum type_keyword keyword;
	const char *name; /* May have scopes. */
	const char *word; /* The end of it that a DIE bears. */
	enum rank rank;
	struct type found;
	bool is_ambiguous;
};

static struct type_search search_for(enum type_keyword keyword, const char *name)
{
	const char *word = name;
	for (const char *at = name; *at && *at != '<'; at++)
		word = *at == ':' ? at + 1 : word;
	return (struct type_search){keyword, name, word, .rank = RANK_NONE};
}

static enum type_keyword keyword_of(int tag)
{
	if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type)
		return KEYWORD_RECORD;
	return tag == DW_TAG_enumeration_type ? KEYWORD_ENUM : KEYWORD_NONE;
}

/* Whether the scopes that were typed are the innermost of the DIE's. */
static bool has_scopes(const struct type_search *search, Dwarf_Die die)
{
	AUTO_TEXT struct text full = {0};
	if (search->word == search->name)
		return true;
	text_append(&full, "::");
	enclosing_path(die, &full);
	text_append(&full, search->word);
	const char *text = text_string(&full);
	if (starts_with(search->name, "::"))
		return strcmp(text, search->name) == 0;
	return ends_with(text, search->name) &&
	       text[strlen(text) - strlen(search->name) - 1] == ':';
}

static bool is_same_type(const struct type *a, const struct type *b)
{
	int a_line = 0, b_line = 0;
	Dwarf_Die a_die = type_die(a), b_die = type_die(b);
	dwarf_decl_line(&a_die, &a_line);
	dwarf_decl_line(&b_die, &b_line);
	return a->kind == b->kind && a->size == b->size && a_line == b_line;
}

static void consider(struct type_search *search, Dwarf_Die *die)
{
	int tag = dwarf_tag(die);
	enum type_keyword keyword = keyword_of(tag);
	bool is_plain = tag == DW_TAG_typedef || tag == DW_TAG_base_type;
	if ((search->keyword ? keyword != search->keyword : !keyword && !is_plain) ||
	    compare_strings(dwarf_diename(die), search->word) != 0 || !has_scopes(search, *die))
		return;
	struct type type = type_from(*die);
	enum rank rank = type.is_declaration ? RANK_DECLARATION
			 : is_plain	     ? RANK_EXACT
					     : RANK_DEFINITION;
	if (rank > search->rank) {
		search->rank = rank;
		search->found = type;
		search->is_ambiguous = false;
	} else if (rank == search->rank && rank != RANK_DECLARATION) {
		search->is_ambiguous |= !is_same_type(&search->found, &type);
	}
}

/* A name with scopes may also be that of a type inside a class. */
static struct dwfind_error *consider_top_level(void *data, Dwarf_Die *die)
{
	struct type_search *search = data;
	consider(search, die);
	if (search->word != search->name && keyword_of(dwarf_tag(die)) == KEYWORD_RECORD)
		for (Dwarf_Die child = {0}; next_child(die, &child);)
			consider(search, &child);
	return NULL;
}

static struct dwfind_error *search_unit(void *search, Dwarf_Die inside)
{
	return scope_walk_top_level(inside, consider_top_level, search);
}

/* DWARF 4 keeps its type units in a section of their own, which the scan does not read. */
static struct dwfind_error *search_type_units(struct type_search *search, Dwarf_Die near)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(near.cu);
	Dwarf_Off offset = 0, next;
	size_t header_size;
	uint64_t signature;
	for (; dwarf_next_unit(dwarf, offset, &next, &header_size, NULL, NULL, NULL, NULL,
			       &signature, NULL) == 0 &&
	       next > offset;
	     offset = next) {
		Dwarf_Die root;
		if (dwarf_offdie_types(dwarf, offset + header_size, &root))
			TRY(search_unit(search, root));
	}
	return NULL;
}

/* Searches the unit of `near`, or all units. Each search is made once. */
static struct dwfind_error *recall(struct type_finder *finder, Dwarf_Die near, bool everywhere,
				   struct type_search *search)
{
	const char *key =
		arena_printf(finder->arena, "%p %d %s", everywhere ? NULL : (void *)near.cu,
			     search->keyword, search->name);
	TRY_ALLOC(key);
	struct type_search *known = map_get_string(&finder->searches, key);
	if (!known) {
		TRY_ALLOC(known = ARENA_NEW(finder->arena, struct type_search, 1));
		*known = (struct type_search){search->keyword, search->name, search->word,
					      .rank = RANK_NONE};
		if (everywhere)
			TRY(other_units_visit(finder->image, known->word, search_unit, known));
		TRY(everywhere ? search_type_units(known, near) : search_unit(known, near));
		TRY(map_put_string(&finder->searches, key, known));
	}
	*search = *known;
	return NULL;
}

/* A namesake in another namespace or class is another type. In a DIE's name, "::" is no scope. */
static struct dwfind_error *search_definition(struct type_finder *finder, Dwarf_Die declaration,
					      const char *word, struct type_search *search)
{
	AUTO_TEXT struct text full = {0};
	Dwarf_Die root;
	if (dwarf_diecu(&declaration, &root, NULL, NULL) &&
	    !language_is_c((unsigned)dwarf_srclang(&root))) {
		text_append(&full, "::");
		enclosing_path(declaration, &full);
	}
	text_append(&full, word);
	*search = (struct type_search){.keyword = KEYWORD_RECORD};
	TRY_ALLOC(search->name = text_finish(&full, finder->arena));
	search->word = search->name + strlen(search->name) - strlen(word);
	return recall(finder, declaration, true, search);
}

struct dwfind_error *type_finder_complete(struct type_finder *finder, struct type *record)
{
	Dwarf_Die die = type_die(record);
	const char *name = die.addr ? dwarf_diename(&die) : NULL;
	if (!record->is_declaration || !name)
		return NULL;
	struct type_search *search = map_get(&finder->declarations, (uintptr_t)die.addr);
	if (!search) {
		TRY_ALLOC(search = ARENA_NEW(finder->arena, struct type_search, 1));
		TRY(search_definition(finder, die, name, search));
		TRY(map_put(&finder->declarations, (uintptr_t)die.addr, search));
	}
	if (search->rank > RANK_DECLARATION && !search->is_ambiguous)
		*record = search->found;
	return NULL;
}

static struct dwfind_error *complete_record(void *finder, struct type *record)
{
	return type_finder_complete(finder, record);
}

struct type_completer type_finder_completer(struct type_finder *finder)
{
	return (struct type_completer){complete_record, finder};
}

struct dwfind_error *type_finder_find(struct type_finder *finder, const struct frame *frame,
				      enum type_keyword keyword, const char *name,
				      struct found_type *found)
{
	struct type_search search = search_for(keyword, name);
	Dwarf_Die function = frame->function_die;
	for (Dwarf_Die child = {0}; next_child(&function, &child);)
		consider(&search, &child);
	if (!search.rank)
		TRY(recall(finder, function, false, &search));
	if (!search.rank)
		TRY(recall(finder, frame_declaring_unit(frame), false, &search));
	if (!search.rank)
		TRY(recall(finder, function, true, &search));
	*found = (struct found_type){search.found, search.rank != RANK_NONE, search.is_ambiguous};
	return NULL;
}

void type_finder_release(struct type_finder *finder)
{
	map_release(&finder->declarations);
	map_release(&finder->searches);
}
