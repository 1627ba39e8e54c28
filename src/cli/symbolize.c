/* --symbolize: a program's report, written back with source lines. */
#include "log_filter.h"

static struct dwfind_error *read_frames(void *symbolizer, const char *line,
					struct dwfind_addresses **addresses,
					const struct dwfind_oops_detail **details)
{
	(void)details;
	return dwfind_symbolizer_read(symbolizer, line, addresses);
}

enum exit_status run_symbolize(struct command *command)
{
	if (command->vmlinux || command->module)
		usage_error(
			"--symbolize reads the reports of programs; for a kernel's, use --oops");
	if (command->pid || command->target_ns)
		usage_error("--symbolize takes its files from the report; for those of a "
			    "container, use --sysroot");
	struct dwfind_symbolizer *symbolizer = NULL;
	struct dwfind_error *error = dwfind_symbolizer_new(command->context, &symbolizer);
	if (!error && command->exec)
		error = dwfind_symbolizer_add_file(symbolizer, command->exec);
	for (size_t i = 0; !error && i < command->operands.count; i++)
		error = dwfind_symbolizer_add_file(symbolizer, command->operands.items[i]);
	const struct log_filter filter = {
		.read = read_frames,
		.reader = symbolizer,
		.names_functions = true,
		.if_none_seen = "the input has no unsymbolized frame of a sanitizer, none of "
				"backtrace_symbols(), and no \"segfault at\" line with a file; "
				"for a kernel's oops, use --oops, and for bare addresses, -A",
		.if_none_decoded = "no frame could be decoded; name the files that crashed after "
				   "the report, or their root with --sysroot",
	};
	enum exit_status status = error ? report_error(error) : filter_logs(command, &filter);
	dwfind_symbolizer_free(symbolizer);
	return status;
}
