/* What debuginfo says of a piece of source: enough to tell the right file, and a function in it. */
#ifndef SOURCE_CLUES_H
#define SOURCE_CLUES_H

#include "dwarf/files.h"

struct source_clues {
	const struct source_file *file;
	/* The word that declares a function in the file, such as "fill" for depot::Bin::fill<int>.
	 */
	const char *word;
	size_t word_length; /* 0 where no function, or none with a name in the source, is known. */
	uint32_t decl_line;
	uint32_t last_code_line;
};

#endif
