/* The way that one call took through a function's source. <dwfind/trace.h> gives these. */
#ifndef DWFIND_PATH_H
#define DWFIND_PATH_H

#include <stdbool.h>
#include <stddef.h>

enum dwfind_line_kind {
	DWFIND_LINE_PLAIN,
	DWFIND_LINE_CONDITION, /* Of an `if`, a `switch` or a loop. */
	DWFIND_LINE_CASE,      /* The label that a `switch` chose. */
	DWFIND_LINE_JUMP,      /* return, goto, break or continue */
};

struct dwfind_path_line {
	const char *function; /* NULL where unknown. */
	const char *file;
	unsigned line;
	unsigned depth; /* 0 in the function itself, 1 in one that is inlined into it, and so on. */
	/* The line of the source, with no terminator. NULL where that is not found. */
	const char *text;
	size_t text_length;
	enum dwfind_line_kind kind;
	bool is_sure;	  /* Otherwise the code fits another reading too, or only rows were read. */
	bool follows_gap; /* Lines that ran before it are missing. */
};

struct dwfind_path {
	const struct dwfind_path_line *const *items; /* As they ran. */
	size_t count;
	/* The `return` that was taken, or the closing brace. It is one of the items, or NULL. */
	const struct dwfind_path_line *exit;
	bool has_gap; /* Lines may be missing, also where none is marked. */
};

#endif
