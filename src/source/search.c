#include "source/search.h"

#include "base/path.h"
#include "base/text.h"
#include "target/debug_file.h"
#include "target/root.h"

#include <pthread.h>

enum {
	MAX_STRIPPED_COMPONENTS = 64,
};

/* The files that have been read for an image. */
struct library {
	pthread_mutex_t lock;
	struct map by_path;
	struct map fitting; /* By recorded path: a source, or the library itself for none. */
	VECTOR(struct source_text *) sources;
};

/* How much the path of a file says for it. */
enum trust {
	TRUST_PATH,
	TRUST_NAME_ONLY, /* Many files of a tree are called util.c. */
};

struct search {
	struct library *library;
	const struct source_clues *clues;
	struct source_text *found;
	struct source_text *misfit; /* The first file that exists, but does not fit. */
	const char *misfit_reason;
	struct text tried;
	struct arena arena;
};

static struct dwfind_error *create_library(struct image *image, void **value)
{
	(void)image;
	struct library *library;
	TRY_ALLOC(*value = library = calloc(1, sizeof(*library)));
	pthread_mutex_init(&library->lock, NULL);
	return NULL;
}

static void destroy_library(void *value)
{
	struct library *library = value;
	VECTOR_FOREACH(source, &library->sources)
		source_text_free(*source);
	vector_release(&library->sources);
	map_release(&library->by_path);
	map_release(&library->fitting);
	pthread_mutex_destroy(&library->lock);
	free(library);
}

static const struct image_extra library_extra = {create_library, destroy_library};

static struct dwfind_error *read_once(struct library *library, const char *path,
				      enum source_language language, struct source_text **source)
{
	*source = map_get_string(&library->by_path, path);
	if (*source)
		return NULL;
	TRY(VECTOR_RESERVE(&library->sources, 1));
	TRY(source_text_read(path, language, source));
	library->sources.items[library->sources.count++] = *source;
	return map_put_string(&library->by_path, (*source)->path, *source);
}

/* A macro may make a function, or rename it, so its name need not stand where it is declared. */
static bool may_declare(const struct source_text *source, const struct source_clues *clues,
			enum trust trust)
{
	if (!clues->word_length ||
	    source_find_word(source, clues->decl_line, clues->word, clues->word_length, NULL))
		return true;
	struct source_line line = source_line(source, clues->decl_line);
	const char *code = source->code + line.start;
	/* What calls a macro in any case, or takes constructors over with "using Base::Base". */
	const char *hints = trust == TRUST_PATH || source->language != LANGUAGE_C ? "($!:" : "";
	for (size_t i = 0; i < line.length; i++) {
		bool is_shouted =
			isupper((unsigned char)code[i]) && isupper((unsigned char)code[i + 1]);
		if (is_shouted || strchr(hints, code[i]))
			return true;
	}
	/* Assemblers and older Go record no declaration line, so the first with code stands in. */
	return source->language == LANGUAGE_BRACELESS || source->language == LANGUAGE_GO;
}

/* Sets `*reason` where the file is plainly not the one that was compiled. */
static struct dwfind_error *judge(struct search *search, struct source_text *source,
				  enum trust trust, const char **reason)
{
	const struct source_clues *clues = search->clues;
	uint32_t count = source_line_count(source);
	uint32_t needed =
		clues->last_code_line > clues->decl_line ? clues->last_code_line : clues->decl_line;
	*reason = NULL;
	if (clues->file->md5 && source_has_md5(source, clues->file->md5))
		return NULL;
	if (count < needed)
		TRY_ALLOC(*reason = arena_printf(
				  &search->arena,
				  "it is too short, with %u line%s where line %u has code", count,
				  plural(count), needed));
	else if (clues->file->md5)
		*reason = "its MD5 checksum is not the recorded one";
	else if (!may_declare(source, clues, trust))
		TRY_ALLOC(*reason = arena_printf(&search->arena, "line %u does not declare %.*s",
						 clues->decl_line, (int)clues->word_length,
						 clues->word));
	return NULL;
}

/* A NULL `path` stands for a failure to allocate it. */
static struct dwfind_error *try_path(struct search *search, const char *path, enum trust trust)
{
	TRY_ALLOC(path);
	if (search->found)
		return NULL;
	struct source_text *source;
	AUTO_ERROR struct dwfind_error *error = read_once(
		search->library, path, language_of_path(search->clues->file->path), &source);
	TRY(take_if_fatal(&error));
	if (error) {
		text_printf(&search->tried, "\n  %s", path);
		if (path_exists(path))
			text_printf(&search->tried, " (%s)", dwfind_error_message(error));
		return NULL;
	}
	const char *reason;
	TRY(judge(search, source, trust, &reason));
	if (!reason) {
		search->found = source;
	} else if (!search->misfit) {
		search->misfit = source;
		search->misfit_reason = reason;
	}
	return NULL;
}

