#include "points/lines/pattern.h"

#include "base/text.h"
#include "points/clues.h"
#include "points/lines/line_sites.h"
#include "source/extent.h"
#include "source/search.h"

#include <fnmatch.h>

/* A backslash before a space only kept a PROBE in one piece. */
static void append_without_spaces(struct text *text, const char *start, size_t length, bool is_glob)
{
	for (const char *at = start; at < start + length; at++) {
		bool is_escape = is_glob && *at == '\\' && at[1];
		at += is_escape;
		if (*at && !isspace((unsigned char)*at))
			text_append_bytes(text, at - is_escape, 1 + is_escape);
	}
}

static struct dwfind_error *line_matches(const struct source_text *source, uint32_t number,
					 const char *glob, bool *matches)
{
	struct source_line line = source_line(source, number);
	AUTO_TEXT struct text text = {0};
	append_without_spaces(&text, source->bytes + line.start, line.length, false);
	*matches = fnmatch(glob, text_string(&text), 0) == 0;
	return text.failed ? error_no_memory() : NULL;
}

struct dwfind_error *pattern_keep_sites(struct image *image, const struct definition *definition,
					const char *pattern, site_list *sites)
{
	AUTO_TEXT struct text glob = {0};
	append_without_spaces(&glob, pattern, strlen(pattern), true);
	if (glob.failed)
		return error_no_memory();
	size_t kept = 0;
	for (size_t start = 0; start < sites->count;) {
		struct site_span span = sites_of_one_file(sites, start);
		struct source_clues clues;
		if (definition)
			clues = clues_of_definition(definition, sites);
		else
			TRY(clues_of_file(span, &clues));
		struct source_text *source;
		TRY(error_prefix(source_find(image, &clues, &source),
				 "a pattern needs the source text"));
		uint32_t last =
			definition ? function_end_line(source, &clues) : clues.last_code_line;
		VECTOR_FOREACH(site, &span) {
			bool matches;
			TRY(line_matches(source, site->line, text_string(&glob), &matches));
			if (matches && site->line <= last)
				sites->items[kept++] = *site;
		}
		start += span.count;
	}
	sites->count = kept;
	return NULL;
}
