#include "points/entry/entry_rows.h"

static bool is_named_by_die(const struct owned_row *row)
{
	const struct function_die *die = row->die;
	return die->has_entry_pc && die->entry_pc == row->row->address &&
	       die->entry_view == row->row->view;
}

/* In a function that a macro defines, the statement after an entry row has the very same place. */
static bool is_from_macro(const owned_row_list *rows)
{
	for (size_t i = 1; i < rows->count; i++) {
		const struct owned_row *entry = &rows->items[i - 1], *next = &rows->items[i];
		if (entry->row + 1 == next->row && entry->row->address == next->row->address &&
		    entry->row->column == next->row->column && !is_named_by_die(next) &&
		    (is_named_by_die(entry) || next->instance->kind != INSTANCE_CONTINUATION))
			return true;
	}
	return false;
}

/* A macro that makes a function and its caller gives the rows of both the same place. */
static bool shares_place_with_caller(const struct host *host, const struct identity *identity)
{
	VECTOR_FOREACH(instance, &host->instances) {
		const struct function_die *die = (*instance)->die;
		if ((*instance)->kind == INSTANCE_INLINED &&
		    die->call_line == identity->decl_line &&
		    die->call_column == identity->decl_column &&
		    unit_file(host->tree->unit, die->call_file) == identity->file)
			return true;
	}
	return false;
}

struct dwfind_error *host_entry_rows(const struct host *host, owned_row_list *rows)
{
	struct identity identity;
	TRY(function_identify(host->tree, host->instances.items[0]->die, &identity));
	if (identity.decl_column == 0 || shares_place_with_caller(host, &identity))
		return NULL;
	uint32_t line = host->definition->decl_line;
	TRY(host_rows(host, (struct line_bounds){line, line}, ROWS_STATEMENTS, rows));
	if (is_from_macro(rows))
		rows->count = 0;
	size_t kept = 0;
	VECTOR_FOREACH(row, rows)
		if (row->row->column == identity.decl_column && row->die->is_inlined)
			rows->items[kept++] = *row;
	rows->count = kept;
	return NULL;
}
