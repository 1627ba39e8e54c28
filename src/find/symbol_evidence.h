/* Code that no DIE of the name claims: what its symbol, and its line rows, say of it. */
#ifndef FIND_SYMBOL_EVIDENCE_H
#define FIND_SYMBOL_EVIDENCE_H

#include "dwarf/lines.h"
#include "find/definitions.h"
#include "find/matches.h"

/*
 * Whether a DIE with no address, declared at `file` and `decl_line`, is the definition of the
 * code of `symbol`, rather than a prototype that lacks its mark.
 */
bool rows_show_definition(const struct unit *unit, const struct line_table *lines,
			  const struct source_file *file, uint32_t decl_line,
			  const struct symbol *symbol);

/* Adds the matching symbols that the findings so far leave out. */
MUST_USE struct dwfind_error *findings_add_symbols(struct findings *findings,
						   const struct query *query);

#endif
