/* The flags of llvm-symbolizer. A long one takes one dash or two, and short ones may be joined. */
#include "symbolizer.h"

#include <ctype.h>
#include <errno.h>

enum flag {
	FLAG_ADDRESSES,
	FLAG_ADJUST,
	FLAG_BASE_NAMES,
	FLAG_BUILD_ID,
	FLAG_DEBUG_DIR,
	FLAG_DEMANGLE,
	FLAG_FILE,
	FLAG_FUNCTIONS,
	FLAG_HELP,
	FLAG_IGNORED,
	FLAG_INLINES,
	FLAG_NO_DEBUGINFOD,
	FLAG_PRETTY,
	FLAG_RELATIVE_NAMES,
	FLAG_STYLE,
	FLAG_UNTAG,
	FLAG_VERBOSE,
	FLAG_VERSION,
};

struct spelling {
	const char *name;
	enum flag flag;
	const char *implied; /* Its value unless one follows "=". NULL where it must have one. */
};

static const struct spelling spellings[] = {
	{"a", FLAG_ADDRESSES, "true"},
	{"addresses", FLAG_ADDRESSES, "true"},
	{"adjust-vma", FLAG_ADJUST, NULL},
	{"basenames", FLAG_BASE_NAMES, ""},
	{"build-id", FLAG_BUILD_ID, NULL},
	{"C", FLAG_DEMANGLE, "true"},
	{"cache-size", FLAG_IGNORED, NULL},
	{"color", FLAG_IGNORED, ""},
	{"debug-file-directory", FLAG_DEBUG_DIR, NULL},
	{"debuginfod", FLAG_IGNORED, ""},
	{"default-arch", FLAG_IGNORED, NULL},
	{"demangle", FLAG_DEMANGLE, "true"},
	{"dsym-hint", FLAG_IGNORED, NULL},
	{"e", FLAG_FILE, NULL},
	{"exe", FLAG_FILE, NULL},
	{"f", FLAG_FUNCTIONS, "linkage"},
	{"fallback-debug-path", FLAG_DEBUG_DIR, NULL},
	{"functions", FLAG_FUNCTIONS, "linkage"},
	{"h", FLAG_HELP, ""},
	{"help", FLAG_HELP, ""},
	{"i", FLAG_INLINES, "true"},
	{"inlines", FLAG_INLINES, "true"},
	{"inlining", FLAG_INLINES, "true"},
	{"no-debuginfod", FLAG_NO_DEBUGINFOD, ""},
	{"no-demangle", FLAG_DEMANGLE, "false"},
	{"no-inlines", FLAG_INLINES, "false"},
	{"no-untag-addresses", FLAG_UNTAG, "false"},
	{"obj", FLAG_FILE, NULL},
	{"output-style", FLAG_STYLE, NULL},
	{"p", FLAG_PRETTY, "true"},
	{"pretty-print", FLAG_PRETTY, "true"},
	{"print-address", FLAG_ADDRESSES, "true"},
	{"relative-address", FLAG_IGNORED, ""},
	{"relativenames", FLAG_RELATIVE_NAMES, ""},
	{"s", FLAG_BASE_NAMES, ""},
	{"untag-addresses", FLAG_UNTAG, "true"},
	{"v", FLAG_VERSION, ""},
	{"verbose", FLAG_VERBOSE, "true"},
	{"version", FLAG_VERSION, ""},
	{0},
};

static const char help[] =
	"Usage: llvm-symbolizer [OPTION...] [QUERY...]\n"
	"dwfind, standing in for llvm-symbolizer. A QUERY is [CODE|DATA|FRAME] [FILE] ADDRESS. "
	"With\n"
	"none, they are read from standard input.\n"
	"  -e, --obj=FILE, --build-id=HEX      The file for all queries\n"
	"  --debug-file-directory=DIR          Look for debug files under DIR\n"
	"  --adjust-vma=NUMBER                 Subtract it from each address\n"
	"  --output-style=LLVM|GNU|JSON        The form of the answers\n"
	"  -f, --functions[=linkage|short|none]  How functions are named\n"
	"  -C, --demangle, --no-demangle       Whether that is as the source does\n"
	"  -i, --inlines, --no-inlines         Whether inlined functions get frames\n"
	"  -s, --basenames, --relativenames    Shorten paths\n"
	"  -a, --addresses                     Repeat each address\n"
	"  -p, --pretty-print, --verbose       Put each frame on one line, or on many\n"
	"  @FILE                               Take more arguments from FILE";

struct parser {
	struct dwfind_context *context;
	struct symbolizer_options *options;
	char **next;
};

