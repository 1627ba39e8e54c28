/* Line tables that keep their sequences and views, which libdw's lose. */
#ifndef DWARF_LINES_H
#define DWARF_LINES_H

#include "dwarf/debuginfo.h"

struct line_row {
	uint64_t address;
	uint32_t line;
	uint32_t file; /* For unit_file(). */
	uint32_t column;
	uint16_t view; /* Counts the earlier rows at this address. */
	bool is_statement;
	bool ends_prologue;
};

struct line_span {
	const struct line_row *items;
	size_t count;
};

/* A run of rows over contiguous code, in address order, without the row that ends it. */
struct line_sequence {
	uint64_t low;
	uint64_t high;
	struct line_span rows;
};

/* Few readers want these, so they stay out of the rows. */
struct row_discriminator {
	uint32_t row;
	uint32_t value;
};

struct line_table {
	VECTOR(struct line_sequence) sequences; /* By address; none of discarded code. */
	VECTOR(struct line_row) rows;
	VECTOR(struct row_discriminator) discriminators; /* By row. None is 0. */
};

/* Decodes a table for the caller to release. A unit with no line program gives an empty one. */
MUST_USE struct dwfind_error *line_table_read(const struct unit *unit, struct line_table *table);
void line_table_release(struct line_table *table);
/* The same, decoded on first use and owned by the debuginfo. */
MUST_USE struct dwfind_error *unit_lines(const struct unit *unit, const struct line_table **table);

/* NULL where no sequence holds `address`. */
const struct line_sequence *line_sequence_at(const struct line_table *table, uint64_t address);
struct line_span sequence_rows_between(const struct line_sequence *sequence, uint64_t low,
				       uint64_t high);
/* The row in force at `address`: the last one at or before it in its sequence. Else NULL. */
const struct line_row *line_row_at(const struct line_table *table, uint64_t address);
/* Tells blocks of one line apart, for a row of `table`. 0 for none. */
uint32_t line_discriminator(const struct line_table *table, const struct line_row *row);
/* The rows from `low` up to `high`, of the sequence that holds `low`. */
struct line_span line_rows_between(const struct line_table *table, uint64_t low, uint64_t high);

#endif
