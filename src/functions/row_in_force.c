/* The row in force at an address, if it is that of the function there. */
#include "functions/rows.h"

#include <dwarf.h>

/* One line of assembly may be a macro that defines several functions. */
static bool may_share_rows(const struct function_tree *tree)
{
	return tree->language == DW_LANG_Mips_Assembler;
}

/* How far below a function's declaration a sequence starts; the most there is, if not below. */
static uint32_t distance_from(const struct identity *function, const struct unit *unit,
			      const struct line_sequence *sequence)
{
	const struct line_row *first = sequence->rows.items;
	if (sequence->rows.count == 0 || first->line < function->decl_line ||
	    unit_file(unit, first->file) != function->file)
		return UINT32_MAX;
	return first->line - function->decl_line;
}

static struct dwfind_error *row_among_sequences(struct function_ref owner,
						const struct line_table *table, uint64_t address,
						const struct line_row **row)
{
	*row = line_row_at(table, address);
	if (!*row)
		return NULL;
	const struct line_sequence *sequences = table->sequences.items;
	size_t after = PARTITION_POINT(i, table->sequences.count, sequences[i].low <= address);
	if (after < 2 || sequences[after - 2].low != sequences[after - 1].low)
		return NULL;

	struct identity function;
	TRY(function_identify(owner.tree, owner.die, &function));
	uint32_t least = UINT32_MAX;
	for (size_t at = after; at > 0 && sequences[at - 1].low == sequences[after - 1].low; at--) {
		const struct line_sequence *sequence = &sequences[at - 1];
		struct line_span rows = sequence->rows;
		uint32_t distance = distance_from(&function, owner.tree->unit, sequence);
		size_t before = PARTITION_POINT(i, rows.count, rows.items[i].address <= address);
		if (distance < least && before > 0 && address < sequence->high) {
			least = distance;
			*row = &rows.items[before - 1];
		}
	}
	return NULL;
}

struct dwfind_error *function_row_at(struct function_ref owner, uint64_t address,
				     const struct line_row **row)
{
	*row = NULL;
	const struct line_table *lines;
	AUTO_ERROR struct dwfind_error *error = unit_lines(owner.tree->unit, &lines);
	if (error)
		return take_if_fatal(&error);
	TRY(row_among_sequences(owner, lines, address, row));
	if (*row && !function_holds(owner.tree, owner.die, (*row)->address) &&
	    !may_share_rows(owner.tree))
		*row = NULL;
	return NULL;
}

struct dwfind_error *symbol_row_at(const struct unit *unit, const struct symbol *symbol,
				   uint64_t address, const struct line_row **row)
{
	const struct line_table *lines;
	AUTO_ERROR struct dwfind_error *error = unit_lines(unit, &lines);
	*row = error ? NULL : line_row_at(lines, address);
	if (!*row || !symbol || (*row)->address >= symbol->address)
		return take_if_fatal(&error);
	const struct function_tree *tree;
	error = unit_functions(unit, &tree);
	if (!error && !may_share_rows(tree))
		*row = NULL;
	return take_if_fatal(&error);
}
