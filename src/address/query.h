/* The ways to write an address. */
#ifndef ADDRESS_QUERY_H
#define ADDRESS_QUERY_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A word such as "add" is both a name and a number. */
struct address_query {
	const char *module;   /* NULL for none. */
	const char *build_id; /* The module's, in hex, where an oops gives it. */
	const char *name;     /* A symbol or a section. NULL for what can only be a number. */
	uint64_t number;
	uint64_t offset;
	uint64_t size; /* That the kernel gave for the symbol; 0 for none. */
	bool is_number;
	bool has_offset;
};

/* Fails with USAGE. The strings of the query go in `arena`. */
MUST_USE struct dwfind_error *address_query_parse(const char *text, struct arena *arena,
						  struct address_query *query);

#endif
