#include "functions/folding.h"

#include "base/demangle.h"
#include "base/parallel.h"
#include "base/symbol_spelling.h"
#include "dwarf/unit_part.h"
#include "target/debug_search.h"

#include <dwarf.h>

/* Functions that have no code, by the name that their symbols would have. */
struct remnants {
	VECTOR(struct folded_function) functions;
	struct map by_name;
};

bool is_remnant_of_folding(struct function_ref remnant, const struct function_tree *kept)
{
	const struct function_die *die = remnant.die;
	if (die->is_inlined || die->is_declaration || die->range_count > 0)
		return false;
	bool is_definition = die->is_abstract || die->has_named_parameter || !die->is_external ||
			     remnant.tree->marks_prototypes;
	/* A linker folds across units, and the compiler only within one. */
	return die->is_discarded || (remnant.tree == kept && is_definition);
}

bool names_other_function(const struct symbol *own, const struct symbol *other)
{
	if (other == own || other->kind != SYMBOL_FUNCTION || other->size != own->size ||
	    strcmp(own->name, other->name) == 0 || ends_with(other->name, ".localalias"))
		return false;
	/* The variants of a constructor are one function. */
	return !demangle_alike(own->name, other->name);
}

static struct dwfind_error *add_remnants(struct remnants *remnants,
					 const struct function_tree *tree,
					 const struct function_tree *kept)
{
	VECTOR_FOREACH(die, &tree->functions) {
		if (!is_remnant_of_folding((struct function_ref){tree, die}, kept))
			continue;
		struct folded_function remnant = {.die = die->id};
		TRY(function_identify(tree, die, &remnant.identity));
		if (symbol_name_of(&remnant.identity))
			TRY(VECTOR_PUSH(&remnants->functions, remnant));
	}
	return NULL;
}

static struct dwfind_error *index_remnants(struct remnants *remnants)
{
	VECTOR_FOREACH(remnant, &remnants->functions)
		TRY(map_put_string(&remnants->by_name, symbol_name_of(&remnant->identity),
				   remnant));
	return NULL;
}

static void release_remnants(void *value)
{
	struct remnants *remnants = value;
	vector_release(&remnants->functions);
	map_release(&remnants->by_name);
}

static struct dwfind_error *read_unit_remnants(const struct unit *unit, void *zeroed)
{
	const struct function_tree *tree;
	TRY(unit_functions(unit, &tree));
	TRY(add_remnants(zeroed, tree, tree));
	return index_remnants(zeroed);
}

/* What the linker dropped from all units. */
struct discards {
	struct remnants all;
	struct unit_span units;
	struct remnants *by_unit;
};

static struct dwfind_error *read_discards(void *data, size_t index)
{
	struct discards *discards = data;
	const struct unit *unit = &discards->units.items[index];
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *error = unit_facts(unit, &facts);
	if (error || !facts->has_discarded_code)
		return take_if_fatal(&error);
	CLEANUP(function_tree_release) struct function_tree tree = {0};
	error = function_tree_read(unit, &tree);
	return error ? take_if_fatal(&error) : add_remnants(&discards->by_unit[index], &tree, NULL);
}

/* lld and mold sign the file. What any other linker drops is unused or a repeat, and there is much.
 */
static bool is_of_other_linker(const struct elf_file *file)
{
	const struct elf_section *section = elf_file_section(file, ".comment");
	struct bytes comment = section ? section->stored : (struct bytes){0};
	return comment.size > 0 && !memmem(comment.data, comment.size, "LLD", strlen("LLD")) &&
	       !memmem(comment.data, comment.size, "mold", strlen("mold"));
}

static struct dwfind_error *gather_discards(struct image *image, struct discards *discards)
{
	struct elf_file *file;
	TRY(image_fullest_file(image, &file));
	if (is_of_other_linker(file))
		return NULL;
	TRY(parallel_for(image_context(image)->jobs, discards->units.count, read_discards,
			 discards));
	for (size_t i = 0; i < discards->units.count; i++)
		VECTOR_FOREACH(remnant, &discards->by_unit[i].functions)
			TRY(VECTOR_PUSH(&discards->all.functions, *remnant));
	return index_remnants(&discards->all);
}

static void destroy_discards(void *value)
{
	release_remnants(value);
	free(value);
}

static struct dwfind_error *create_discards(struct image *image, void **value)
{
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	struct unit_span units = debuginfo_units(info);
	AUTO_FREE struct remnants *by_unit = NULL;
	struct discards *discards;
	TRY_ALLOC(by_unit = calloc(units.count + 1, sizeof(*by_unit)));
	TRY_ALLOC(*value = discards = malloc(sizeof(*discards)));
	*discards = (struct discards){.units = units, .by_unit = by_unit};
	struct dwfind_error *error = gather_discards(image, discards);
	for (size_t i = 0; i < units.count; i++)
		release_remnants(&by_unit[i]);
	if (error)
		destroy_discards(discards);
	return error;
}

