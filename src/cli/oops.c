/* --oops: a kernel's log, written back with source lines. */
#include "log_filter.h"

static struct dwfind_error *read_with_details(void *oops, const char *line,
					      struct dwfind_addresses **addresses,
					      const struct dwfind_oops_detail **details)
{
	return dwfind_oops_read_details(oops, line, addresses, details);
}

static struct dwfind_error *read_places(void *oops, const char *line,
					struct dwfind_addresses **addresses,
					const struct dwfind_oops_detail **details)
{
	(void)details;
	return dwfind_oops_read(oops, line, addresses);
}

/* To other actions, -k only says where the module of -m is. A log has frames of both. */
static struct dwfind_error *open_kernel_and_modules(const struct command *command,
						    struct dwfind_target **target)
{
	struct command first = *command;
	if (command->vmlinux)
		first.module = NULL;
	struct dwfind_error *error = command_open_target(&first, target);
	if (!error && command->module && command->vmlinux)
		error = dwfind_target_add_module(*target, command->module);
	for (size_t i = 0; !error && i < command->more_modules.count; i++)
		error = dwfind_target_add_module(*target, command->more_modules.items[i]);
	return error;
}

enum exit_status run_oops(struct command *command)
{
	struct dwfind_target *target = NULL;
	struct dwfind_oops *oops = NULL;
	struct dwfind_error *error =
		open_kernel_and_modules(command, &target) ?: dwfind_oops_new(target, &oops);
	bool is_brief = command->format && strcmp(command->format, "lines") == 0;
	const struct log_filter filter = {
		.read = is_brief ? read_places : read_with_details,
		.reader = oops,
		.if_none_seen = "the input has no address of the form SYMBOL+0xOFFSET/0xSIZE; for "
				"bare addresses, use -A",
		.if_none_decoded = "no address could be decoded; name the vmlinux of the kernel "
				   "that crashed with -k",
	};
	enum exit_status status = error ? report_error(error) : filter_logs(command, &filter);
	dwfind_oops_free(oops);
	dwfind_target_close(target);
	return status;
}
