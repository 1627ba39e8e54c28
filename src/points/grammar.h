/* perf's grammars for a probe point and for a range of lines. */
#ifndef POINTS_GRAMMAR_H
#define POINTS_GRAMMAR_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum point_kind {
	POINT_ENTRY,	     /* FUNC[@FILE] */
	POINT_RETURN,	     /* FUNC[@FILE]%return */
	POINT_OFFSET,	     /* FUNC[@FILE]+OFFSET */
	POINT_FUNCTION_LINE, /* FUNC[@FILE]:N, from the declaration line */
	POINT_FILE_LINE,     /* FILE:N */
	POINT_PATTERN,	     /* FUNC[@FILE];PATTERN or FILE;PATTERN */
	POINT_ADDRESS,	     /* 0xADDRESS */
	POINT_MARKER,	     /* %sdt_PROVIDER:NAME */
};

/* What is absent is NULL or 0. Backslashes that only hid a character from the grammar are gone. */
struct point {
	const char *text; /* As typed. */
	enum point_kind kind;
	const char *function; /* Of a marker, its name. */
	const char *file;
	const char *provider;
	const char *pattern;
	uint32_t line;
	uint64_t offset; /* Or the address. */
};

/* Fails with USAGE, pointing at the place. */
MUST_USE struct dwfind_error *point_parse(const char *text, struct arena *arena,
					  struct point *point);

#endif
