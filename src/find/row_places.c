#include "find/row_places.h"

#include "dwarf/lines.h"
#include "functions/function_index.h"

#include <dwarf.h>
#include <sys/param.h>

/* An assembler gives no row to data, so the row in force may be the previous function's. */
static const struct line_row *first_row(const struct line_table *lines,
					const struct instance *instance)
{
	uint64_t end = instance->entry + 1;
	VECTOR_FOREACH(range, &instance->ranges)
		if (range->low == instance->entry && range->high > end)
			end = range->high;
	struct line_span rows = line_rows_between(lines, instance->entry, end);
	return rows.count > 0 ? rows.items : line_row_at(lines, instance->entry);
}

/* Where `row` stands in the instance's own source: a callee's row is at the inlined call. */
static struct source_place own_place(const struct function_index *index,
				     const struct instance *instance, const struct line_row *row,
				     uint64_t address)
{
	uint32_t file = row->file, line = row->line;
	const struct function_die *die = function_index_innermost(index, address);
	for (; die && die != instance->die && die->is_inlined;
	     die = function_parent(index->tree, die)) {
		file = die->call_file;
		line = die->call_line;
	}
	if (instance->die->is_inlined && die != instance->die)
		return (struct source_place){0};
	const struct source_file *source = unit_file(index->tree->unit, file);
	return (struct source_place){source, source ? line : 0};
}

static void keep_earlier(struct source_place *place, struct source_place other)
{
	if (other.line && (!place->line || (other.file == place->file && other.line < place->line)))
		*place = other;
}

struct source_place first_place(const struct instance *instance)
{
	const struct line_table *lines;
	const struct function_index *index;
	AUTO_ERROR struct dwfind_error *error = unit_lines(instance->tree->unit, &lines);
	if (!error)
		error = unit_function_index(instance->tree->unit, &index);
	const struct line_row *first = error ? NULL : first_row(lines, instance);
	if (!first)
		return (struct source_place){0};
	struct source_place place =
		own_place(index, instance, first, MAX(first->address, instance->entry));
	if (instance->tree->language != DW_LANG_Go)
		return place;
	/* Without a prologue, the first instruction may be any statement's. */
	VECTOR_FOREACH(range, &instance->ranges) {
		struct line_span rows = line_rows_between(lines, range->low, range->high);
		VECTOR_FOREACH(row, &rows)
			keep_earlier(&place, own_place(index, instance, row, row->address));
	}
	return place;
}

void place_by_rows(struct definition *definition)
{
	struct source_place place = {0};
	VECTOR_FOREACH(instance, &definition->instances) {
		struct source_place own =
			instance->tree ? first_place(instance) : (struct source_place){0};
		if (own.line && instance->kind == INSTANCE_COPY) {
			place = own;
			break;
		}
		keep_earlier(&place, own);
	}
	if (!place.line)
		return;
	definition->file = place.file;
	definition->is_placed_by_rows = definition->decl_line == 0;
	/* Go gives a function that is ever inlined its line, but no file. */
	if (definition->is_placed_by_rows || place.line < definition->decl_line)
		definition->decl_line = place.line;
}
