#include "kernel/running_lists.h"

#include "base/parallel.h"
#include "base/text.h"
#include "target/files.h"

#include <limits.h>

/* The kernel looks a symbol up for each line, so a list is read only as far as a question needs. */
struct list_reader {
	FILE *stream; /* NULL at the end. */
	bool has_lines;
	struct map names;
	struct map addresses; /* In place of names, which several functions may share. */
};

struct running_lists {
	pthread_mutex_t lock;
	struct list_reader readers[LIST_COUNT];
	struct arena arena;
};

static struct dwfind_error *open_list(struct arena *arena, const char *type, const char *name,
				      FILE **stream)
{
	const char *folder, *path;
	TRY(find_mount(arena, type, &folder));
	if (!folder || *stream)
		return NULL;
	TRY_ALLOC(path = arena_printf(arena, "%s/%s", folder, name));
	*stream = fopen(path, "re");
	return NULL;
}

static struct dwfind_error *open_lists(struct running_lists *lists)
{
	FILE **traceable = &lists->readers[LIST_TRACEABLE].stream;
	TRY(open_list(&lists->arena, "tracefs", "available_filter_functions_addrs", traceable));
	TRY(open_list(&lists->arena, "tracefs", "available_filter_functions", traceable));
	return open_list(&lists->arena, "debugfs", "kprobes/blacklist",
			 &lists->readers[LIST_BLACKLIST].stream);
}

static void destroy(void *value)
{
	struct running_lists *lists = value;
	for (struct list_reader *each = lists->readers; each < lists->readers + LIST_COUNT;
	     each++) {
		close_stream(&each->stream);
		map_release(&each->names);
		map_release(&each->addresses);
	}
	arena_release(&lists->arena);
	free(lists);
}

static struct dwfind_error *create(struct image *image, void **value)
{
	(void)image;
	struct running_lists *lists = malloc(sizeof(*lists));
	TRY_ALLOC(*value = lists);
	*lists = (struct running_lists){.lock = PTHREAD_MUTEX_INITIALIZER};
	struct dwfind_error *error = open_lists(lists);
	if (error)
		destroy(lists);
	return error;
}

/* "NAME", with "ADDRESS " or "START-END\t" before it in some lists, and " [MODULE]" after it. */
static struct dwfind_error *take_line(struct image *image, const struct symbols *symbols,
				      char *line, struct arena *arena, struct list_reader *reader)
{
	line[strcspn(line, "]\n")] = '\0';
	char *module = strstr(line, " [");
	if (module) {
		*module = '\0';
		module += strlen(" [");
	}
	reader->has_lines = true;
	if (compare_strings(module, image_module_name(image)) != 0)
		return NULL;
	const char *space = strpbrk(line, " \t");
	/* Only the kernel's own symbols are at their run-time addresses. */
	const struct symbol *holder =
		space && !module ? symbol_holding(symbols, strtoull(line, NULL, 16)) : NULL;
	const char *name = space ? space + 1 : line;
	if (holder && strcmp(holder->name, name) == 0)
		return map_put(&reader->addresses, holder->address, reader);
	TRY_ALLOC(name = arena_strdup(arena, name));
	return map_put_string(&reader->names, name, reader);
}

/* A list has one name for each function, which need not be the one that was asked for. */
static bool has_seen(const struct list_reader *reader, struct symbol_span aliases)
{
	VECTOR_FOREACH(alias, &aliases)
		if (map_get(&reader->addresses, alias->address) ||
		    map_get_string(&reader->names, alias->name))
			return true;
	return false;
}

struct dwfind_error *running_list_has(struct image *image, enum running_list list,
				      const struct symbol *symbol, enum listed *listed)
{
	static const struct image_extra kind = {create, destroy};
	*listed = LISTED_UNKNOWN;
	if (!image_is_stand_in(image))
		return NULL;
	void *value;
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	TRY(image_extra(image, &kind, &value));
	struct running_lists *lists = value;
	struct list_reader *reader = &lists->readers[list];
	struct symbol_span aliases = symbols_starting_at(symbols, symbol->address);
	HOLD_LOCK(&lists->lock);
	for (char line[LINE_MAX]; reader->stream && !has_seen(reader, aliases);) {
		if (fgets(line, sizeof(line), reader->stream)) {
			TRY(take_line(image, symbols, line, &lists->arena, reader));
			continue;
		}
		reader->has_lines &= !ferror(reader->stream);
		close_stream(&reader->stream);
		reader->stream = NULL;
	}
	if (reader->has_lines)
		*listed = has_seen(reader, aliases) ? LISTED_YES : LISTED_NO;
	return NULL;
}
