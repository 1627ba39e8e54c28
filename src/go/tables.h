/*
 * The tables by which Go's runtime names its own frames, known as .gopclntab, in the layouts of Go
 * 1.18 on. No stripping removes them.
 */
#ifndef GO_TABLES_H
#define GO_TABLES_H

#include "base/cursor.h"
#include "base/range.h"

/* What the tables give for each instruction of a function. */
enum go_column {
	GO_FRAME_SIZE, /* How far the stack pointer is below where it was at the entry. */
	GO_FILE,       /* For go_file_path(). */
	GO_LINE,
	GO_CALL, /* The innermost inlined call, or -1. */
	GO_COLUMNS,
};

struct go_function {
	const char *name;
	uint64_t entry;
	uint32_t size;
	uint32_t start_line;	      /* 0 before Go 1.20. */
	uint32_t file_list;	      /* That of its package. */
	uint32_t columns[GO_COLUMNS]; /* Offsets in `steps`; 0 for one that is absent. */
	uint32_t calls;		      /* An offset in `function_data`. */
	bool is_assembly;
	bool is_outermost; /* No stack goes on beyond it. */
};

/* The part of a table's addresses from `offset` on lies at `code`. Big programs have several. */
struct go_text_part {
	uint64_t offset;
	struct range code;
};

/* Where the linker put things, which the tables themselves do not say. */
struct go_layout {
	struct bytes tables; /* These two may reach past their true ends. */
	struct bytes function_data;
	VECTOR(struct go_text_part) text;
	uint8_t address_size;
	bool big_endian;
};

struct go_tables {
	struct bytes names; /* It and `paths` are cut to end at a terminator. */
	struct bytes file_lists;
	struct bytes paths;
	struct bytes steps;
	struct bytes function_data;
	uint8_t instruction_unit;
	bool big_endian;
	bool has_start_lines;		      /* From Go 1.20 on. */
	VECTOR(struct go_function) functions; /* By address. They do not overlap. */
};

enum go_header_kind {
	GO_HEADER_NONE,
	GO_HEADER_TOO_OLD,
	GO_HEADER_KNOWN,
};

enum go_header_kind go_header_kind(struct bytes tables, bool big_endian);

/* Reads the list of functions. The error is a clause, with no file's name. */
MUST_USE struct dwfind_error *go_tables_read(const struct go_layout *layout,
					     struct go_tables *tables);
void go_tables_release(struct go_tables *tables);

/* C code that Go's linker placed has a name and nothing else. */
static inline bool go_function_is_described(const struct go_function *function)
{
	return function->columns[GO_FRAME_SIZE] != 0;
}

/* NULL where no function holds `address`. */
const struct go_function *go_function_at(const struct go_tables *tables, uint64_t address);
/* NULL for an offset at which no name starts. */
const char *go_name_at(const struct go_tables *tables, uint32_t offset);
/* NULL for a file that no code is left of. */
const char *go_file_path(const struct go_tables *tables, uint32_t file_list, uint32_t file);

/* "the tables of NAME are damaged: what", as an UNREADABLE error. */
MUST_USE NEVER_NULL struct dwfind_error *go_function_damaged(const struct go_function *function,
							     const char *what);

#endif
