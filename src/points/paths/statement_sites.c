#include "points/paths/statement_sites.h"

#include "points/entry/inlined_entries.h"
#include "points/paths/placement.h"

enum {
	/* One row in so many may point between the words of a source that is the compiled one. */
	STRAY_ROW_SHARE = 10,
};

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
	const struct host *host;
	struct line_choice choice;
	owned_row_list rows;
	node_list code_lines;
	struct statement_graph graph;
	node_list chosen;
	struct entries entries;
	struct labelled_copy copy;
};

static void search_release(struct search *search)
{
	vector_release(&search->rows);
	vector_release(&search->code_lines);
	statement_graph_release(&search->graph);
	vector_release(&search->chosen);
	entries_release(&search->entries);
	labelled_copy_release(&search->copy);
}

static int by_number(const void *left, const void *right)
{
	return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static struct dwfind_error *gather_code_lines(struct search *search)
{
	const struct host *host = search->host;
	const struct function_die *all = host->tree->functions.items;
	TRY(host_rows(host, (struct line_bounds){0, UINT32_MAX}, ROWS_ALL, &search->rows));
	VECTOR_FOREACH(at, &search->rows)
		TRY(VECTOR_PUSH(&search->code_lines, at->row->line));
	VECTOR_FOREACH(instance, &host->instances)
		for (const struct function_die *callee = (*instance)->die + 1;
		     callee < all + (*instance)->die->end; callee = all + callee->end)
			TRY(VECTOR_PUSH(&search->code_lines, callee->call_line));
	VECTOR_SORT(&search->code_lines, by_number);
	VECTOR_UNIQUE(&search->code_lines, by_number);
	return NULL;
}

static struct line_set code_lines(const struct search *search)
{
	return (struct line_set){search->code_lines.items, search->code_lines.count};
}

/* GCC records no checksum, so an edited source shows only by the columns of the rows. */
static bool fits_rows(const struct search *search)
{
	const struct statement *braces = search->graph.statements.items;
	size_t strays = 0;
	VECTOR_FOREACH(at, &search->rows)
		strays += at->row->column && !source_has_token_at(search->graph.source,
								  at->row->line, at->row->column);
	return strays <= search->rows.count / STRAY_ROW_SHARE &&
	       line_set_meets(code_lines(search), braces[FUNCTION_START].line,
			      braces[FUNCTION_END].line);
}

/* One that leaves no trace may be a declaration or an empty macro, unless it shows a decision. */
static bool has_effect(const struct search *search, const struct statement *statement)
{
	if (line_set_meets(code_lines(search), statement->line,
			   source_line_number(search->graph.source, statement->end - 1)))
		return true;
	return (statement->kind == STATEMENT_JUMP || statement->starts_arm) &&
	       !statement->may_be_left_out;
}

static struct dwfind_error *choose_statements(struct search *search)
{
	const struct statement_graph *graph = &search->graph;
	struct line_choice choice = search->choice;
	uint32_t named = choice.column ? statement_at(graph, choice.lines.first, choice.column)
				       : NO_STATEMENT;
	for (uint32_t i = FUNCTION_END + 1; i < graph->statements.count; i++) {
		const struct statement *statement = &graph->statements.items[i];
		bool is_chosen =
			choice.column
				? i == named
				: statement->starts_line && statement->line >= choice.lines.first &&
					  statement->line <= choice.lines.last &&
					  statement->line > search->host->definition->decl_line;
		if (is_chosen && has_effect(search, statement))
			TRY(VECTOR_PUSH(&search->chosen, i));
	}
	return NULL;
}

/* What the entry of a copy misses, so do the statements that follow it unconditionally. */
static const char *entry_doubt(const struct search *search, uint32_t statement)
{
	for (uint32_t i = FUNCTION_END + 1; i < statement; i++)
		if (search->graph.statements.items[i].kind != STATEMENT_PLAIN)
			return NULL;
	VECTOR_FOREACH(entry, &search->entries.taken)
		if (entry->instance == search->copy.instance && entry->doubt)
			return entry->doubt;
	return NULL;
}

static struct dwfind_error *add_copy(struct search *search, const struct instance *instance,
				     struct line_verdicts *verdicts, site_list *sites)
{
	const struct host *host = search->host;
	TRY(labelled_copy_choose(&search->copy, instance, &search->rows, &search->entries.taken));
	AUTO_PASSAGES struct passages passages = {0};
	TRY(passages_find(&search->copy, &passages));
	AUTO_PLACER struct placer placer = {.copy = &search->copy, .passages = &passages};
	VECTOR_FOREACH(statement, &search->chosen) {
		size_t first = sites->count;
		uint32_t line = search->choice.column
					? search->choice.lines.first
					: search->graph.statements.items[*statement].line;
		bool is_whole;
		TRY(place_statement(&placer, *statement, sites, &is_whole));
		if (!is_whole)
			TRY(VECTOR_PUSH(&verdicts->missed_lines, line));
		for (struct site *site = sites->items + first; site < sites->items + sites->count;
		     site++) {
			site->file = host->definition->file;
			site->line = line;
			site->doubt = site->doubt ?: entry_doubt(search, *statement);
		}
		enum line_verdict verdict = sites->count > first ? LINE_PLACED : LINE_UNPLACED;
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

static bool is_part_of_another(const struct host *host, const struct instance *instance)
{
	const struct function_die *parent = function_parent(host->tree, instance->die);
	if (instance->kind != INSTANCE_CONTINUATION || !instance->die->is_inlined)
		return false;
	VECTOR_FOREACH(other, &host->instances)
		if ((*other)->die == parent)
			return true;
	return false;
}

struct dwfind_error *host_statement_sites(const struct host *host, struct function_text text,
					  struct line_choice choice, struct line_verdicts *verdicts,
					  site_list *sites)
{
	CLEANUP(search_release) struct search search = {.host = host, .choice = choice};
	TRY(gather_code_lines(&search));
	TRY(statement_graph_read(text.source, text.body, code_lines(&search), &search.graph));
	if (search.graph.statements.count == 0 || !fits_rows(&search))
		return NULL;
	verdicts->has_source = true;
	TRY(choose_statements(&search));
	search.copy = (struct labelled_copy){.host = host, .source = &search.graph};
	if (search.chosen.count > 0)
		TRY(function_graph(host->tree, host->die, &search.copy.code));
	if (!search.copy.code)
		return NULL;
	TRY(labelled_copy_open(&search.copy));
	TRY(host_inlined_entries(host, &search.entries));
	VECTOR_FOREACH(instance, &host->instances)
		if (!is_part_of_another(host, *instance))
			TRY(add_copy(&search, *instance, verdicts, sites));
	return NULL;
}
