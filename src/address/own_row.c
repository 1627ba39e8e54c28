#include "address/own_row.h"

#include <dwarf.h>

/* One line of assembly may be a macro that defines several functions. */
static bool may_share_rows(const struct unit_index *index)
{
	return !index->tree || index->tree->language == DW_LANG_Mips_Assembler;
}

bool claim_owns_row(const struct claim *claim, const struct line_row *row)
{
	return function_holds(claim->index->tree, claim->function, row->address) ||
	       may_share_rows(claim->index);
}

const struct line_row *own_row_of_symbol(const struct unit_index *index,
					 const struct symbol *symbol, uint64_t address)
{
	const struct line_row *row = index->lines ? line_row_at(index->lines, address) : NULL;
	bool is_earlier = row && symbol && row->address < symbol->address;
	return is_earlier && !may_share_rows(index) ? NULL : row;
}
