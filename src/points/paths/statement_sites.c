#include "points/paths/statement_sites.h"

#include "points/entry/inlined_entries.h"
#include "points/paths/host_source.h"
#include "points/paths/placement.h"

static uint64_t verdict_key(const struct function_die *copy, uint32_t line)
{
	return copy->id << 24 ^ line;
}

enum line_verdict line_verdict(const struct line_verdicts *verdicts,
			       const struct function_die *copy, uint32_t line)
{
	const enum line_verdict *verdict =
		map_get(&verdicts->by_copy_and_line, verdict_key(copy, line));
	return verdict ? *verdict : LINE_UNTRIED;
}

struct dwfind_error *line_verdict_set(struct line_verdicts *verdicts,
				      const struct function_die *copy, uint32_t line,
				      enum line_verdict verdict)
{
	static enum line_verdict values[] = {LINE_UNTRIED, LINE_PLACED, LINE_UNPLACED};
	return map_put(&verdicts->by_copy_and_line, verdict_key(copy, line), &values[verdict]);
}

void line_verdicts_release(struct line_verdicts *verdicts)
{
	map_release(&verdicts->by_copy_and_line);
	vector_release(&verdicts->missed_lines);
}

struct search {
	struct host_source read;
	struct line_choice choice;
	node_list chosen;
};

static void search_release(struct search *search)
{
	host_source_release(&search->read);
	vector_release(&search->chosen);
}

static struct dwfind_error *choose_statements(struct search *search)
{
	const struct statement_graph *graph = &search->read.graph;
	struct line_choice choice = search->choice;
	uint32_t named = choice.column ? statement_at(graph, choice.lines.first, choice.column)
				       : NO_STATEMENT;
	for (uint32_t i = FUNCTION_END + 1; i < graph->statements.count; i++) {
		const struct statement *statement = &graph->statements.items[i];
		bool is_chosen = choice.column
					 ? i == named
					 : statement->starts_line &&
						   statement->line >= choice.lines.first &&
						   statement->line <= choice.lines.last &&
						   statement->line >
							   search->read.host->definition->decl_line;
		if (is_chosen && statement_has_effect(&search->read, statement))
			TRY(VECTOR_PUSH(&search->chosen, i));
	}
	return NULL;
}

/* An entry's doubt holds up to the first decision, and throughout a copy that shares its code. */
static const char *entry_doubt(const struct search *search, uint32_t statement)
{
	bool follows_entry = true;
	for (uint32_t i = FUNCTION_END + 1; i < statement && follows_entry; i++)
		follows_entry = search->read.graph.statements.items[i].kind == STATEMENT_PLAIN;
	const char *doubt = NULL;
	VECTOR_FOREACH(entry, &search->read.entries.taken)
		if (!doubt && entry->instance == search->read.copy.instance)
			doubt = follows_entry && entry->doubt
					? entry->doubt
					: shared_code_doubt(&search->read.entries, entry);
	return doubt;
}

static struct dwfind_error *add_copy(struct search *search, const struct instance *instance,
				     struct line_verdicts *verdicts, site_list *sites)
{
	const struct host *host = search->read.host;
	AUTO_PASSAGES struct passages passages = {0};
	TRY(host_source_passages(&search->read, instance, &passages));
	AUTO_PLACER struct placer placer = {.copy = &search->read.copy, .passages = &passages};
	bool is_counted = is_counted_with_another(&search->read.entries, instance);
	VECTOR_FOREACH(statement, &search->chosen) {
		size_t first = sites->count;
		uint32_t line = search->choice.column
					? search->choice.lines.first
					: search->read.graph.statements.items[*statement].line;
		bool is_whole = true;
		if (!is_counted)
			TRY(place_statement(&placer, *statement, sites, &is_whole));
		if (!is_whole)
			TRY(VECTOR_PUSH(&verdicts->missed_lines, line));
		for (size_t i = first; i < sites->count; i++) {
			struct site *site = &sites->items[i];
			site->file = host->definition->file;
			site->line = line;
			site->doubt = site->doubt ?: entry_doubt(search, *statement);
		}
		enum line_verdict verdict =
			is_counted || sites->count > first ? LINE_PLACED : LINE_UNPLACED;
		TRY(line_verdict_set(verdicts, instance->die, line, verdict));
		const struct function_die *all = host->tree->functions.items;
		for (const struct function_die *part = instance->die + 1;
		     host->instances.count > 1 && part < all + instance->die->end;
		     part = all + part->end)
			if (is_inlined_part_of(host, part, instance->die))
				TRY(line_verdict_set(verdicts, part, line, verdict));
	}
	return NULL;
}

struct dwfind_error *host_statement_sites(const struct host *host, struct function_text text,
					  struct line_choice choice, struct line_verdicts *verdicts,
					  site_list *sites)
{
	CLEANUP(search_release) struct search search = {.choice = choice};
	TRY(host_source_read(host, text, &search.read));
	if (search.read.graph.statements.count == 0)
		return NULL;
	verdicts->has_source = true;
	TRY(choose_statements(&search));
	if (search.chosen.count > 0)
		TRY(host_source_open_code(&search.read));
	if (!search.read.copy.code)
		return NULL;
	VECTOR_FOREACH(instance, &host->instances)
		if (!is_part_of_another(host, *instance))
			TRY(add_copy(&search, *instance, verdicts, sites));
	return NULL;
}
