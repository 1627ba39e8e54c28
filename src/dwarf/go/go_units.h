/*
 * Go's own tables, read as units. A unit is a run of one package's functions. It has facts, files,
 * lines and a tree of functions like any other, but no DIEs, and so no variables or types.
 */
#ifndef DWARF_GO_GO_UNITS_H
#define DWARF_GO_GO_UNITS_H

#include "dwarf/function_tree.h"
#include "dwarf/lines.h"
#include "go/tables.h"

struct go_unit {
	const struct go_tables *tables;
	struct {
		const struct go_function *items;
		size_t count;
	} functions;
	struct range code;
	uint32_t file_list;
	uint32_t file_count;
};

/* Fills the debuginfo's list of units. */
MUST_USE struct dwfind_error *go_units_list(struct debuginfo *info, const struct go_tables *tables);

struct unit_facts go_unit_facts(const struct go_unit *unit);
/* NULL where the index names no file. */
const char *go_unit_path(const struct go_unit *unit, uint32_t index);
/* Leaves the rows of each sequence with only their count. */
MUST_USE struct dwfind_error *go_unit_lines(const struct unit *unit, struct line_table *table);
MUST_USE struct dwfind_error *go_unit_functions(const struct unit *unit,
						struct function_tree *tree);
/* Whether `word` may be in the name of one of its functions, inlined or not. */
bool go_unit_mentions(const struct go_unit *unit, const char *word);
/*
 * Go gives line 1 to the jump of an empty endless loop, so that a debugger's step ends. This gives
 * it the loop's line, in the rows of one function, whether they are from DWARF or not.
 */
void go_mend_empty_loops(struct line_row *rows, size_t count);

#endif
