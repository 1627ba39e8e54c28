/* DWARF expressions as text. */
#ifndef DWARF_VALUES_EXPRESSION_TEXT_H
#define DWARF_VALUES_EXPRESSION_TEXT_H

#include "base/text.h"
#include "dwarf/values/operations.h"
#include "target/image.h"

enum expression_style {
	EXPRESSION_AS_DUMPED, /* "DW_OP_breg7 +8, DW_OP_deref" */
	EXPRESSION_IN_BRIEF,  /* "rsp+8, deref" */
};

/* Appends the operations in their order. False where they end in damage. */
bool expression_write(const struct image *image, struct bytes expression,
		      struct operand_sizes sizes, enum expression_style style, struct text *text);

/* By the ABI's name, or else as "reg17". */
void register_write(const struct image *image, uint64_t number, struct text *text);
/* In hex, with spaces. */
void block_write(struct bytes block, struct text *text);

#endif
