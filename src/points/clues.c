#include "points/clues.h"

#include "base/text.h"
#include "find/names/go_names.h"
#include "source/language.h"
#include "source/search.h"

/* What the compiler makes up, such as a lambda's operator(), has no name in the source. */
static void set_word(struct source_clues *clues, const char *name, const struct function_die *die)
{
	if (!name || !clues->decl_line || (die && die->is_artificial) ||
	    starts_with(name, "operator()"))
		return;
	if (language_of_path(clues->file->path) == LANGUAGE_GO)
		name = go_last_name(name).start;
	clues->word = name + (*name == '~');
	clues->word_length = (size_t)(word_end(clues->word) - clues->word);
}

struct source_clues clues_of_definition(const struct definition *definition, const site_list *sites)
{
	struct source_clues clues = {
		.file = definition->file,
		.word = "",
		.decl_line = definition->decl_line,
		.last_code_line =
			sites->count ? sites->items[sites->count - 1].line : definition->decl_line,
	};
	set_word(&clues, definition->base_name, sites->count ? sites->items->die : NULL);
	return clues;
}

struct dwfind_error *clues_of_file(struct site_span sites, struct source_clues *clues)
{
	const struct site *last = &sites.items[sites.count - 1];
	*clues =
		(struct source_clues){.file = last->file, .word = "", .last_code_line = last->line};
	if (!last->die)
		return NULL;
	struct identity identity;
	TRY(function_identify(last->tree, last->die, &identity));
	if (identity.file == last->file) {
		clues->decl_line = identity.decl_line;
		set_word(clues, identity.name, last->die);
	}
	return NULL;
}

struct site_span sites_of_one_file(const site_list *sites, size_t start)
{
	struct site_span span = {sites->items + start, 0};
	while (start + span.count < sites->count && span.items[span.count].file == span.items->file)
		span.count++;
	return span;
}

struct dwfind_error *definition_source(struct image *image, const struct definition *definition,
				       struct source_text **source)
{
	struct source_clues clues = clues_of_definition(definition, &(site_list){0});
	return source_find_fitting(image, &clues, source);
}

bool lines_need_source(const struct source_file *file)
{
	return language_of_path(file->path) == LANGUAGE_C;
}

struct dwfind_error *definition_text(struct image *image, const struct definition *definition,
				     struct function_text *text)
{
	struct source_text *source;
	TRY(definition_source(image, definition, &source));
	struct source_clues clues = clues_of_definition(definition, &(site_list){0});
	*text = (struct function_text){source, NULL};
	if (source && lines_need_source(definition->file) && definition->decl_line)
		text->body = function_body(source, &clues);
	return NULL;
}
