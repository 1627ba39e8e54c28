#include "points/paths/host_source.h"

#include "points/entry/inlined_entries.h"
#include "points/paths/carried_doubts.h"
#include "points/paths/merged_cases.h"

enum {
	/* One row in so many may point between the words of a source that is the compiled one. */
	STRAY_ROW_SHARE = 10,
};

static struct dwfind_error *gather_code_lines(struct host_source *read)
{
	const struct host *host = read->host;
	const struct function_die *all = host->tree->functions.items;
	TRY(host_rows(host, (struct line_bounds){0, UINT32_MAX}, ROWS_ALL, &read->rows));
	VECTOR_FOREACH(at, &read->rows)
		TRY(VECTOR_PUSH(&read->code_lines, at->row->line));
	VECTOR_FOREACH(instance, &host->instances)
		for (const struct function_die *callee = (*instance)->die + 1;
		     callee < all + (*instance)->die->end; callee = all + callee->end)
			TRY(VECTOR_PUSH(&read->code_lines, callee->call_line));
	VECTOR_SORT(&read->code_lines, compare_uint32);
	VECTOR_UNIQUE(&read->code_lines, compare_uint32);
	return NULL;
}

static struct line_set code_lines(const struct host_source *read)
{
	return (struct line_set){read->code_lines.items, read->code_lines.count};
}

/* GCC records no checksum, so an edited source shows only by the columns of the rows. */
static bool fits_rows(const struct host_source *read)
{
	const struct statement *braces = read->graph.statements.items;
	size_t strays = 0;
	VECTOR_FOREACH(at, &read->rows)
		strays += at->row->column &&
			  !source_has_token_at(read->graph.source, at->row->line, at->row->column);
	return strays <= read->rows.count / STRAY_ROW_SHARE &&
	       line_set_meets(code_lines(read), braces[FUNCTION_START].line,
			      braces[FUNCTION_END].line);
}

/* One that leaves no trace may be a declaration or an empty macro, unless it shows a decision. */
bool statement_has_effect(const struct host_source *read, const struct statement *statement)
{
	if (line_set_meets(code_lines(read), statement->line,
			   source_line_number(read->graph.source, statement->end - 1)))
		return true;
	return (statement->kind == STATEMENT_JUMP || statement->starts_arm) &&
	       !statement->may_be_left_out;
}

bool is_part_of_another(const struct host *host, const struct instance *instance)
{
	const struct function_die *parent = function_parent(host->tree, instance->die);
	if (instance->kind != INSTANCE_CONTINUATION || !instance->die->is_inlined)
		return false;
	VECTOR_FOREACH(other, &host->instances)
		if ((*other)->die == parent)
			return true;
	return false;
}

struct dwfind_error *host_source_read(const struct host *host, struct function_text text,
				      struct host_source *read)
{
	*read = (struct host_source){.host = host};
	TRY(gather_code_lines(read));
	if (text.body)
		TRY(statement_graph_read(text.source, text.body, code_lines(read), &read->graph));
	if (read->graph.statements.count > 0 && !fits_rows(read))
		statement_graph_release(&read->graph);
	return NULL;
}

struct dwfind_error *host_source_open_code(struct host_source *read)
{
	read->copy = (struct labelled_copy){.host = read->host, .source = &read->graph};
	TRY(function_graph(read->host->tree, read->host->die, &read->copy.code));
	if (!read->copy.code)
		return NULL;
	TRY(labelled_copy_open(&read->copy));
	return host_inlined_entries(read->host, &read->entries);
}

struct dwfind_error *host_source_passages(struct host_source *read, const struct instance *instance,
					  struct passages *passages)
{
	TRY(labelled_copy_choose(&read->copy, instance, &read->rows, &read->entries.taken));
	TRY(passages_find(&read->copy, passages));
	TRY(doubt_merged_cases(&read->copy, passages));
	return carry_doubts(&read->graph, passages);
}

void host_source_release(struct host_source *read)
{
	vector_release(&read->rows);
	vector_release(&read->code_lines);
	statement_graph_release(&read->graph);
	entries_release(&read->entries);
	labelled_copy_release(&read->copy);
}
