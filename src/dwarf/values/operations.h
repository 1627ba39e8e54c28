/* The operations of a DWARF expression. libdw 0.188 rejects a whole list for one that it lacks. */
#ifndef DWARF_VALUES_OPERATIONS_H
#define DWARF_VALUES_OPERATIONS_H

#include "base/cursor.h"

/* The literals, registers and based registers come as DW_OP_constu, DW_OP_regx and DW_OP_bregx. */
struct operation {
	uint8_t code;
	uint64_t first; /* Signed operands are extended. */
	uint64_t second;
	struct bytes block;
};

struct operand_sizes {
	uint8_t address;
	uint8_t reference; /* Of an offset into .debug_info. */
};

/* An unknown operation fails the cursor. */
struct operation operation_read(struct cursor *cursor, struct operand_sizes sizes);

#endif
