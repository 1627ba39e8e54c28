/* The command under the name of another tool, and what those modes share. */
#ifndef CLI_DROP_IN_H
#define CLI_DROP_IN_H

#include "output.h"

#include <dwfind/records.h>

#define UNKNOWN_WORD "??"

/* These tools end with EXIT_FAILURE for any fault. */
typedef int tool_runner(struct dwfind_context *context, int argc, char **argv);

tool_runner run_addr2line;
tool_runner run_llvm_addr2line;
tool_runner run_llvm_symbolizer;

/* The tool that a program's name stands for, or NULL. */
tool_runner *tool_named(const char *program);
/* Reads each @FILE among the arguments, and runs the tool without warnings. */
int run_tool(tool_runner *run, struct dwfind_context *context, int argc, char **argv);

PRINTF_LIKE(1, 2) _Noreturn void tool_fails(const char *format, ...);
/* Reports an error and ends the program. NULL passes. */
void tool_requires(struct dwfind_error *error);

/* A bare name is a file of the current folder. */
struct dwfind_error *tool_open(struct dwfind_context *context, const char *path,
			       struct dwfind_target **target);

/* An address, as dwfind_read_records() takes it. */
struct tool_address {
	const char *section;
	uint64_t number;
};

/* False unless SYMBOL+OFFSET is one place in the code. The target owns the section's name. */
bool tool_find_symbol(struct dwfind_target *target, const char *symbol, uint64_t offset,
		      struct tool_address *address);

/* Of symbols that start together, the biggest. `prefers_last` decides a tie. NULL for none. */
const struct dwfind_recorded_symbol *biggest_symbol(const struct dwfind_recorded_symbol *symbols,
						    bool prefers_last);

#endif
