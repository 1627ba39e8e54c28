#include "base/text.h"
#include "dwarf/stand_ins.h"
#include "kernel/kernel_rules.h"
#include "points/clues.h"
#include "points/lines/declarations.h"
#include "points/lines/line_sites.h"
#include "points/query/grammar.h"
#include "source/extent.h"
#include "source/search.h"
#include "target/target.h"

#include <dwfind/listing.h>

enum {
	MAX_MISSING_SOURCES_NAMED = 3, /* A glob may meet thousands. */
};

struct listings {
	struct dwfind_listings shown;
	VECTOR(const struct dwfind_listing *) items;
	struct arena arena;
};

struct lister {
	struct listings *result;
	struct line_range range;
	struct site_set set;
	/* Why the first function that was left out has nothing to list. */
	struct dwfind_error *refusal;
	struct map missing_sources; /* By path. */
};

static uint32_t lesser(uint64_t a, uint32_t b)
{
	return a < b ? (uint32_t)a : b;
}

/* Consumes `error`, and keeps it for the case that nothing else is listed. */
static void leave_out(struct lister *lister, struct dwfind_error *error)
{
	if (lister->refusal)
		dwfind_error_free(error);
	else
		lister->refusal = error;
}

/* Gives NULL, with a warning, for a source that is not found. */
static struct dwfind_error *find_source(struct lister *lister, const struct source_clues *clues,
					struct source_text **source)
{
	*source = NULL;
	if (map_get_string(&lister->missing_sources, clues->file->path))
		return NULL;
	AUTO_ERROR struct dwfind_error *error = source_find(lister->set.image, clues, source);
	if (!error || dwfind_error_code(error) != DWFIND_ERROR_MISSING_FILE)
		return TAKE(error);
	bool is_named = lister->missing_sources.count < MAX_MISSING_SOURCES_NAMED;
	context_suggest(image_context(lister->set.image),
			is_named ? DWFIND_MESSAGE_WARNING : DWFIND_MESSAGE_DETAIL,
			dwfind_error_remedies(error), "%s%s", dwfind_error_message(error),
			lines_need_source(clues->file)
				? "\nThe source would also give more lines a site."
				: "");
	return map_put_string(&lister->missing_sources, clues->file->path, lister);
}

static struct site_span sites_between(struct site_span sites, uint32_t first, uint32_t last)
{
	size_t start = PARTITION_POINT(i, sites.count, sites.items[i].line < first);
	size_t end = PARTITION_POINT(i, sites.count, sites.items[i].line <= last);
	return start < end ? (struct site_span){sites.items + start, end - start}
			   : (struct site_span){0};
}

/* Each line that the source has, and past its end each that has code. */
static struct dwfind_error *add_lines(struct arena *arena, const struct source_text *source,
				      struct site_span sites, uint32_t last,
				      struct dwfind_listing *listing)
{
	uint32_t last_with_text = source ? lesser(source_line_count(source), last) : 0;
	const struct dwfind_line **link = &listing->lines;
	size_t next_site = 0;
	for (uint64_t number = listing->first_line ? listing->first_line : 1;
	     number <= last_with_text || next_site < sites.count; number++) {
		struct dwfind_line *line = ARENA_NEW(arena, struct dwfind_line, 1);
		TRY_ALLOC(line);
		if (source && number <= last_with_text) {
			struct source_line text = source_line(source, (uint32_t)number);
			line->text = source->bytes + text.start;
			line->length = text.length;
		} else {
			number = sites.items[next_site].line;
		}
		line->number = (unsigned)number;
		for (; next_site < sites.count && sites.items[next_site].line == number;
		     next_site++) {
			const struct site *site = &sites.items[next_site];
			size_t *count = site->shown.branch ? &line->branch_sites : &line->sites;
			*count += *count == 0 || site->address != site[-1].address;
		}
		*link = line;
		link = &line->next;
	}
	return NULL;
}

static struct dwfind_error *add_listing(struct lister *lister, struct dwfind_listing header,
					const struct source_text *source, struct site_span sites,
					uint32_t last)
{
	struct arena *arena = &lister->result->arena;
	struct dwfind_listing *listing = arena_copy(arena, &header, 1, sizeof(header));
	TRY_ALLOC(listing);
	if (header.function)
		TRY_ALLOC(listing->function = arena_strdup(arena, header.function));
	listing->source = source ? source->path : NULL;
	struct basis basis = image_basis(lister->set.image);
	TRY(basis_add_note(&basis, arena, &listing->notes));
	TRY(add_lines(arena, source,
		      sites_between(sites, header.first_line ? header.first_line : 1, last), last,
		      listing));
	return VECTOR_PUSH(&lister->result->items, listing);
}

