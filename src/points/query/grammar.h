/* perf's grammars for a probe point and for a range of lines. */
#ifndef POINTS_QUERY_GRAMMAR_H
#define POINTS_QUERY_GRAMMAR_H

#include "base/arena.h"

#include <dwfind/target.h>
#include <stdbool.h>
#include <stdint.h>

enum point_kind {
	POINT_ENTRY,	     /* FUNC[@FILE] */
	POINT_RETURN,	     /* FUNC[@FILE]%return */
	POINT_OFFSET,	     /* FUNC[@FILE]+OFFSET */
	POINT_FUNCTION_LINE, /* FUNC[@FILE]:N, from the declaration line */
	POINT_FILE_LINE,     /* FILE:N[:COLUMN] */
	POINT_EVERY_LINE,    /* FUNC[@FILE]:* */
	POINT_PATTERN,	     /* FUNC[@FILE];PATTERN or FILE;PATTERN */
	POINT_ADDRESS,	     /* 0xADDRESS */
	POINT_MARKER,	     /* %sdt_PROVIDER:NAME */
	POINT_EXIT,	     /* FUNC[@FILE]%exit */
	POINT_CALL,	     /* FUNC[@FILE]%call[(CALLEE)] */
};

/* What is absent is NULL or 0. Backslashes that only hid a character from the grammar are gone. */
struct point {
	const char *text; /* As typed. */
	enum point_kind kind;
	const char *function; /* Of a marker, its name. */
	const char *file;
	const char *provider; /* Without "sdt_"; "*" where the marker names none. */
	const char *pattern;
	const char *callee;
	uint32_t line;
	uint32_t column;
	uint64_t offset; /* Or the address. */
};

/*
 * Fails with USAGE, pointing at the place. The target tells whether a word such as main.c is a
 * function; with NULL it is a file.
 */
MUST_USE struct dwfind_error *point_parse(struct dwfind_target *target, const char *text,
					  struct arena *arena, struct point *point);

/*
 * Where the point at the start of `text` ends: at the first space that is neither escaped nor
 * part of a name, as in "f(int, int) const" or "operator new". It checks nothing.
 */
const char *point_end(const char *text);

#define LAST_LINE UINT32_MAX

/* FUNC[@FILE][:A[+N|-B]] or FILE[:A[+N|-B]] */
struct line_range {
	const char *function;
	const char *file;
	/* Inclusive; in a function, counted from its declaration line. By default 0 and LAST_LINE.
	 */
	uint32_t first;
	uint32_t last;
};

/* As point_parse(). */
MUST_USE struct dwfind_error *line_range_parse(struct dwfind_target *target, const char *text,
					       struct arena *arena, struct line_range *range);

#endif
