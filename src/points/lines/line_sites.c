#include "points/lines/line_sites.h"

#include "points/clues.h"
#include "points/entry/entries.h"
#include "points/lines/declarations.h"
#include "points/lines/row_sites.h"
#include "source/extent.h"

static int by_line_and_address(const void *left, const void *right)
{
	const struct site *a = left;
	const struct site *b = right;
	if (a->file != b->file)
		return strcmp(a->file->path, b->file->path);
	return a->line != b->line ? ORDER(a->line, b->line) : site_order(a, b);
}

void line_sites_sort(site_list *sites)
{
	VECTOR_SORT(sites, by_line_and_address);
}

static struct dwfind_error *add_entries(struct site_set *set, const struct definition *definition,
					site_list *sites)
{
	AUTO_ENTRIES struct entries entries = {0};
	TRY(definition_entries(set, definition, &entries));
	VECTOR_FOREACH(entry, &entries.taken)
		TRY(VECTOR_PUSH(sites, *entry));
	return NULL;
}

struct host_lines {
	site_list sites;
	struct line_verdicts verdicts;
};

struct search {
	struct line_choice choice;
	struct function_text text;
	VECTOR(struct host_lines) by_host;
};

static void search_release(struct search *search)
{
	VECTOR_FOREACH(found, &search->by_host) {
		vector_release(&found->sites);
		line_verdicts_release(&found->verdicts);
	}
	vector_release(&search->by_host);
}

static struct dwfind_error *search_host(void *data, const struct host *host, size_t index)
{
	const struct search *search = data;
	struct host_lines *found = &search->by_host.items[index];
	if (search->text.body)
		TRY(host_statement_sites(host, search->text, search->choice, &found->verdicts,
					 &found->sites));
	return host_row_sites(host, search->choice, &found->verdicts, &found->sites);
}

/* What one copy of a line misses, the point as a whole does. */
static struct dwfind_error *gather(const struct search *search, const struct definition *definition,
				   site_list *sites)
{
	AUTO_MAP struct map missed = {0};
	VECTOR_FOREACH(found, &search->by_host)
		VECTOR_FOREACH(line, &found->verdicts.missed_lines)
			TRY(map_put(&missed, *line, line));
	VECTOR_FOREACH(found, &search->by_host)
		VECTOR_FOREACH(site, &found->sites) {
			site->definition = definition;
			site->lacks_source =
				!found->verdicts.has_source && lines_need_source(definition->file);
			if (!site->doubt && map_get(&missed, site->line))
				site->doubt = "the line may also run on a way that has no site";
			TRY(VECTOR_PUSH(sites, *site));
		}
	return NULL;
}

/* A runtime calls such a body, so no flow graph follows the statements of the source. */
static bool has_moved_body(const struct definition *definition)
{
	VECTOR_FOREACH(instance, &definition->instances)
		if (instance->is_moved_body)
			return true;
	return false;
}

struct dwfind_error *definition_sites_between(struct site_set *set,
					      const struct definition *definition,
					      struct line_choice choice, site_list *sites)
{
	if (!definition->file || choice.lines.last < definition->decl_line)
		return NULL;
	if (choice.lines.first <= definition->decl_line && !choice.column)
		TRY(add_entries(set, definition, sites));
	if (definition->evidence == EVIDENCE_SYMBOL_ONLY)
		return sites_without_die(set->image, definition, choice, sites);

	CLEANUP(search_release) struct search search = {.choice = choice};
	struct source_clues clues = clues_of_definition(definition, &(site_list){0});
	struct source_text *source = NULL;
	if (lines_need_source(definition->file) && definition->decl_line &&
	    !has_moved_body(definition))
		TRY(definition_source(set->image, definition, &source));
	if (source && !function_ends_above(source, definition->decl_line, choice.lines.first))
		search.text = (struct function_text){source, function_body(source, &clues)};
	else if (source)
		return NULL;
	AUTO_HOSTS struct hosts hosts = {0};
	TRY(hosts_gather(definition, &hosts));
	while (search.by_host.count < hosts.all.count)
		TRY(VECTOR_PUSH(&search.by_host, (struct host_lines){0}));
	TRY(hosts_visit(set, &hosts, search_host, &search));
	return gather(&search, definition, sites);
}

struct dwfind_error *definition_line_sites(struct site_set *set,
					   const struct definition *definition, site_list *sites)
{
	TRY(definition_sites_between(set, definition, EVERY_LINE, sites));
	line_sites_sort(sites);
	return NULL;
}
