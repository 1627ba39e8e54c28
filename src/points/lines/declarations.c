#include "points/lines/declarations.h"

#include "find/names/names.h"
#include "functions/owners.h"
#include "points/clues.h"
#include "points/lines/line_sites.h"
#include "points/lines/row_sites.h"
#include "source/extent.h"
#include "source/search.h"

#include <dwarf.h>

/* Assembly has no declarations, and Go before 1.20 has always counted from its first row. */
static bool may_lack_declarations(const struct function_tree *tree)
{
	return tree->language != DW_LANG_Mips_Assembler && tree->language != DW_LANG_Go;
}

/* The rows of code that has only a symbol, in a unit that could have described it. */
static struct dwfind_error *rows_without_die(struct image *image, const struct instance *instance,
					     const struct function_tree **tree,
					     struct line_span *rows)
{
	*rows = (struct line_span){0};
	if (instance->die || !instance->symbol)
		return NULL;
	struct owners owners;
	TRY(owners_at(image, instance->entry, &owners));
	if (owners.count > 0 || owners.unit_count == 0)
		return NULL;
	const struct line_table *lines;
	AUTO_ERROR struct dwfind_error *error =
		unit_functions(owners.units[0], tree) ?: unit_lines(owners.units[0], &lines);
	if (!error && may_lack_declarations(*tree))
		*rows = line_rows_between(lines, instance->entry, instance->ranges.items->high);
	return take_if_fatal(&error);
}

static struct dwfind_error *place_by_symbol(struct lookup *lookup, struct definition *definition)
{
	const struct function_tree *tree;
	struct line_span rows;
	TRY(rows_without_die(lookup->image, definition->instances.items, &tree, &rows));
	const struct source_file *file = rows.count > 0 && rows.items->line > 0
						 ? unit_file(tree->unit, rows.items->file)
						 : NULL;
	/* Symbols of one name in several places are as many functions. */
	if (!file || definition->instances.count > 1)
		return NULL;
	definition->file = file;
	definition->decl_line = rows.items->line;
	definition->is_placed_by_rows = true;
	TRY_ALLOC(definition->base_name = own_name(definition->name, &lookup->arena));
	return NULL;
}

static struct dwfind_error *find_declaration(struct site_set *set, struct definition *definition)
{
	struct source_clues clues = clues_of_definition(definition, &(site_list){0});
	struct source_clues of_file = {clues.file, "", .last_code_line = clues.last_code_line};
	struct source_text *source;
	TRY(source_find_fitting(set->image, &of_file, &source));
	uint32_t line = source ? function_head_above(source, &clues) : 0;
	if (line > 0) {
		definition->decl_line = line;
		return NULL;
	}
	return caveat_warn(
		site_caveats(set, NULL), "no-declaration-line",
		"the debuginfo has no declaration line for %s, and no source shows it, so "
		"its lines count from its first line of code, %s:%u",
		definition->name, definition->file->path, definition->decl_line);
}

struct dwfind_error *find_declarations(struct site_set *set, struct lookup *lookup)
{
	VECTOR_FOREACH(definition, &lookup->definitions) {
		if (definition->evidence == EVIDENCE_SYMBOL_ONLY)
			TRY(place_by_symbol(lookup, definition));
		const struct function_tree *tree = definition->instances.items->tree;
		if (definition->is_placed_by_rows && (!tree || may_lack_declarations(tree)))
			TRY(find_declaration(set, definition));
	}
	return NULL;
}

struct dwfind_error *sites_without_die(struct image *image, const struct definition *definition,
				       struct line_choice choice, site_list *sites)
{
	AUTO_VECTOR owned_row_list chosen = {0};
	VECTOR_FOREACH(instance, &definition->instances) {
		const struct function_tree *tree;
		struct line_span rows;
		TRY(rows_without_die(image, instance, &tree, &rows));
		VECTOR_FOREACH(row, &rows) {
			bool is_opening_brace = row == rows.items && !row->ends_prologue;
			if (row->is_statement && !is_opening_brace &&
			    row->line > definition->decl_line && row->line >= choice.lines.first &&
			    row->line <= choice.lines.last &&
			    (!choice.column || row->column == choice.column) &&
			    unit_file(tree->unit, row->file) == definition->file)
				TRY(VECTOR_PUSH(&chosen, (struct owned_row){row, definition->file,
									    tree, NULL, NULL}));
		}
	}
	return rows_to_sites(&chosen, sites);
}