/* `sites` has none in the range, whose numbers count from `base`. */
static struct dwfind_error *no_code(const struct line_range *range, const char *name, uint32_t base,
				    struct site_span sites)
{
	AUTO_TEXT struct text message = {0};
	text_printf(&message, "%s has no code ", name);
	if (range->last == LAST_LINE)
		text_printf(&message, "from line %u on", range->first);
	else if (range->last == range->first)
		text_printf(&message, "on line %u", range->first);
	else
		text_printf(&message, "on lines %u to %u", range->first, range->last);

	size_t after = PARTITION_POINT(i, sites.count, sites.items[i].line - base < range->first);
	if (after > 0 && after < sites.count)
		text_printf(&message, "; the nearest lines with code are %u and %u",
			    sites.items[after - 1].line - base, sites.items[after].line - base);
	else if (sites.count)
		text_printf(&message, "; the nearest line with code is %u",
			    sites.items[after ? after - 1 : 0].line - base);
	return error_new(DWFIND_ERROR_NOT_FOUND, "%s", text_string(&message));
}

static bool is_whole(const struct line_range *range)
{
	return range->first == 0 && range->last == LAST_LINE;
}

static struct dwfind_error *past_the_function(const struct line_range *range,
					      const struct dwfind_listing *function)
{
	return error_new(DWFIND_ERROR_NOT_FOUND,
			 "line %u is past the end of %s, whose lines count from 0 to %u.\n"
			 "For the file's own numbers, use %s:%u-%u.",
			 range->first, function->function, function->end_line - function->decl_line,
			 function->file, function->decl_line, function->end_line);
}

static struct dwfind_error *warn_if_refused(struct image *image,
					    const struct definition *definition)
{
	if (image_kind(image) == IMAGE_PROGRAM || image_is_plain_object(image))
		return NULL;
	const char *first = NULL;
	VECTOR_FOREACH(instance, &definition->instances) {
		const char *refusal;
		TRY(kernel_function_refusal(image, instance->entry, &refusal));
		if (!refusal)
			return NULL;
		first = first ?: refusal;
	}
	if (first)
		context_warn(image_context(image),
			     "the kernel takes no probe on any line of %s: %s", definition->name,
			     first);
	return NULL;
}

static struct dwfind_error *list_definition(struct lister *lister,
					    const struct definition *definition)
{
	const struct line_range *range = &lister->range;
	AUTO_VECTOR site_list list = {0};
	TRY(definition_line_sites(&lister->set, definition, &list));
	struct site_span sites =
		sites_between((struct site_span){list.items, list.count}, 1, LAST_LINE);
	struct source_clues clues = clues_of_definition(definition, &list);
	struct source_text *source;
	TRY(find_source(lister, &clues, &source));
	TRY(warn_if_refused(lister->set.image, definition));

	uint32_t base = definition->decl_line;
	struct dwfind_listing header = {
		.function = definition->name,
		.file = definition->file->path,
		.decl_line = base,
		.end_line = source ? function_end_line(source, &clues) : clues.last_code_line,
		.first_line = lesser((uint64_t)base + range->first, LAST_LINE),
	};
	if (clues.last_code_line > header.end_line)
		context_note(
			image_context(lister->set.image),
			"%s also has code from line %u, below its closing brace.\n"
			"The compiler merged it with another function, or the source has changed.",
			definition->name, clues.last_code_line);
	if (!header.first_line)
		header.first_line = sites.count ? sites.items->line : 1;
	uint32_t last = lesser((uint64_t)base + range->last, header.end_line);
	if (is_whole(range) || sites_between(sites, header.first_line, last).count)
		return add_listing(lister, header, source, sites, last);
	leave_out(lister, source && header.first_line > header.end_line
				  ? past_the_function(range, &header)
				  : no_code(range, definition->name, base, sites));
	return NULL;
}

static struct dwfind_error *no_lines(const struct lookup *lookup,
				     const struct definition *definition)
{
	const char *name = definition->name;
	if (definition->evidence != EVIDENCE_SYMBOL_ONLY)
		return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
					       "the debuginfo names no source file for %s", name),
				     REMEDY(FIND_SITES, name));
	if (lookup->missing && image_kind(lookup->image) != IMAGE_PROGRAM)
		return error_prefix(error_copy(lookup->missing),
				    "%s can be probed, but its lines need DWARF", name);
	if (lookup->missing)
		return error_suggest(
			error_add_line(error_copy(lookup->missing),
				       "Without it %s has no lines, but its symbol can be probed.",
				       name),
			REMEDY(FIND_SITES, name));
	return error_suggest(
		error_new(DWFIND_ERROR_NOT_FOUND,
			  "%s has a symbol, but no debuginfo describes it, so it has no lines.\n"
			  "It may be assembly, or compiled without -g. The symbol can be probed.",
			  name),
		REMEDY(FIND_SITES, name));
}

