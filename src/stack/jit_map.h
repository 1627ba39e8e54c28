/* perf-PID.map, in which a compiler at run time names its code: lines of "START SIZE NAME". */
#ifndef STACK_JIT_MAP_H
#define STACK_JIT_MAP_H

#include "base/range_index.h"

/* A zeroed map is empty. */
struct jit_map {
	range_index ranges;
	VECTOR(const char *) names;
};

struct jit_symbol {
	const char *name;
	uint64_t start;
	/* Another name that the address had before, or NULL. Code is freed, and lines only added.
	 */
	const char *earlier_name;
};

/* Cuts `text` up, and points into it. Counts the lines that it cannot read. */
MUST_USE struct dwfind_error *jit_map_parse(char *text, struct jit_map *map, size_t *bad_lines);
/* Makes an empty map name one range. The name is not copied. */
MUST_USE struct dwfind_error *jit_map_of_one(const char *name, struct range range,
					     struct jit_map *map);
void jit_map_release(struct jit_map *map);

/* By the last line that holds the address. */
bool jit_map_find(const struct jit_map *map, uint64_t address, struct jit_symbol *symbol);

#endif
