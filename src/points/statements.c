#include "points/statements.h"

#include "base/text.h"

static int by_line_of_copy(const struct statement *a, const struct statement *b)
{
	if (a->die != b->die)
		return ORDER((uintptr_t)a->die, (uintptr_t)b->die);
	if (a->file != b->file)
		return ORDER((uintptr_t)a->file, (uintptr_t)b->file);
	return ORDER(a->row->line, b->row->line);
}

static int by_line_and_address(const void *left, const void *right)
{
	const struct statement *a = left;
	const struct statement *b = right;
	int order = by_line_of_copy(a, b);
	if (order == 0)
		order = ORDER(a->row->address, b->row->address);
	return order != 0 ? order : ORDER(a->row->view, b->row->view);
}

/* Optimising GCC marks each start of a statement. Others mark each return to a line too. */
static bool marks_only_starts(const struct function_tree *tree)
{
	return tree->producer && starts_with(tree->producer, "GNU ") &&
	       strstr(tree->producer, " -O") && !strstr(tree->producer, " -O0");
}

static struct dwfind_error *add_line(const struct statement *rows, size_t count,
				     line_site_list *sites)
{
	uint32_t first_column = UINT32_MAX;
	for (size_t i = 0; i < count; i++)
		if (rows[i].row->column < first_column)
			first_column = rows[i].row->column;
	bool has_copies = marks_only_starts(rows->tree);
	for (const struct statement *at = rows; at < rows + (has_copies ? count : 1); at++)
		if (!has_copies || at->row->column == first_column)
			TRY(VECTOR_PUSH(sites,
					(struct line_site){
						.file = at->file,
						.line = at->row->line,
						.address = at->row->address,
						.view = at->row->view,
						.tree = at->die ? at->tree : NULL,
						.die = at->die,
						.instance = at->instance,
						.chosen_by = "a statement row of the line table",
					}));
	return NULL;
}

struct dwfind_error *statements_to_sites(statement_list *statements, line_site_list *sites)
{
	VECTOR_SORT(statements, by_line_and_address);
	for (size_t first = 0, end = 0; first < statements->count; first = end) {
		while (end < statements->count &&
		       by_line_of_copy(&statements->items[first], &statements->items[end]) == 0)
			end++;
		TRY(add_line(&statements->items[first], end - first, sites));
	}
	return NULL;
}
