/* Whether a function is one that a typed name means, in C, C++, Rust or Go. */
#ifndef FIND_NAMES_NAMES_H
#define FIND_NAMES_NAMES_H

#include "base/nearest.h"
#include "find/names/name_parts.h"
#include "functions/identity.h"
#include "target/symbols.h"

enum name_style {
	NAME_PATH,   /* fill, depot::Bin::fill(int), <T as Trait>::f; also a mangled name. */
	NAME_DOTTED, /* main.handle, pkg.(*T).Method; also a symbol such as f.isra.0. */
	NAME_GLOB,
};

struct name_pattern {
	const char *text; /* As typed, without a version. */
	const char *version;
	struct slice special; /* Words such as "virtual thunk to ", which `text` lacks. */
	enum name_style style;
	struct name_parts parts; /* Of a NAME_PATH. */
	const char *last;	 /* The function's own name, without scopes or arguments. */
	/* What the scan looks for: see units_mentioning(). NULL where every unit must be read. */
	const char *stem;
};

MUST_USE struct dwfind_error *name_pattern_parse(const char *typed, struct arena *arena,
						 struct name_pattern *pattern);

/* A quick test of a DIE's own name or linkage name. It passes all that the full test would. */
bool name_may_match(const struct name_pattern *pattern, struct function_ref function);
MUST_USE struct dwfind_error *name_matches(const struct name_pattern *pattern,
					   struct function_ref function,
					   const struct identity *identity, bool *matches);

/* The same for a qualified name alone, so parameters are not compared. */
MUST_USE struct dwfind_error *name_means(const struct name_pattern *pattern, const char *name,
					 bool *matches);

/* Appends the symbols in code that the name means, or whose names are keys of `known`. */
MUST_USE struct dwfind_error *symbols_matching(struct image *image,
					       const struct name_pattern *pattern,
					       const struct map *known, symbol_list *found);

/* Appends a function's own name, or its whole name in Go, if the pattern may be a slip for it. */
MUST_USE struct dwfind_error *name_offer(near_name_list *near, const struct name_pattern *pattern,
					 const char *name);

/* The name without the arguments of templates or generics. NULL without memory. */
const char *name_without_arguments(const char *name, struct arena *arena);
/* The same with no scopes either; a Go name stays whole. */
const char *own_name(const char *name, struct arena *arena);

#endif
