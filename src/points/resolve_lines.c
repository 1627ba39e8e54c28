/* FUNC:N, FUNC:*, FILE:N[:COLUMN] and ;PATTERN. */
#include "base/text.h"
#include "points/clues.h"
#include "points/lines/declarations.h"
#include "points/lines/pattern.h"
#include "points/resolvers.h"

enum {
	FIRST_REACH = 32,
	REACH_GROWTH = 16,
	LAST_REACH = 8192,
};

static struct dwfind_error *add_line_site(struct site_set *set, struct site *site)
{
	site->shown.kind = DWFIND_SITE_LINE;
	if (site->lacks_source)
		TRY(caveat_suggest(site_caveats(set, NULL), DWFIND_MESSAGE_NOTE,
				   REMEDY(ADD_SOURCE_DIR, NULL), "no-source",
				   "%s is not found or does not fit, so only the line table places "
				   "its lines. The source would give more and truer sites.",
				   site->file->path));
	return site_set_add(set, site);
}

/* The lines with code on either side of one that has none; 0 for none. */
static struct line_bounds neighbours(const site_list *sites, uint64_t line)
{
	struct line_bounds nearest = {0};
	VECTOR_FOREACH(site, sites) {
		if (site->line < line && site->line > nearest.first)
			nearest.first = site->line;
		if (site->line > line && (nearest.last == 0 || site->line < nearest.last))
			nearest.last = site->line;
	}
	return nearest;
}

static struct dwfind_error *no_code(struct site_set *set, const struct point *point,
				    const site_list *sites, uint32_t base)
{
	const char *name = point->function ? point->function : point->file;
	struct line_bounds nearest = neighbours(sites, (uint64_t)base + point->line);
	AUTO_TEXT struct text advice = {0};
	if (nearest.first && nearest.last)
		text_printf(&advice, "The nearest lines with code are %s:%u and %s:%u.", name,
			    nearest.last - base, name, nearest.first - base);
	else if (nearest.first || nearest.last)
		text_printf(&advice, "The nearest line with code is %s:%u, the %s.", name,
			    (nearest.first ? nearest.first : nearest.last) - base,
			    nearest.first ? "last" : "first");
	else
		text_append(&advice, "No line of it has any.");
	if (point->function && point->line >= base && !nearest.last)
		text_printf(&advice, " Lines of a function count from its declaration, on line %u.",
			    base);
	struct source_text *source = NULL;
	const struct site *near = sites->count ? sites->items : NULL;
	bool lacks_source = near && near->definition && lines_need_source(near->file);
	if (lacks_source)
		TRY(definition_source(set->image, near->definition, &source));
	lacks_source &= !source;
	if (lacks_source)
		text_append(&advice, "\nWith its source, a line that is only a way out of a branch "
				     "can be probed too.");
	return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
				       "%s:%u has no code to probe: no statement starts on that "
				       "line, or the compiler dropped or merged it\n%s",
				       name, point->line, text_string(&advice)),
			     lacks_source ? REMEDY(ADD_SOURCE_DIR, NULL) : NULL);
}

/* Sites cost time, so the search for the lines around one with no code widens by steps. */
static struct dwfind_error *no_code_in_file(struct site_set *set, const struct point *point)
{
	AUTO_VECTOR site_list sites = {0};
	struct line_bounds nearest = {0};
	for (uint64_t reach = FIRST_REACH; !nearest.first || !nearest.last; reach *= REACH_GROWTH) {
		bool is_last = reach > LAST_REACH;
		struct line_bounds around = {point->line > reach ? point->line - (uint32_t)reach
								 : 0,
					     point->line + (uint32_t)reach};
		sites.count = 0;
		TRY(file_line_sites(set, point->file,
				    is_last ? EVERY_LINE : (struct line_choice){around, 0},
				    &sites));
		nearest = neighbours(&sites, point->line);
		if (is_last)
			break;
	}
	VECTOR_FOREACH(site, &sites)
		if (site->line == point->line)
			return error_new(
				DWFIND_ERROR_NOT_FOUND,
				"%s:%u has no statement with code at column %u\nColumns count "
				"bytes, from 1. Without one, the line's first statement is probed.",
				point->file, point->line, point->column);
	return no_code(set, point, &sites, 0);
}

static struct dwfind_error *no_match(const struct point *point)
{
	const char *name = point->function ? point->function : point->file;
	return error_suggest(
		error_new(
			DWFIND_ERROR_NOT_FOUND,
			"no line of %s that has code matches '%s'\nA pattern must match the whole "
			"line.",
			name, point->pattern),
		REMEDY(LIST_LINES, name));
}

static struct dwfind_error *add_function_lines(struct site_set *set, const struct point *point,
					       const struct definition *definition)
{
	AUTO_VECTOR site_list sites = {0};
	if (point->kind == POINT_PATTERN || point->kind == POINT_EVERY_LINE) {
		TRY(definition_line_sites(set, definition, &sites));
		if (point->pattern)
			TRY(pattern_keep_sites(set->image, definition, point->pattern, &sites));
	} else if (point->line <= UINT32_MAX - definition->decl_line) {
		uint32_t line = definition->decl_line + point->line;
		TRY(definition_sites_between(set, definition, (struct line_choice){{line, line}, 0},
					     &sites));
	}
	VECTOR_FOREACH(site, &sites)
		TRY(add_line_site(set, site));
	return NULL;
}

struct dwfind_error *resolve_function_lines(struct site_set *set, const struct point *point)
{
	const struct lookup *lookup = &set->lookup;
	TRY(find_declarations(set, &set->lookup));
	const struct definition *with_lines = NULL;
	VECTOR_FOREACH(definition, &lookup->definitions) {
		if (!definition->file)
			continue;
		with_lines = with_lines ? with_lines : definition;
		TRY(add_function_lines(set, point, definition));
	}
	if (set->sites.count > 0)
		return NULL;
	if (!with_lines && lookup->missing)
		return error_prefix(error_copy(lookup->missing), "the lines of '%s' need debuginfo",
				    point->function);
	if (!with_lines)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "only the symbol table knows '%s', so it has no lines\nProbe its "
				 "entry, or %s+OFFSET.",
				 point->function, point->function);
	if (point->kind == POINT_PATTERN)
		return no_match(point);
	AUTO_VECTOR site_list sites = {0};
	TRY(definition_line_sites(set, with_lines, &sites));
	return no_code(set, point, &sites, with_lines->decl_line);
}

struct dwfind_error *resolve_file_lines(struct site_set *set, const struct point *point)
{
	AUTO_VECTOR site_list sites = {0};
	if (point->kind == POINT_PATTERN) {
		TRY(file_line_sites(set, point->file, EVERY_LINE, &sites));
		TRY(pattern_keep_sites(set->image, NULL, point->pattern, &sites));
	} else {
		TRY(file_line_sites(set, point->file,
				    (struct line_choice){{point->line, point->line}, point->column},
				    &sites));
	}
	VECTOR_FOREACH(site, &sites) {
		if (site->file != sites.items[0].file && site[-1].file == sites.items[0].file)
			TRY(caveat_note(site_caveats(set, NULL), "several-files",
					"'%s' matches more than one file, such as %s and %s",
					point->file, sites.items[0].file->path, site->file->path));
		TRY(add_line_site(set, site));
	}
	if (sites.count > 0)
		return NULL;
	if (point->kind == POINT_PATTERN)
		return no_match(point);
	return no_code_in_file(set, point);
}