/* The function that `alias` names, if it was folded into code of `unit`; else NULL. */
static struct dwfind_error *find_remnant(const struct unit *unit, const struct symbol *alias,
					 const struct folded_function **remnant)
{
	static const struct unit_part_reader in_unit = {UNIT_REMNANTS, sizeof(struct remnants),
							read_unit_remnants, release_remnants};
	static const struct image_extra in_image = {create_discards, destroy_discards};
	AUTO_FREE char *name = NULL;
	TRY_ALLOC(name = strndup(alias->name, length_without_suffix(alias->name)));
	void *value;
	TRY(unit_part(unit, &in_unit, &value));
	*remnant = map_get_string(&((struct remnants *)value)->by_name, name);
	if (*remnant)
		return NULL;
	TRY(image_extra(debuginfo_image(unit->info), &in_image, &value));
	*remnant = map_get_string(&((struct discards *)value)->all.by_name, name);
	return NULL;
}

static struct dwfind_error *add_if_other(struct debuginfo *info, const struct identity *own,
					 struct folded_function other, folded_list *others)
{
	if (!symbol_name_of(&other.identity) || is_same_function(own, &other.identity))
		return NULL;
	VECTOR_FOREACH(known, others)
		if (is_same_function(&known->identity, &other.identity))
			return NULL;
	const struct function_tree *tree;
	TRY(unit_functions(debuginfo_unit_of(info, other.die), &tree));
	/* An assembler describes each alias as a function. */
	if (tree->language == DW_LANG_Mips_Assembler)
		return NULL;
	TRY(function_kept_name(tree, function_tree_find(tree, other.die), &other.name));
	return VECTOR_PUSH(others, other);
}

static bool is_symbol_of(const struct symbol *symbol, const struct identity *identity)
{
	return (identity->name && is_made_from(symbol->name, identity->name)) ||
	       (identity->linkage_name && is_made_from(symbol->name, identity->linkage_name));
}

static struct dwfind_error *add_by_symbols(const struct unit *unit, const struct identity *own,
					   struct symbol_span aliases, folded_list *others)
{
	const struct symbol *own_symbol = NULL;
	VECTOR_FOREACH(alias, &aliases)
		if (is_symbol_of(alias, own))
			own_symbol = alias;
	VECTOR_FOREACH(alias, &aliases) {
		bool is_known = own_symbol && !names_other_function(own_symbol, alias);
		VECTOR_FOREACH(other, others)
			is_known = is_known || is_symbol_of(alias, &other->identity);
		const struct folded_function *remnant = NULL;
		if (!is_known && alias->kind == SYMBOL_FUNCTION && others->count < MAX_OWNERS)
			TRY(find_remnant(unit, alias, &remnant));
		if (remnant)
			TRY(add_if_other(unit->info, own, *remnant, others));
	}
	return NULL;
}

struct dwfind_error *functions_folded_among(const struct owners *owners,
					    const struct symbol *symbol, struct function_ref own,
					    folded_list *others)
{
	struct debuginfo *info = own.tree->unit->info;
	struct symbol_span aliases = {0};
	if (symbol) {
		const struct symbols *symbols;
		TRY(image_symbols(debuginfo_image(info), &symbols));
		aliases = symbols_starting_at(symbols, symbol->address);
	}
	own.die = function_outermost(own.tree, own.die);
	if (owners->count == 1 && owners->items->function == own.die && aliases.count < 2)
		return NULL;
	struct identity identity;
	TRY(function_identify(own.tree, own.die, &identity));
	VECTOR_FOREACH(owner, owners) {
		struct folded_function other = {.die = owner->function->id};
		TRY(function_identify(owner->tree, owner->function, &other.identity));
		TRY(add_if_other(info, &identity, other, others));
	}
	const struct function_tree *kept = owners->count > 0 ? owners->items->tree : own.tree;
	return aliases.count > 1 ? add_by_symbols(kept->unit, &identity, aliases, others) : NULL;
}

struct dwfind_error *functions_folded_at(uint64_t address, struct function_ref own,
					 folded_list *others)
{
	struct image *image = debuginfo_image(own.tree->unit->info);
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	const struct symbol *symbol = symbol_holding(symbols, address);
	struct owners owners;
	TRY(owners_at(image, address, &owners));
	/* No DIE claims the padding. */
	if (owners.count == 0 && symbol && symbol->size > 0)
		TRY(owners_at(image, symbol->address + symbol->size - 1, &owners));
	return functions_folded_among(&owners, symbol, own, others);
}