static struct dwfind_error *list_functions(struct lister *lister, struct dwfind_target *target)
{
	const struct line_range *range = &lister->range;
	AUTO_LOOKUP struct lookup lookup = {0};
	TRY(lookup_in_target(target, range->function, range->file, &lookup));
	lister->set.image = lookup.image;
	if (lookup.definitions.count == 0)
		return lookup_failure(&lookup, range->function, range->file);
	TRY(find_declarations(&lister->set, &lookup));
	const struct definition *fileless = NULL;
	VECTOR_FOREACH(definition, &lookup.definitions) {
		if (definition->file)
			TRY(list_definition(lister, definition));
		else if (!fileless)
			fileless = definition;
	}
	if (lister->result->items.count == 0)
		return fileless && !lister->refusal ? no_lines(&lookup, fileless)
						    : TAKE(lister->refusal);
	if (fileless)
		context_note(image_context(lister->set.image),
			     "functions with no known source file, such as %s, are not listed",
			     fileless->name);
	lookup_warn(&lookup);
	return NULL;
}

static struct dwfind_error *list_file(struct lister *lister, struct site_span sites)
{
	struct source_clues clues;
	TRY(clues_of_file(sites, &clues));
	struct source_text *source;
	TRY(find_source(lister, &clues, &source));
	uint32_t last = source ? lesser(source_line_count(source), lister->range.last) : 0;
	struct dwfind_listing header = {
		.file = clues.file->path,
		.end_line = last > clues.last_code_line ? last : clues.last_code_line,
		.first_line = lister->range.first,
	};
	return add_listing(lister, header, source, sites, header.end_line);
}

static struct dwfind_error *explain_empty_range(struct lister *lister)
{
	const struct line_range *range = &lister->range;
	AUTO_VECTOR site_list list = {0};
	TRY(file_line_sites(&lister->set, range->file, (struct line_choice){{1, LAST_LINE}, 0},
			    &list));
	if (!list.count)
		return error_new(DWFIND_ERROR_NOT_FOUND, "no line of %s has code in %s",
				 range->file, image_path(lister->set.image));
	struct site_span sites = sites_of_one_file(&list, 0);
	struct source_clues clues;
	TRY(clues_of_file(sites, &clues));
	struct source_text *source = NULL;
	dwfind_error_free(source_find(lister->set.image, &clues, &source));
	if (!source || range->first <= source_line_count(source))
		return no_code(range, clues.file->path, 0, sites);
	return error_new(
		DWFIND_ERROR_NOT_FOUND,
		"line %u is past the end of %s, which has %u lines; the last with code is %u",
		range->first, source->path, source_line_count(source), clues.last_code_line);
}

static struct dwfind_error *list_files_of(struct lister *lister, struct image *image)
{
	const struct line_range *range = &lister->range;
	AUTO_VECTOR site_list list = {0};
	lister->set.image = image;
	TRY(file_line_sites(&lister->set, range->file,
			    (struct line_choice){{range->first ?: 1, range->last}, 0}, &list));
	for (size_t start = 0; start < list.count;) {
		struct site_span sites = sites_of_one_file(&list, start);
		TRY(list_file(lister, sites));
		start += sites.count;
	}
	return list.count ? NULL : explain_empty_range(lister);
}

/* Lists from the first image that has code there. Where none has, the program says why. */
static struct dwfind_error *list_files(struct lister *lister, struct dwfind_target *target)
{
	AUTO_ERROR struct dwfind_error *first = list_files_of(lister, target_image(target, 0));
	for (size_t i = 1; first && !lister->result->items.count && i < target_image_count(target);
	     i++) {
		AUTO_ERROR struct dwfind_error *error =
			list_files_of(lister, target_image(target, i));
		if (!error)
			return NULL;
	}
	return TAKE(first);
}

static void lister_release(struct lister *lister)
{
	dwfind_listings_free(lister->result ? &lister->result->shown : NULL);
	dwfind_error_free(lister->refusal);
	map_release(&lister->missing_sources);
	site_set_release(&lister->set);
}

struct dwfind_error *dwfind_list_lines(struct dwfind_target *target, const char *lines,
				       struct dwfind_listings **listings)
{
	CLEANUP(lister_release) struct lister lister = {0};
	TRY_ALLOC(lister.result = calloc(1, sizeof(*lister.result)));
	TRY(line_range_parse(target, lines, &lister.result->arena, &lister.range));
	TRY(lister.range.function ? list_functions(&lister, target) : list_files(&lister, target));
	size_t missing = lister.missing_sources.count;
	if (missing > MAX_MISSING_SOURCES_NAMED)
		context_suggest(target_context(target), DWFIND_MESSAGE_WARNING,
				REMEDY(SEE_DETAILS, NULL), "%zu sources in all are not found",
				missing);
	struct listings *result = TAKE(lister.result);
	result->shown = (struct dwfind_listings){result->items.items, result->items.count};
	*listings = &result->shown;
	return NULL;
}

void dwfind_listings_free(struct dwfind_listings *shown)
{
	struct listings *listings = (struct listings *)shown;
	if (!listings)
		return;
	vector_release(&listings->items);
	arena_release(&listings->arena);
	free(listings);
}
