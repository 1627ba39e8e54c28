#include "points/lines/line_sites.h"

#include "points/entry/entries.h"
#include "points/entry/inlined_entries.h"
#include "points/lines/statements.h"

#include <dwarf.h>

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

/* The declaration line stands for the entry, and so takes the place of the opening brace. */
static bool is_entry_row(const struct definition *definition, const struct owned_row *statement)
{
	const struct line_row *row = statement->row;
	const struct instance *instance = statement->instance;
	if (row->line == definition->decl_line)
		return true;
	/* Go has no row for the brace, so the first may be a statement's. */
	return instance->tree->language != DW_LANG_Go && !instance->die->is_inlined &&
	       row->address == instance->entry && row->view == 0 && !row->ends_prologue;
}

static uint64_t line_key(const struct definition *definition, const struct instance *instance,
			 uint32_t line)
{
	return (uint64_t)(instance - definition->instances.items) << 32 | line;
}

static struct dwfind_error *add_inlined_call(const struct host *host, const struct instance *caller,
					     const struct function_die *callee, site_list *sites)
{
	AUTO_ENTRIES struct entries entries = {0};
	TRY(inlined_call_entries(host, callee, &entries));
	VECTOR_FOREACH(entry, &entries.taken)
		TRY(VECTOR_PUSH(
			sites,
			(struct site){
				.file = host->definition->file,
				.line = callee->call_line,
				.address = entry->address,
				.view = entry->view,
				.tree = host->tree,
				.die = caller->die,
				.instance = caller,
				.chosen_by =
					"the entry of the function that the line calls, inlined",
				.doubt = entry->doubt,
			}));
	return NULL;
}

/* A line that only calls an inlined function may have no row of its own. */
static struct dwfind_error *add_inlined_calls(const struct host *host,
					      const struct instance *instance,
					      struct line_bounds bounds, struct map *covered,
					      site_list *sites)
{
	const struct definition *definition = host->definition;
	const struct function_tree *tree = instance->tree;
	const struct function_die *end = tree->functions.items + instance->die->end;
	for (const struct function_die *child = instance->die + 1; child < end;
	     child = tree->functions.items + child->end) {
		uint64_t key = line_key(definition, instance, child->call_line);
		if (!child->is_inlined || (child->range_count == 0 && !child->has_entry_pc) ||
		    child->call_line <= definition->decl_line || child->call_line < bounds.first ||
		    child->call_line > bounds.last || map_get(covered, key) ||
		    unit_file(tree->unit, child->call_file) != definition->file)
			continue;
		size_t before = sites->count;
		TRY(add_inlined_call(host, instance, child, sites));
		if (sites->count > before)
			TRY(map_put(covered, key, covered));
	}
	return NULL;
}

struct search {
	struct line_bounds bounds;
	VECTOR(site_list) by_host;
};

static void search_release(struct search *search)
{
	VECTOR_FOREACH(sites, &search->by_host)
		vector_release(sites);
	vector_release(&search->by_host);
}

static struct dwfind_error *search_host(void *data, const struct host *host, size_t index)
{
	const struct search *search = data;
	const struct definition *definition = host->definition;
	site_list *sites = &search->by_host.items[index];
	AUTO_VECTOR owned_row_list statements = {0};
	TRY(host_rows(host, search->bounds, ROWS_STATEMENTS, &statements));
	AUTO_MAP struct map covered = {0};
	size_t kept = 0;
	VECTOR_FOREACH(statement, &statements) {
		if (is_entry_row(definition, statement))
			continue;
		TRY(map_put(&covered,
			    line_key(definition, statement->instance, statement->row->line),
			    &covered));
		statements.items[kept++] = *statement;
	}
	statements.count = kept;
	TRY(statements_to_sites(&statements, sites));
	VECTOR_FOREACH(instance, &host->instances)
		TRY(add_inlined_calls(host, *instance, search->bounds, &covered, sites));
	return NULL;
}

struct dwfind_error *definition_sites_between(struct site_set *set,
					      const struct definition *definition,
					      struct line_bounds bounds, site_list *sites)
{
	if (!definition->file || bounds.last < definition->decl_line)
		return NULL;
	if (bounds.first <= definition->decl_line)
		TRY(add_entries(set, definition, sites));

	AUTO_HOSTS struct hosts hosts = {0};
	TRY(hosts_gather(definition, &hosts));
	CLEANUP(search_release) struct search search = {.bounds = bounds};
	while (search.by_host.count < hosts.all.count)
		TRY(VECTOR_PUSH(&search.by_host, (site_list){0}));
	TRY(hosts_visit(set, &hosts, search_host, &search));
	VECTOR_FOREACH(found, &search.by_host)
		VECTOR_FOREACH(site, found) {
			site->definition = definition;
			TRY(VECTOR_PUSH(sites, *site));
		}
	return NULL;
}

struct dwfind_error *definition_line_sites(struct site_set *set,
					   const struct definition *definition, site_list *sites)
{
	TRY(definition_sites_between(set, definition, (struct line_bounds){0, UINT32_MAX}, sites));
	line_sites_sort(sites);
	return NULL;
}
