#include "probe/per_cpu.h"

#include "base/context.h"
#include "base/text.h"
#include "source/search.h"

static const char mark[] = "__percpu";

/* Whether `name` follows at `at`, after just one star. */
static bool points_to_marked(const char *at, const char *name)
{
	while (is_word_character(*at) || isblank((unsigned char)*at))
		at++;
	if (*at != '*')
		return false;
	at += 1 + strspn(at + 1, " \t");
	return starts_with(at, name) && !is_word_character(at[strlen(name)]);
}

struct dwfind_error *is_per_cpu_pointer(struct image *image, Dwarf_Die declaration, bool *result)
{
	const struct dwfind_context *context = image_context(image);
	*result = false;
	if (image_kind(image) == IMAGE_PROGRAM ||
	    context->source_dirs.count + context->source_maps.count == 0)
		return NULL;
	const char *name = dwarf_diename(&declaration);
	const char *path = dwarf_decl_file(&declaration);
	struct source_file file = {.path = path, .recorded = path};
	int number;
	if (!name || !file.path || dwarf_decl_line(&declaration, &number) != 0)
		return NULL;

	struct source_clues clues = {.file = &file, .decl_line = (uint32_t)number};
	struct source_text *source;
	AUTO_ERROR struct dwfind_error *error = source_find(image, &clues, &source);
	if (error)
		return take_if_fatal(&error);
	struct source_line line = source_line(source, clues.decl_line);
	for (size_t i = line.start; !*result && i < line.start + line.length; i++)
		*result = starts_with(source->code + i, mark) &&
			  points_to_marked(source->code + i, name);
	return NULL;
}
