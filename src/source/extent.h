/* Where a function's body starts and ends in its source, which DWARF does not record. */
#ifndef SOURCE_EXTENT_H
#define SOURCE_EXTENT_H

#include "source/clues.h"
#include "source/source_text.h"

struct function_text {
	const struct source_text *source;
	const char *body; /* Its opening brace. NULL where there is no source in C or C++. */
};

/*
 * The line of the closing brace of the function that `clues` describe. For one that a macro makes,
 * it is the later of the macro's end and the body that follows it. Where the text shows no end, it
 * is the last line that has code.
 */
uint32_t function_end_line(const struct source_text *source, const struct source_clues *clues);
/* The first brace after the head of a C or C++ function, or NULL. A macro may have none of its own.
 */
const char *function_body(const struct source_text *source, const struct source_clues *clues);
/* The line that declares a function whose first code is on `decl_line`; 0 where none shows. */
uint32_t function_head_above(const struct source_text *source, const struct source_clues *clues);
/* A quick test, which may give false also for a line that is far below the function. */
bool function_ends_above(const struct source_text *source, uint32_t decl_line, uint32_t line);

#endif