/* The index of `value` among the choices. */
static int choose(const struct spelling *spelling, const char *value, const char *const *choices)
{
	for (int i = 0; choices[i]; i++)
		if (strcmp(value, choices[i]) == 0)
			return i;
	tool_fails("the option '%s' does not take '%s'", spelling->name, value);
}

#define CHOOSE(spelling, value, ...)                                                               \
	choose((spelling), (value), (const char *const[]){__VA_ARGS__, NULL})

static bool is_true(const struct spelling *spelling, const char *value)
{
	return CHOOSE(spelling, value, "false", "true", "0", "1") % 2;
}

static uint64_t parse_adjustment(const char *value)
{
	char *end;
	errno = 0;
	uint64_t number = strtoull(value, &end, 0);
	if (!isdigit((unsigned char)*value) || *end || errno)
		tool_fails("--adjust-vma takes a number, not '%s'", value);
	return number;
}

static void apply(const struct parser *parser, const struct spelling *spelling, const char *value)
{
	struct symbolizer_options *options = parser->options;
	switch (spelling->flag) {
	case FLAG_ADDRESSES:
		options->with_addresses = is_true(spelling, value);
		break;
	case FLAG_ADJUST:
		options->adjustment = parse_adjustment(value);
		break;
	case FLAG_BASE_NAMES:
		options->paths = PATHS_BASE_NAME;
		break;
	case FLAG_BUILD_ID:
		options->build_id = value;
		break;
	case FLAG_DEBUG_DIR:
		tool_requires(dwfind_context_add_debug_dir(parser->context, value));
		break;
	case FLAG_DEMANGLE:
		options->demangles = is_true(spelling, value);
		break;
	case FLAG_FILE:
		options->path = *value ? value : NULL;
		break;
	case FLAG_FUNCTIONS:
		options->names = CHOOSE(spelling, value, "none", "short", "linkage");
		break;
	case FLAG_HELP:
		print_paragraph(0, help);
		exit(EXIT_SUCCESS);
	case FLAG_IGNORED:
		break;
	case FLAG_INLINES:
		options->with_inlines = is_true(spelling, value);
		break;
	case FLAG_NO_DEBUGINFOD:
		unsetenv("DEBUGINFOD_URLS");
		break;
	case FLAG_PRETTY:
		options->is_pretty = is_true(spelling, value);
		break;
	case FLAG_RELATIVE_NAMES:
		options->paths = PATHS_RELATIVE;
		break;
	case FLAG_STYLE:
		options->style = CHOOSE(spelling, value, "LLVM", "GNU", "JSON");
		break;
	case FLAG_UNTAG:
		options->untags = is_true(spelling, value);
		break;
	case FLAG_VERBOSE:
		options->is_verbose = is_true(spelling, value);
		break;
	case FLAG_VERSION:
		print_line("dwfind %s, standing in for llvm-symbolizer", dwfind_version());
		exit(EXIT_SUCCESS);
	}
}

static const struct spelling *spelling_of(const char *name, size_t length)
{
	for (const struct spelling *each = spellings; each->name; each++)
		if (strlen(each->name) == length && strncmp(each->name, name, length) == 0)
			return each;
	return NULL;
}

/* `rest` follows the flag's name in its word. Gives what is left of that. */
static const char *take_flag(struct parser *parser, const struct spelling *spelling,
			     const char *rest)
{
	if (spelling->implied && *rest != '=') {
		apply(parser, spelling, spelling->implied);
		return rest;
	}
	if (!*rest && !*parser->next)
		tool_fails("the option '%s' needs an argument", spelling->name);
	apply(parser, spelling, *rest ? rest + (*rest == '=') : *parser->next++);
	return "";
}

static void take_option(struct parser *parser, const char *word)
{
	bool is_long = word[1] == '-';
	const char *name = word + 1 + is_long;
	const struct spelling *whole = spelling_of(name, strcspn(name, "="));
	do {
		const struct spelling *spelling = whole || is_long ? whole : spelling_of(name, 1);
		if (!spelling)
			tool_fails("as llvm-symbolizer, dwfind takes no option %s", word);
		name = take_flag(parser, spelling, name + strlen(spelling->name));
	} while (*name);
}

void symbolizer_parse_options(struct dwfind_context *context, char **words,
			      struct symbolizer_options *options)
{
	struct parser parser = {context, options, words};
	for (bool takes_options = true; *parser.next;) {
		const char *word = *parser.next++;
		if (takes_options && strcmp(word, "--") == 0)
			takes_options = false;
		else if (takes_options && word[0] == '-' && word[1])
			take_option(&parser, word);
		else if (*word)
			words_add(&options->queries, word);
	}
}
