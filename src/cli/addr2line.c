/* The flags and the output of GNU addr2line. */
#include "drop_in.h"
#include "line_reader.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>

struct session {
	const char *path;
	const char *section;
	bool with_addresses;
	bool with_functions;
	bool with_inlines;
	bool demangles;
	bool is_pretty;
	bool has_base_names;

	struct dwfind_target *target;
	unsigned address_size;
};

static const struct option options[] = {
	{"addresses", no_argument, NULL, 'a'},
	{"basenames", no_argument, NULL, 's'},
	{"demangle", optional_argument, NULL, 'C'},
	{"exe", required_argument, NULL, 'e'},
	{"functions", no_argument, NULL, 'f'},
	{"help", no_argument, NULL, 'h'},
	{"inlines", no_argument, NULL, 'i'},
	{"no-recurse-limit", no_argument, NULL, 'r'},
	{"no-recursion-limit", no_argument, NULL, 'r'},
	{"pretty-print", no_argument, NULL, 'p'},
	{"recurse-limit", no_argument, NULL, 'R'},
	{"recursion-limit", no_argument, NULL, 'R'},
	{"section", required_argument, NULL, 'j'},
	{"target", required_argument, NULL, 'b'},
	{"version", no_argument, NULL, 'v'},
	{0},
};

static const char help[] =
	"Usage: addr2line [OPTION...] [ADDRESS...]\n"
	"dwfind, standing in for GNU addr2line. An ADDRESS is hex, or SYMBOL+OFFSET. With none,\n"
	"they are read from standard input.\n"
	"  -e, --exe=FILE       The file to read (default: a.out)\n"
	"  -j, --section=NAME   Addresses are offsets in that section\n"
	"  -a, --addresses      Repeat each address\n"
	"  -f, --functions      Name the function\n"
	"  -i, --inlines        Also give the functions that it is inlined into\n"
	"  -C, --demangle       Name functions as the source does\n"
	"  -s, --basenames      Leave folders out of paths\n"
	"  -p, --pretty-print   Put each frame on one line\n"
	"  @FILE                Take more arguments from FILE\n"
	"-b, -r and -R are taken, and change nothing.";

static bool demangles_in_style(const char *style)
{
	if (!style || strcmp(style, "auto") == 0 || strcmp(style, "gnu-v3") == 0 ||
	    strcmp(style, "rust") == 0)
		return true;
	if (strcmp(style, "none") != 0)
		tool_fails("--demangle takes auto, gnu-v3, rust or none, not '%s'", style);
	return false;
}

static _Noreturn void refuse_option(int key, const char *word)
{
	AUTO_FREE char *name =
		strncmp(word, "--", 2) == 0 ? new_text("%s", word) : new_text("-%c", optopt);
	tool_fails(key == ':' ? "the option %s needs an argument"
			      : "as addr2line, dwfind takes no option %s",
		   name);
}

static void parse_options(struct session *session, int argc, char **argv)
{
	for (int key; (key = getopt_long(argc, argv, ":ab:Ce:fHhij:pRrsVv", options, NULL)) >= 0;) {
		session->with_addresses |= key == 'a';
		session->with_functions |= key == 'f';
		session->with_inlines |= key == 'i';
		session->is_pretty |= key == 'p';
		session->has_base_names |= key == 's';
		if (key == 'C')
			session->demangles = demangles_in_style(optarg);
		if (key == 'e')
			session->path = optarg;
		if (key == 'j')
			session->section = optarg;
		if (key == '?' || key == ':')
			refuse_option(key, argv[optind - 1]);
		if (tolower(key) == 'h')
			print_paragraph(0, help);
		if (tolower(key) == 'v')
			print_line("dwfind %s, standing in for GNU addr2line", dwfind_version());
		if (tolower(key) == 'h' || tolower(key) == 'v')
			exit(EXIT_SUCCESS);
	}
}

static void print_function(const struct session *session, const char *name)
{
	if (!session->with_functions)
		return;
	AUTO_FREE char *signature =
		name && session->demangles ? dwfind_demangle(name, DWFIND_DEMANGLER_GNU) : NULL;
	print_string(STYLE_PLAIN, signature ?: name && *name ? name : UNKNOWN_WORD);
	if (session->is_pretty)
		print_string(STYLE_PLAIN, " at ");
	else
		print_newline();
}

static void print_folder(const char *folder)
{
	if (!folder)
		return;
	print_string(STYLE_PLAIN, folder);
	print_string(STYLE_PLAIN, "/");
}

