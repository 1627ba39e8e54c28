/* The lines of a file: those of its functions, and those that no function of it accounts for. */
#include "base/parallel.h"
#include "dwarf/losses.h"
#include "find/file_units.h"
#include "functions/function_index.h"
#include "points/lines/line_sites.h"
#include "points/lines/row_sites.h"

/* The lines of a function, from its declaration to the last one that has a site. */
struct extent {
	const struct source_file *file;
	struct line_bounds lines;
};

struct unit_strays {
	owned_row_list statements;
	bool lists_file;
};

struct search {
	const char *pattern;
	struct line_choice choice;
	VECTOR(struct extent) extents; /* By file and first line; none overlap. */
	unit_list units;
	struct unit_strays *strays;
	struct unit_losses losses;
};

static void search_release(struct search *search)
{
	for (size_t i = 0; search->strays && i < search->units.count; i++)
		vector_release(&search->strays[i].statements);
	free(search->strays);
	vector_release(&search->extents);
	vector_release(&search->units);
	unit_losses_release(&search->losses);
}

static struct dwfind_error *add_function(struct search *search, struct site_set *set,
					 const struct definition *definition, site_list *sites)
{
	size_t first = sites->count;
	TRY(definition_sites_between(set, definition, search->choice, sites));
	struct extent extent = {definition->file, {definition->decl_line, definition->decl_line}};
	for (size_t i = first; i < sites->count; i++)
		if (sites->items[i].line > extent.lines.last)
			extent.lines.last = sites->items[i].line;
	struct extent *previous =
		search->extents.count ? &search->extents.items[search->extents.count - 1] : NULL;
	if (!previous || previous->file != extent.file || previous->lines.last < extent.lines.first)
		return VECTOR_PUSH(&search->extents, extent);
	if (extent.lines.last > previous->lines.last)
		previous->lines.last = extent.lines.last;
	return NULL;
}

static bool is_accounted_for(const struct search *search, const struct source_file *file,
			     uint32_t line)
{
	const struct extent *all = search->extents.items;
	size_t after =
		PARTITION_POINT(i, search->extents.count,
				all[i].file == file ? all[i].lines.first <= line
						    : strcmp(all[i].file->path, file->path) < 0);
	return after > 0 && all[after - 1].file == file && line <= all[after - 1].lines.last;
}

static struct dwfind_error *add_stray(const struct unit *unit, const struct line_row *row,
				      const struct source_file *file, owned_row_list *statements)
{
	const struct function_index *index;
	TRY(unit_function_index(unit, &index));
	const struct function_tree *tree = index->tree;
	const struct function_die *die = function_index_innermost(index, row->address);
	if (die) {
		const struct function_die *outer = function_outermost(tree, die);
		struct identity identity;
		TRY(function_identify(tree, outer, &identity));
		/* The row of an opening brace, for which the declaration line stands. */
		if (identity.file == file && row->view == 0 && !row->ends_prologue &&
		    outer->range_count > 0 &&
		    row->address == function_ranges(tree, outer).items[0].low)
			return NULL;
	}
	return VECTOR_PUSH(statements, (struct owned_row){row, file, tree, die, NULL});
}

/* Assembly, and fragments that a function of another file includes. */
static struct dwfind_error *find_strays(const struct search *search, const struct unit *unit,
					struct unit_strays *strays)
{
	uint32_t limit;
	TRY(unit_file_limit(unit, &limit));
	AUTO_FREE const struct source_file **matching =
		calloc(limit + 1, sizeof(const struct source_file *));
	TRY_ALLOC(matching);
	for (uint32_t i = 0; i < limit; i++) {
		matching[i] = unit_file_matching(unit, i, search->pattern);
		strays->lists_file |= matching[i] != NULL;
	}
	if (!strays->lists_file)
		return NULL;
	const struct line_table *lines;
	TRY(unit_lines(unit, &lines));
	VECTOR_FOREACH(sequence, &lines->sequences) {
		VECTOR_FOREACH(row, &sequence->rows) {
			const struct source_file *file =
				row->file < limit ? matching[row->file] : NULL;
			if (file && row->is_statement && row->line > 0 &&
			    row->line >= search->choice.lines.first &&
			    row->line <= search->choice.lines.last &&
			    (!search->choice.column || row->column == search->choice.column) &&
			    row->address < sequence->high &&
			    !is_accounted_for(search, file, row->line))
				TRY(add_stray(unit, row, file, &strays->statements));
		}
	}
	return NULL;
}

static struct dwfind_error *find_strays_step(void *data, size_t index)
{
	struct search *search = data;
	const struct unit *unit = search->units.items[index];
	return unit_losses_add(&search->losses, unit,
			       find_strays(search, unit, &search->strays[index]));
}

struct dwfind_error *file_line_sites(struct site_set *set, const char *pattern,
				     struct line_choice choice, site_list *sites)
{
	struct image *image = set->image;
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	CLEANUP(search_release)
	struct search search = {.pattern = pattern, .choice = choice};
	struct lookup *lookup = &set->file_lookup;
	lookup_release(lookup);
	TRY(lookup_function(image, NULL, pattern, lookup));
	TRY(lookup_add_caveat(lookup, site_caveats(set, NULL)));
	VECTOR_FOREACH(definition, &lookup->definitions)
		TRY(add_function(&search, set, definition, sites));

	TRY(units_listing_file(info, pattern, &search.units));
	TRY_ALLOC(search.strays = calloc(search.units.count + 1, sizeof(*search.strays)));
	TRY(parallel_for(image_context(image)->jobs, search.units.count, find_strays_step,
			 &search));
	TRY(unit_losses_add_caveat(&search.losses, info, site_caveats(set, NULL)));
	bool is_listed = lookup->definitions.count > 0;
	for (size_t i = 0; i < search.units.count; i++) {
		is_listed |= search.strays[i].lists_file;
		TRY(rows_to_sites(&search.strays[i].statements, sites));
	}
	line_sites_sort(sites);
	return is_listed ? NULL : no_such_source_file(info, pattern);
}
