/*
 * Whose a line row is. Addresses alone cannot tell, for two reasons.
 *
 * A row stays in force until the next, even across the start of another function. GCC writes none
 * for the padding of -fpatchable-function-entry, nor always for the start of a cold part.
 *
 * GCC also puts a caller's statements inside an inlined copy's ranges, and the copy's own outside
 * them. So a row goes by its line to a source function, and only then by its address to a copy.
 */
#ifndef FUNCTIONS_ROWS_H
#define FUNCTIONS_ROWS_H

#include "dwarf/lines.h"
#include "functions/instance.h"

/* An out-of-line function's row at `address`, or NULL. Folded ones each have a sequence there. */
MUST_USE struct dwfind_error *function_row_at(struct function_ref owner, uint64_t address,
					      const struct line_row **row);
/* The row at `address`, for code that no DIE claims. NULL if it starts before `symbol` does. */
MUST_USE struct dwfind_error *symbol_row_at(const struct unit *unit, const struct symbol *symbol,
					    uint64_t address, const struct line_row **row);

/* Both are included. */
struct line_bounds {
	uint32_t first;
	uint32_t last;
};

struct instance_span {
	const struct instance *const *items;
	size_t count;
};

/* Some copies of one source function, which all lie in one out-of-line function. */
struct copies {
	const struct source_file *file;
	uint32_t decl_line;
	const char *name; /* With no scope. */
	struct range_span host_ranges;
	struct instance_span instances; /* At least one, in file order. Each has a DIE. */
};

/* A row, and the copy of a function that it belongs to. */
struct owned_row {
	const struct line_row *row;
	const struct source_file *file;
	const struct function_tree *tree;
	const struct function_die *die; /* NULL in code that has no DIE. */
	const struct instance *instance;
};

typedef VECTOR(struct owned_row) owned_row_list;

enum row_choice {
	ROWS_STATEMENTS,
	ROWS_ALL,
};

/* Appends the rows that the copies have for some of their lines, in the line table's order. */
MUST_USE struct dwfind_error *copies_rows(const struct copies *copies, struct line_bounds bounds,
					  enum row_choice choice, owned_row_list *rows);

/* Optimising GCC has a statement row for each statement. Others, for each return to a line too. */
bool marks_statements(const struct function_tree *tree);

#endif