static void print_place(const struct session *session, const struct dwfind_recorded_place *place,
			unsigned discriminator)
{
	const char *file = place->file ?: UNKNOWN_WORD;
	if (place->file && *file != '/' && !session->has_base_names) {
		if (!place->directory || *place->directory != '/')
			print_folder(place->unit_directory);
		print_folder(place->directory);
	}
	print_string(STYLE_PLAIN, session->has_base_names ? basename(file) : file);
	if (place->line)
		print_decimal(':', place->line);
	else
		print_string(STYLE_PLAIN, ":?");
	if (place->line && discriminator)
		print(" (discriminator %u)", discriminator);
	print_newline();
}

/* Each frame repeats the innermost one's discriminator. */
static void print_frames(const struct session *session, const struct dwfind_recorded_frame *first,
			 const struct dwfind_recorded_symbol *symbol)
{
	const char *own_name = symbol && !first->next ? symbol->name : first->name;
	print_function(session, first->linkage_name ?: own_name);
	print_place(session, first->place, first->place->discriminator);
	for (const struct dwfind_recorded_frame *frame = first->next;
	     frame && session->with_inlines; frame = frame->next) {
		if (session->is_pretty)
			print_string(STYLE_PLAIN, " (inlined by) ");
		print_function(session, frame->linkage_name ?: frame->name);
		print_place(session, frame->place, first->place->discriminator);
	}
}

static void print_records(const struct session *session, const struct dwfind_records *records)
{
	const struct dwfind_recorded_symbol *symbol = biggest_symbol(records->debug_symbols, false);
	if (records->frames) {
		print_frames(session, records->frames, symbol);
	} else if (symbol && (records->is_code || records->variables)) {
		const struct dwfind_recorded_place unit = {.file = symbol->file};
		print_function(session, symbol->name);
		print_place(session, records->variables ? records->variables->declaration : &unit,
			    0);
	} else {
		if (session->with_functions && session->is_pretty)
			print(UNKNOWN_WORD " ");
		else if (session->with_functions)
			print_line(UNKNOWN_WORD);
		print_line(UNKNOWN_WORD ":0");
	}
}

/* What could be either is a number, unless it has an offset. False for an unknown symbol. */
static bool parse_address(const struct session *session, const char *text,
			  struct tool_address *address)
{
	while (isspace((unsigned char)*text))
		text++;
	const char *plus = strchr(text, '+');
	if (!*text || isdigit((unsigned char)*text) || (isxdigit((unsigned char)*text) && !plus)) {
		*address = (struct tool_address){session->section, strtoull(text, NULL, 16)};
		if (session->address_size < sizeof(uint64_t))
			address->number = (uint32_t)address->number;
		return true;
	}
	AUTO_FREE char *symbol = allocated(strndup(text, strcspn(text, "+ \t\r")));
	return tool_find_symbol(session->target, symbol, plus ? strtoull(plus + 1, NULL, 0) : 0,
				address);
}

static bool answer_lines(void *data, char **lines, size_t count)
{
	const struct session *session = data;
	for (size_t i = 0; i < count; i++) {
		struct tool_address address = {0};
		struct dwfind_records *records = NULL;
		if (parse_address(session, lines[i], &address))
			tool_requires(dwfind_read_records(session->target, address.section,
							  address.number, DWFIND_RECORDS_GLOBAL,
							  &records));
		if (session->with_addresses)
			print("0x%0*" PRIx64 "%s", (int)(2 * session->address_size), address.number,
			      session->is_pretty ? ": " : "");
		if (session->with_addresses && !session->is_pretty)
			print_newline();
		print_records(session, records ?: &(struct dwfind_records){0});
		dwfind_records_free(records);
	}
	return true;
}

/* This also finds a wrong section before any address is given. */
static unsigned address_size_of(const struct session *session)
{
	struct dwfind_records *records;
	tool_requires(
		dwfind_read_records(session->target, session->section, UINT64_MAX, 0, &records));
	unsigned size = records->address_size;
	dwfind_records_free(records);
	return size;
}

int run_addr2line(struct dwfind_context *context, int argc, char **argv)
{
	struct session session = {.path = "a.out"};
	parse_options(&session, argc, argv);
	tool_requires(tool_open(context, session.path, &session.target));
	session.address_size = address_size_of(&session);
	enum exit_status status = EXIT_ANSWERED;
	if (optind < argc)
		answer_lines(&session, argv + optind, (size_t)(argc - optind));
	else
		status = read_lines("-", answer_lines, &session);
	dwfind_target_close(session.target);
	return status == EXIT_ANSWERED ? EXIT_SUCCESS : EXIT_FAILURE;
}