static int length_without_final_slashes(const char *folder)
{
	size_t length = strlen(folder);
	while (length && folder[length - 1] == '/')
		length--;
	return (int)length;
}

static const char *path_under(struct search *search, const char *folder, const char *rest)
{
	return arena_printf(&search->arena, "%.*s/%s", length_without_final_slashes(folder), folder,
			    rest + strspn(rest, "/"));
}

static struct dwfind_error *try_source_map(struct search *search, const struct source_map *map)
{
	const char *rest = path_after_prefix(search->clues->file->recorded, map->recorded);
	if (!rest)
		return NULL;
	if (!*map->actual)
		return *rest ? try_path(search, rest + strspn(rest, "/"),
					strchr(rest + 1, '/') ? TRUST_PATH : TRUST_NAME_ONLY)
			     : NULL;
	return try_path(search, *rest ? path_under(search, map->actual, rest) : map->actual,
			TRUST_PATH);
}

/* The longest ending of the path wins, whichever folder has it. */
static struct dwfind_error *try_source_dirs(struct search *search,
					    const struct dwfind_context *context)
{
	const char *rest = path_without_leading_dot(search->clues->file->recorded);
	for (int i = 0; rest && !search->found && i < MAX_STRIPPED_COMPONENTS; i++) {
		rest += strspn(rest, "/");
		const char *slash = strchr(rest, '/');
		enum trust trust = slash || i == 0 ? TRUST_PATH : TRUST_NAME_ONLY;
		VECTOR_FOREACH(folder, &context->source_dirs)
			TRY(try_path(search, path_under(search, *folder, rest), trust));
		rest = slash;
	}
	return NULL;
}

static struct dwfind_error *try_everywhere(struct search *search, struct image *image)
{
	const struct dwfind_context *context = image_context(image);
	const char *recorded = search->clues->file->recorded;
	VECTOR_FOREACH(map, &context->source_maps)
		TRY(try_source_map(search, map));
	TRY(try_source_dirs(search, context));
	if (image_root(image))
		TRY(try_path(search, root_resolve(&search->arena, image_root(image), recorded),
			     TRUST_PATH));
	TRY(try_path(search, recorded, strchr(recorded, '/') ? TRUST_PATH : TRUST_NAME_ONLY));
	AUTO_FREE char *fetched = search->found ? NULL : image_fetch_source(image, recorded);
	return fetched ? try_path(search, fetched, TRUST_PATH) : NULL;
}

static void search_release(struct search *search)
{
	text_release(&search->tried);
	arena_release(&search->arena);
}

static struct dwfind_error *find_fitting(struct image *image, void *library,
					 const struct source_clues *clues,
					 struct source_text **source)
{
	CLEANUP(search_release) struct search search = {.library = library, .clues = clues};
	struct map *fitting = &search.library->fitting;
	void *known = map_get_string(fitting, clues->file->path);
	if (!known) {
		TRY(try_everywhere(&search, image));
		known = search.found ? search.found : library;
		/* A file that does not fit one function may yet fit the next. */
		if (search.found || !search.misfit)
			TRY(map_put_string(fitting, clues->file->path, known));
	}
	*source = known == library ? NULL : known;
	return NULL;
}

struct dwfind_error *source_find_fitting(struct image *image, const struct source_clues *clues,
					 struct source_text **source)
{
	void *value;
	TRY(image_extra(image, &library_extra, &value));
	struct library *library = value;
	pthread_mutex_lock(&library->lock);
	struct dwfind_error *error = find_fitting(image, library, clues, source);
	pthread_mutex_unlock(&library->lock);
	return error;
}

struct dwfind_error *source_find(struct image *image, const struct source_clues *clues,
				 struct source_text **source)
{
	void *library;
	TRY(image_extra(image, &library_extra, &library));
	CLEANUP(search_release) struct search search = {.library = library, .clues = clues};
	TRY(try_everywhere(&search, image));
	*source = search.found ? search.found : search.misfit;
	if (!*source)
		return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE,
					       "the source %s is not found. Tried:%s",
					       clues->file->path, text_string(&search.tried)),
				     REMEDY(ADD_SOURCE_DIR, NULL));
	if (!search.found)
		context_suggest(image_context(image), DWFIND_MESSAGE_WARNING,
				REMEDY(ADD_SOURCE_DIR, NULL),
				"%s does not match the debuginfo: %s.", search.misfit->path,
				search.misfit_reason);
	return NULL;
}
