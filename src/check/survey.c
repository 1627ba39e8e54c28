#include "check/survey.h"

#include "base/key_sort.h"
#include "base/text.h"
#include "find/symbol_evidence.h"
#include "functions/instance.h"
#include "functions/start.h"

#include <dwarf.h>
#include <limits.h>
#include <stdatomic.h>

enum {
	SYMBOLLESS_NAMES = 1 << 15,
};

struct dwfind_error *survey_start(struct survey *survey, size_t unit_count)
{
	TRY_ALLOC(survey->units = calloc(unit_count + 1, sizeof(*survey->units)));
	survey->unit_count = unit_count;
	TRY_ALLOC(survey->symbolless = calloc(SYMBOLLESS_NAMES, sizeof(*survey->symbolless)));
	return NULL;
}

struct dwfind_error *survey_expect_dies(struct unit_survey *unit, size_t unit_size)
{
	size_t size = unit_size / CHAR_BIT + 1;
	TRY(VECTOR_RESERVE(&unit->die_starts, size));
	memset(unit->die_starts.items, 0, size);
	unit->die_starts.count = size;
	return NULL;
}

bool survey_has_die(const struct unit_survey *unit, die_id die)
{
	uint32_t offset = die_offset_in_unit(die);
	return offset / CHAR_BIT < unit->die_starts.count &&
	       unit->die_starts.items[offset / CHAR_BIT] & 1U << offset % CHAR_BIT;
}

static struct dwfind_error *add_pieces(struct unit_survey *unit,
				       const struct unit_contents *contents,
				       const struct symbols *symbols,
				       const struct function_die *die)
{
	const struct function_tree *tree = &contents->tree;
	struct instance instance;
	TRY(instance_of_die(symbols, (struct function_ref){tree, die}, NULL, &instance));
	struct code_piece piece = {
		.entry = instance.entry,
		.die = die->id,
		.is_whole = instance.ranges.count == 1,
	};
	/* Padding has no line rows, while code that a DIE wrongly leaves out has. */
	const struct line_row *row = instance_start(&instance) < instance.entry
					     ? row_after_padding(&contents->lines, instance.symbol)
					     : NULL;
	if (row && row->address == instance.entry)
		piece.entry = instance_start(&instance);
	TRY(function_identify(tree, die, &piece.identity));
	VECTOR_FOREACH(range, &instance.ranges) {
		piece.range = *range;
		piece.holds_entry = range_holds(*range, instance.entry);
		if (piece.holds_entry && piece.entry < range->low)
			piece.range.low = piece.entry;
		if (range->low < range->high)
			TRY(VECTOR_PUSH(&unit->pieces, piece));
	}
	return NULL;
}

/* A DIE with no address owns only a symbol in its unit's code. */
static struct dwfind_error *find_own_symbol(struct survey *survey,
					    const struct unit_contents *contents,
					    const struct symbols *symbols,
					    struct codeless_function *function)
{
	/* Most are inline functions of headers, which come again in unit after unit. */
	const char *name = symbol_name_of(&function->identity);
	_Atomic(const char *) *recent = &survey->symbolless[(uintptr_t)name % SYMBOLLESS_NAMES];
	if (atomic_load_explicit(recent, memory_order_relaxed) == name)
		return NULL;
	AUTO_VECTOR symbol_list named = {0};
	TRY(symbols_named(symbols, name, &named));
	if (named.count == 0)
		atomic_store_explicit(recent, name, memory_order_relaxed);
	VECTOR_FOREACH(symbol, &named)
		if ((*symbol)->kind == SYMBOL_FUNCTION &&
		    line_row_at(&contents->lines, (*symbol)->address))
			function->symbol = *symbol;
	return NULL;
}

/* A member of a class is defined by a second DIE, unless the class is local. */
static bool may_be_cxx_inline(const struct function_tree *tree, const struct function_die *die)
{
	bool is_member =
		die->scope != NO_INDEX && tree->scopes.items[die->scope].tag != DW_TAG_namespace;
	return die->linkage_name && starts_with(die->linkage_name, "_Z") &&
	       (!is_member || die->parent != NO_INDEX);
}

static struct dwfind_error *add_codeless(struct survey *survey,
					 const struct unit_contents *contents,
					 const struct symbols *symbols,
					 const struct function_die *die,
					 enum prototype_likeness likeness)
{
	struct codeless_function function = {
		.die = die->id,
		.is_c_function_in_cxx =
			die->has_unnamed_parameter && !die->linkage_name && die->scope == NO_INDEX,
		.may_be_cxx_inline = may_be_cxx_inline(&contents->tree, die),
	};
	TRY(function_identify(&contents->tree, die, &function.identity));
	if (!symbol_name_of(&function.identity))
		return NULL;
	TRY(find_own_symbol(survey, contents, symbols, &function));
	/* The unit may define the function of a prototype in assembly. */
	if (function.symbol && likeness == LIKE_PROTOTYPE &&
	    !rows_show_definition(contents->unit, &contents->lines, function.identity.file,
				  function.identity.decl_line, function.symbol))
		function.symbol = NULL;
	bool has_code = function.symbol != NULL;
	if (!has_code && likeness == MAYBE_PROTOTYPE)
		TRY(find_stray_rows(contents->unit, &contents->lines, function.identity.file,
				    function.identity.decl_line, &has_code));
	function.likeness = has_code ? UNLIKE_PROTOTYPE : likeness;
	if (!function.symbol && function.likeness == UNLIKE_PROTOTYPE)
		return NULL;
	return VECTOR_PUSH(&survey->units[contents->unit->index].codeless, function);
}

