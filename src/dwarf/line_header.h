/* The header of a unit's line program. */
#ifndef DWARF_LINE_HEADER_H
#define DWARF_LINE_HEADER_H

#include "dwarf/forms.h"

struct line_header {
	struct unit_view view; /* With the version and sizes of the line program. */
	uint8_t instruction_size;
	bool default_is_statement;
	int8_t line_base;
	uint8_t line_range; /* Never 0. */
	uint8_t opcode_base;
	const uint8_t *operand_counts; /* Of the opcodes from 1 up to `opcode_base`. */
	struct cursor tables;	       /* The directories and the files. */
	struct cursor program;
};

/* For a unit with no line program, `view.header.version` is 0. */
MUST_USE struct dwfind_error *line_header_read(const struct unit *unit, struct line_header *header);

#endif
