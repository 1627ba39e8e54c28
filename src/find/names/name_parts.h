/* A C++ or Rust name, cut at each "::" that no bracket holds. */
#ifndef FIND_NAMES_NAME_PARTS_H
#define FIND_NAMES_NAME_PARTS_H

#include "base/arena.h"

#include <stdbool.h>
#include <stddef.h>

enum {
	MAX_NAME_PARTS = 32, /* Further scopes stay in the last part. */
};

/* A piece of a longer string. An absent one has length 0. */
struct slice {
	const char *start;
	size_t length;
};

/* In fill<int>(int) const: "fill", "<int>", "(int)" and " const". */
struct name_part {
	struct slice base; /* All of "<T as Trait>", "(anonymous namespace)" or "{lambda()#1}". */
	struct slice arguments;
	struct slice parameters;
	struct slice qualifiers;
};

struct name_parts {
	struct name_part items[MAX_NAME_PARTS];
	size_t count;
	bool is_absolute; /* It starts with "::". */
};

void name_split(struct slice name, struct name_parts *parts);

struct slice slice_of(const char *string);
bool slice_is(struct slice slice, const char *string);
bool slice_starts_with(struct slice slice, const char *prefix);
/* Just after the bracket that closes the one at `open`, else `end`. */
const char *bracket_end(const char *open, const char *end);
bool is_operator_name(struct slice base);
/* Of the words, such as "virtual thunk to ", that make a name that of a helper. Else 0. */
size_t special_prefix_length(const char *name);
/* What follows a name that single or double quotes enclose, as perf takes it; else NULL. */
const char *quoted_end(const char *start);
/* A copy of a typed name, with only those backslashes that a glob needs. NULL without memory. */
char *unescaped_name(const char *start, const char *end, struct arena *arena);

#endif