static int compare_ids(const void *a, const void *b)
{
	return ORDER(*(const die_id *)a, *(const die_id *)b);
}

static struct dwfind_error *sort_ids(die_id *ids, size_t count)
{
	return key_sort(ids, count, sizeof(*ids), 0);
}

struct dwfind_error *survey_add_functions(struct survey *survey,
					  const struct unit_contents *contents,
					  const struct symbols *symbols)
{
	struct unit_survey *unit = &survey->units[contents->unit->index];
	VECTOR_FOREACH(die, &contents->tree.functions) {
		bool is_definition = die->range_count > 0 || die->is_discarded || die->is_inlined ||
				     die->is_abstract;
		if (is_definition && die->link != NO_DIE)
			TRY(VECTOR_PUSH(&unit->origins, die->link));
		if (die->is_inlined || die->is_declaration || die->is_discarded ||
		    die->has_broken_ranges)
			continue;
		enum prototype_likeness likeness = prototype_likeness(&contents->tree, die);
		if (likeness == MAYBE_PROTOTYPE && contents->tree.marks_prototypes)
			likeness = UNLIKE_PROTOTYPE;
		if (die->range_count > 0)
			TRY(add_pieces(unit, contents, symbols, die));
		else
			TRY(add_codeless(survey, contents, symbols, die, likeness));
	}
	TRY(sort_ids(unit->origins.items, unit->origins.count));
	VECTOR_UNIQUE(&unit->origins, compare_ids);
	return NULL;
}

static void release_functions(struct unit_survey *unit)
{
	vector_release(&unit->pieces);
	vector_release(&unit->codeless);
	vector_release(&unit->origins);
}

static struct dwfind_error *take_functions(struct survey *survey, struct unit_survey *unit)
{
	VECTOR_FOREACH(piece, &unit->pieces)
		TRY(VECTOR_PUSH(&survey->pieces, *piece));
	VECTOR_FOREACH(function, &unit->codeless)
		TRY(VECTOR_PUSH(&survey->codeless, *function));
	VECTOR_FOREACH(origin, &unit->origins)
		TRY(VECTOR_PUSH(&survey->origins, *origin));
	release_functions(unit);
	return NULL;
}

struct dwfind_error *survey_finish(struct survey *survey)
{
	for (size_t i = 0; i < survey->unit_count; i++)
		TRY(take_functions(survey, &survey->units[i]));
	TRY(sort_ids(survey->origins.items, survey->origins.count));
	TRY(VECTOR_SORT_BY_KEY(&survey->pieces, range.low));

	VECTOR_FOREACH(piece, &survey->pieces) {
		TRY(range_index_add(&survey->pieces_by_address, piece->range,
				    (size_t)(piece - survey->pieces.items)));
		const char *name = symbol_name_of(&piece->identity);
		if (name && piece->identity.is_external && piece->holds_entry)
			TRY(map_put_string(&survey->pieces_by_name, name, piece));
	}
	VECTOR_FOREACH(function, &survey->codeless) {
		if (function->symbol)
			TRY(map_put(&survey->codeless_by_code, function->symbol->address,
				    function));
	}
	return range_index_finish(&survey->pieces_by_address);
}

bool survey_is_origin(const struct survey *survey, die_id die)
{
	size_t at = PARTITION_POINT(i, survey->origins.count, survey->origins.items[i] < die);
	return at < survey->origins.count && survey->origins.items[at] == die;
}

const struct code_piece *survey_piece_at(const struct survey *survey, uint64_t address)
{
	const struct indexed_range *range =
		range_index_next(&survey->pieces_by_address, address, NULL);
	return range ? &survey->pieces.items[range->item] : NULL;
}

void survey_release(struct survey *survey)
{
	for (size_t i = 0; i < survey->unit_count; i++) {
		vector_release(&survey->units[i].die_starts);
		vector_release(&survey->units[i].links);
		vector_release(&survey->units[i].listed);
		release_functions(&survey->units[i]);
	}
	free(survey->units);
	free(survey->symbolless);
	vector_release(&survey->pieces);
	vector_release(&survey->pieces_by_address);
	vector_release(&survey->codeless);
	vector_release(&survey->origins);
	map_release(&survey->pieces_by_name);
	map_release(&survey->codeless_by_code);
}
