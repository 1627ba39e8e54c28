/* From a link address to its symbol, source line and inline frames. */
#ifndef ADDRESS_LOCATE_H
#define ADDRESS_LOCATE_H

#include "base/basis.h"
#include "functions/folding.h"

/* An unknown string is NULL, and an unknown number is 0. The image owns what these point to. */
struct source_frame {
	const char *function;
	const char *file;
	uint32_t line;
	uint32_t column;
};

struct source_location {
	const struct symbol *symbol; /* NULL where none holds the address. */
	/*
	 * Innermost first: each but the last is inlined into the next. Where the debuginfo has no
	 * function, one frame bears the name of the symbol or PLT stub. With no symbol or line
	 * either, there is none.
	 */
	VECTOR(struct source_frame) frames;
	folded_list folded; /* Other functions that were folded into the same code. */
	/* Why debuginfo that would have told more is missing or unreadable; else NULL. */
	const struct dwfind_error *problem;
	const struct basis *basis; /* Never NULL. */
};

#define AUTO_SOURCE_LOCATION CLEANUP(source_location_release)

/*
 * Fills a location that is zeroed, or that an earlier call filled. For a return address, pass one
 * less. Fails only for lack of memory, and gives no warning. Safe in the steps of a parallel loop.
 * A unit is indexed on first use; after that a call costs a few binary searches.
 */
MUST_USE struct dwfind_error *locate_address(struct image *image, uint64_t address,
					     struct source_location *location);
/* The same where the symbol is known, which decides between functions folded together. */
MUST_USE struct dwfind_error *locate_in_symbol(struct image *image, const struct symbol *symbol,
					       uint64_t address, struct source_location *location);
/*
 * A unit that claims the address, or NULL. Called ahead of a parallel loop, it also lets opening
 * the debuginfo use all threads.
 */
MUST_USE struct dwfind_error *locate_unit(struct image *image, uint64_t address,
					  const struct unit **unit);
void source_location_release(struct source_location *location);

#endif
