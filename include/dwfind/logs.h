/* Reports of crashes, line by line: those of programs, and the rest of a kernel's oops. */
#ifndef DWFIND_LOGS_H
#define DWFIND_LOGS_H

#include <dwfind/address.h>
#include <dwfind/shown.h>

/*
 * Reads the sanitizers' frames, those of glibc's backtrace_symbols(), and the kernel's lines about
 * a program's fault. It opens the files that they name. It needs the lines in order, from one
 * thread.
 */
struct dwfind_symbolizer;

DWFIND_API struct dwfind_error *dwfind_symbolizer_new(struct dwfind_context *context,
						      struct dwfind_symbolizer **symbolizer);
/* Opens a file as dwfind_target_open() does. It stands for any with its build ID, or else its name.
 */
DWFIND_API struct dwfind_error *dwfind_symbolizer_add_file(struct dwfind_symbolizer *symbolizer,
							   const char *name);
/*
 * Resolves each frame of a line, which may have none. Failures are as for dwfind_resolve_queries().
 * The caller frees the result, before the symbolizer.
 */
DWFIND_API struct dwfind_error *dwfind_symbolizer_read(struct dwfind_symbolizer *symbolizer,
						       const char *line,
						       struct dwfind_addresses **addresses);
DWFIND_API void dwfind_symbolizer_free(struct dwfind_symbolizer *symbolizer);

/* One instruction of an oops's "Code:" line. */
struct dwfind_oops_instruction {
	const struct dwfind_oops_instruction *next;
	int64_t distance;   /* From the one that the line marks, where the processor was. */
	const char *place;  /* SYMBOL+0xOFFSET, or NULL. */
	const char *bytes;  /* In hex, grouped as the line has them. */
	const char *text;   /* NULL where the bytes are no whole instruction. */
	const char *target; /* The place that it jumps to or calls, or NULL. */
};

/* A variable whose value follows from an oops's registers alone. */
struct dwfind_oops_variable {
	const struct dwfind_oops_variable *next;
	const char *function;
	const char *registers;		  /* Those that it takes, such as "rdi" or "rax, rdx". */
	const struct dwfind_shown *value; /* This has its name. */
};

/* What a "Code:" line adds, or the line that ends a dump of registers. */
struct dwfind_oops_detail {
	const struct dwfind_oops_detail *next;
	size_t lead; /* How much of the line's start is the log's own, such as a time. */
	const struct dwfind_oops_instruction *instructions;
	const struct dwfind_oops_variable *variables; /* The innermost function's first. */
};

/* dwfind_oops_read(), with the details. There may be none; they are freed with `addresses`. */
DWFIND_API struct dwfind_error *dwfind_oops_read_details(struct dwfind_oops *oops, const char *line,
							 struct dwfind_addresses **addresses,
							 const struct dwfind_oops_detail **details);

#endif
