/* -L, -P and -F: where functions and their lines are. */
#include "command.h"
#include "site.h"

#include <dwfind/functions.h>
#include <dwfind/listing.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_listing(const struct dwfind_listing *listing, bool with_branches)
{
	const char *path = listing->source ? listing->source : listing->file;
	unsigned first = listing->first_line - listing->decl_line;
	if (listing->function)
		print_styled(STYLE_HEADING, "<%s@%s:%u>", listing->function, path, first);
	else
		print_styled(STYLE_HEADING, "<%s:%u>", path, first);
	print_newline();
	for (const struct dwfind_line *line = listing->lines; line; line = line->next) {
		bool is_numbered = line->sites || (with_branches && line->branch_sites);
		if (!is_numbered && !line->text)
			continue;
		if (is_numbered)
			print_styled(STYLE_NUMBER, "%7u%c ", line->number - listing->decl_line,
				     line->sites ? ' ' : '?');
		else
			print("%9s", "");
		if (line->text)
			print_source(is_numbered ? STYLE_PLAIN : STYLE_FAINT, line->text,
				     line->length);
		print_newline();
	}
}

static void print_listing_record(const struct dwfind_listing *listing)
{
	json_object *record = record_new();
	record_string(record, "function", listing->function);
	record_string(record, "file", listing->file);
	record_string(record, "source", listing->source);
	record_line(record, "decl_line", listing->decl_line);
	record_line(record, "end_line", listing->end_line);
	json_object *lines = record_array(record, "lines");
	json_object *branch_lines = record_array(record, "branch_lines");
	for (const struct dwfind_line *line = listing->lines; line; line = line->next) {
		if (!line->sites && !line->branch_sites)
			continue;
		json_object *item = array_add_record(line->sites ? lines : branch_lines);
		record_line(item, "line", line->number);
		record_number(item, "sites", (int64_t)(line->sites ?: line->branch_sites));
	}
	if (listing->notes)
		record_notes(record, listing->notes);
	record_print(record);
}

static struct dwfind_error *answer_lines(const struct command *command,
					 struct dwfind_target *target, const char *query)
{
	struct dwfind_listings *listings;
	struct dwfind_error *error = dwfind_list_lines(target, query, &listings);
	if (error)
		return error;
	bool with_branches =
		command->site_options.flags & DWFIND_SITES_WITH_BRANCHES || isatty(STDOUT_FILENO);
	for (size_t i = 0; i < listings->count; i++)
		if (command->json)
			print_listing_record(listings->items[i]);
		else
			print_listing(listings->items[i], with_branches);
	dwfind_listings_free(listings);
	return NULL;
}

static void print_site_record(const struct dwfind_sites *sites, size_t index)
{
	json_object *record = record_new();
	record_site(record, sites->items[index]);
	record_caveats(record, sites->items[index], sites->caveats, index ? NULL : sites->skipped);
	record_print(record);
}

static struct dwfind_error *answer_points(const struct command *command,
					  struct dwfind_target *target, const char *query)
{
	struct dwfind_sites *sites;
	struct dwfind_error *error =
		dwfind_find_sites(target, query, &command->site_options, &sites);
	if (error)
		return error;
	for (size_t i = 0; i < sites->count; i++)
		if (command->json)
			print_site_record(sites, i);
		else
			print_site(sites->items[i]);
	dwfind_sites_free(sites);
	return NULL;
}

static void print_function_record(const struct dwfind_function *function)
{
	json_object *record = record_new();
	record_string(record, "function", function->name);
	record_string(record, "file", function->file);
	record_line(record, "decl_line", function->decl_line);
	record_number(record, "copies", (int64_t)function->copies);
	record_number(record, "inlined", (int64_t)function->inlined);
	if (function->notes)
		record_notes(record, function->notes);
	record_print(record);
}

static struct dwfind_error *answer_functions(const struct command *command,
					     struct dwfind_target *target, const char *filter)
{
	struct dwfind_functions *functions;
	struct dwfind_error *error = dwfind_list_functions(target, filter, &functions);
	if (error)
		return error;
	const char *previous = NULL;
	for (size_t i = 0; i < functions->count; i++) {
		const struct dwfind_function *function = functions->items[i];
		if (command->site_options.no_inlines && !function->copies)
			continue;
		if (command->json)
			print_function_record(function);
		else if (!previous || strcmp(previous, function->name) != 0)
			print_line("%s", function->name);
		previous = function->name;
	}
	if (!previous)
		report(DWFIND_MESSAGE_WARNING,
		       "--no-inlines leaves out every function that matches");
	dwfind_functions_free(functions);
	return NULL;
}

static bool is_elf_file(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < SELFMAG)
		return false;
	FILE *file = fopen(path, "rbe");
	if (!file)
		return false;
	char magic[SELFMAG];
	bool is_elf = fread(magic, SELFMAG, 1, file) == 1 && memcmp(magic, ELFMAG, SELFMAG) == 0;
	fclose(file);
	return is_elf;
}

static bool names_a_target(const struct command *command)
{
	return command->operands.count || command_has_target_option(command);
}

static enum exit_status run_lines(struct command *command)
{
	return command_answer_each(command, answer_lines);
}

static enum exit_status run_points(struct command *command)
{
	return command_answer_each(command, answer_points);
}

/* The word after -F is the filter, unless it is the only target at hand. */
static enum exit_status run_functions(struct command *command)
{
	struct words *words = &command->queries;
	if (words->count && !names_a_target(command) && is_elf_file(words->items[words->count - 1]))
		words_add(&command->operands, words->items[--words->count]);
	if (words->count + (command->filter != NULL) > 1)
		usage_error("-F takes one filter; join them with & or |");
	if (!words->count)
		words_add(words, command->filter);
	return command_answer_each(command, answer_functions);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct command *command = state->input;
	switch (key) {
	case 'L':
		command_choose(state, "-L", run_lines, argument);
		return 0;
	case 'P':
		command_choose(state, "-P", run_points, argument);
		return 0;
	case 'F':
		command_choose(state, "-F", run_functions,
			       argument ? argument : optional_word(state));
		command->takes_filter = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{NULL, 0, NULL, 0, "Find:", HELP_FIND},
	{"line", 'L', "LINES", 0, "List source, numbering what can be probed", 0},
	{"points", 'P', "POINT", 0, "Show each site of a probe point", 0},
	{"funcs", 'F', "FILTER", OPTION_ARG_OPTIONAL, "Name the functions, also inlined ones", 0},
	{"fu", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0},
	{0},
};

const struct argp find_argp = {.options = options, .parser = parse_option};
