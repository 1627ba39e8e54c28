#include "drop_in.h"

#include <dwfind/address.h>
#include <inttypes.h>

#define HAVE_DECL_BASENAME 1 /* Or libiberty.h declares it again. */
#include <libiberty/libiberty.h>

/* A tool's name may have a machine before it, or a version after it. */
tool_runner *tool_named(const char *program)
{
	const char *name = basename(program);
	if (strstr(name, "llvm-symbolizer"))
		return run_llvm_symbolizer;
	if (strstr(name, "llvm-addr2line"))
		return run_llvm_addr2line;
	return strstr(name, "addr2line") ? run_addr2line : NULL;
}

int run_tool(tool_runner *run, struct dwfind_context *context, int argc, char **argv)
{
	char **expanded = argv;
	expandargv(&argc, &expanded);
	/* The tools' callers pass standard error on to their own users. */
	output_configure(context, COLOR_NEVER, VERBOSITY_QUIET);
	int status = run(context, argc, expanded);
	stop_if_memory_ran_out();
	if (expanded != argv)
		freeargv(expanded);
	dwfind_context_free(context);
	return status;
}

void tool_fails(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = new_text_from(format, arguments);
	va_end(arguments);
	report_failure(EXIT_NO_ANSWER, "%s", text);
	free(text);
	exit(EXIT_FAILURE);
}

/* A remedy would name a flag that these tools lack. */
void tool_requires(struct dwfind_error *error)
{
	if (!error)
		return;
	report_failure(EXIT_NO_ANSWER, "%s", dwfind_error_message(error));
	dwfind_error_free(error);
	exit(EXIT_FAILURE);
}

struct dwfind_error *tool_open(struct dwfind_context *context, const char *path,
			       struct dwfind_target **target)
{
	AUTO_FREE char *spelt = new_text("%s%s", strchr(path, '/') ? "" : "./", path);
	return dwfind_target_open(context, spelt, target);
}

bool tool_find_symbol(struct dwfind_target *target, const char *symbol, uint64_t offset,
		      struct tool_address *address)
{
	/* perf sends a comma after each address, and a search for such a name reads the debuginfo.
	 */
	if (strcmp(symbol, ",") == 0)
		return false;
	AUTO_FREE char *query = new_text("%s+0x%" PRIx64, symbol, offset);
	struct dwfind_addresses *found;
	tool_requires(dwfind_resolve_queries(target, (const char *[]){query}, 1, NULL, &found));
	const struct dwfind_address *place = found->items[0];
	bool is_found = !place->error;
	if (is_found)
		*address = (struct tool_address){place->section, place->address};
	dwfind_addresses_free(found);
	if (!is_found)
		return false;
	/* Only in a relocatable file does the number count from its section. */
	struct dwfind_records *records;
	tool_requires(dwfind_read_records(target, NULL, address->number, 0, &records));
	if (records->section && address->section && strcmp(records->section, address->section) == 0)
		address->section = NULL;
	dwfind_records_free(records);
	return true;
}

const struct dwfind_recorded_symbol *biggest_symbol(const struct dwfind_recorded_symbol *symbols,
						    bool prefers_last)
{
	const struct dwfind_recorded_symbol *best = symbols;
	for (const struct dwfind_recorded_symbol *each = symbols; each; each = each->next)
		if (each->size > best->size || (prefers_last && each->size == best->size))
			best = each;
	return best;
}
