/* Parses each line of standard input by the grammar that is named, and prints its fields. */
#include "base/filter.h"
#include "base/text.h"
#include "points/query/grammar.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

static const char *const kind_names[] = {
	[POINT_ENTRY] = "entry",	   [POINT_RETURN] = "return",
	[POINT_OFFSET] = "offset",	   [POINT_FUNCTION_LINE] = "function-line",
	[POINT_FILE_LINE] = "file-line",   [POINT_PATTERN] = "pattern",
	[POINT_EVERY_LINE] = "every-line", [POINT_ADDRESS] = "address",
	[POINT_MARKER] = "marker",
};

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static struct dwfind_error *show_point(const char *text, struct arena *arena)
{
	struct point point;
	TRY(point_parse(NULL, text, arena, &point));
	printf("%s\t%s\t%s\t%s%s\t%" PRIu64 "\n", kind_names[point.kind], or_empty(point.function),
	       or_empty(point.file), or_empty(point.pattern), or_empty(point.provider),
	       point.offset + point.line);
	return NULL;
}

static struct dwfind_error *show_range(const char *text, struct arena *arena)
{
	struct line_range range;
	TRY(line_range_parse(NULL, text, arena, &range));
	printf("%s\t%s\t%u\t%u\n", or_empty(range.function), or_empty(range.file), range.first,
	       range.last);
	return NULL;
}

static struct dwfind_error *show_passing(const char *text, struct arena *arena, char **names)
{
	const struct filter *filter;
	TRY(filter_parse(text, arena, &filter));
	for (; *names; names++)
		if (filter_passes(filter, *names))
			printf("%s\t", *names);
	putchar('\n');
	return NULL;
}

static struct dwfind_error *show(const char *text, char **arguments)
{
	AUTO_ARENA struct arena arena = {0};
	if (strcmp(arguments[0], "point") == 0)
		return show_point(text, &arena);
	if (strcmp(arguments[0], "lines") == 0)
		return show_range(text, &arena);
	if (strcmp(arguments[0], "filter") == 0)
		return show_passing(text, &arena, arguments + 1);
	printf("%.*s\n", (int)(point_end(text) - text), text);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: parse_query point|point-end|lines|filter [NAME...]");
	AUTO_FREE char *text = NULL;
	for (size_t size = 0; getline(&text, &size, stdin) > 0;) {
		text[strcspn(text, "\n")] = '\0';
		AUTO_ERROR struct dwfind_error *error = show(text, argv + 1);
		if (!error)
			continue;
		const char *caret_line =
			strstr(strchr(dwfind_error_message(error), '\n') + 1, "\n  ");
		printf("error\t%zu\n", strspn(caret_line + strlen("\n  "), " "));
	}
	return 0;
}
