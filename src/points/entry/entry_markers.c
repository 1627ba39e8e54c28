#include "points/entry/entry_markers.h"

static const struct instance *instance_around(const struct host *host, const struct instance *inner)
{
	const struct function_die *parent = function_parent(host->tree, inner->die);
	VECTOR_FOREACH(at, &host->instances)
		if ((*at)->die == parent)
			return *at;
	return inner;
}

static bool is_named_by_die(const struct owned_row *row)
{
	const struct function_die *die = row->die;
	return die->has_entry_pc && die->entry_pc == row->row->address &&
	       die->entry_view == row->row->view;
}

/* In a function that a macro defines, the statement after a marker has the very same place. */
static bool is_from_macro(const owned_row_list *rows)
{
	for (size_t i = 1; i < rows->count; i++) {
		const struct owned_row *marker = &rows->items[i - 1], *next = &rows->items[i];
		if (marker->row + 1 == next->row && marker->row->address == next->row->address &&
		    marker->row->column == next->row->column && !is_named_by_die(next) &&
		    (is_named_by_die(marker) || next->instance->kind != INSTANCE_CONTINUATION))
			return true;
	}
	return false;
}

struct dwfind_error *host_entry_markers(const struct host *host, owned_row_list *markers)
{
	struct identity identity;
	TRY(function_identify(host->tree, host->instances.items[0]->die, &identity));
	if (identity.decl_column == 0)
		return NULL;
	uint32_t line = host->definition->decl_line;
	TRY(host_rows(host, (struct line_bounds){line, line}, ROWS_STATEMENTS, markers));
	if (is_from_macro(markers))
		markers->count = 0;
	size_t kept = 0;
	VECTOR_FOREACH(row, markers)
		if (row->row->column == identity.decl_column && row->die->is_inlined)
			markers->items[kept++] = *row;
	markers->count = kept;
	/* Of two markers at the start of a split-off part, only the second is the part's. */
	for (struct owned_row *row = markers->items; kept > 1; row++, kept--)
		if (row->instance->kind == INSTANCE_CONTINUATION && !is_named_by_die(row) &&
		    row[1].row->address == row->row->address)
			row->instance = instance_around(host, row->instance);
	return NULL;
}
