#include "probe/names.h"

#include "base/symbol_spelling.h"

#include <dwarf.h>
#include <stdio.h>
#include <sys/param.h>

/* Not isalnum(), which a caller's locale may widen. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

bool name_is_valid(const char *name)
{
	return *name && !is_digit(*name) && name[strspn(name, NAME_CHARACTERS)] == '\0';
}

bool name_is_reserved(const char *name)
{
	static const char *const reserved[] = {
		"common_type", "common_flags", "common_preempt_count", "common_pid",
		"common_tgid", "__probe_ip",   "__probe_ret_ip",       "__probe_func",
	};
	for (size_t i = 0; i < COUNT_OF(reserved); i++)
		if (strcmp(name, reserved[i]) == 0)
			return true;
	return false;
}

/* Joins the words of `source` with '_', and cuts them so that `suffix` fits within `limit`. */
static const char *make_valid(const char *source, size_t length, const char *suffix, size_t limit,
			      struct arena *arena)
{
	AUTO_TEXT struct text name = {0};
	for (size_t at = 0; at < length; at++) {
		size_t word = strspn(source + at, NAME_CHARACTERS);
		word = word < length - at ? word : length - at;
		if (word && (name.bytes.count || is_digit(source[at])))
			text_append(&name, "_");
		text_append_bytes(&name, source + at, word);
		at += word;
	}
	if (name.bytes.count == 0)
		text_append(&name, "unnamed");
	if (name.failed)
		return NULL;
	return arena_printf(arena, "%.*s%s", (int)(limit - strlen(suffix)), text_string(&name),
			    suffix);
}

const char *name_group(const struct probe_request *request, const struct image *image,
		       const struct site *site, struct arena *arena)
{
	if (request->group)
		return request->group;
	if (image_kind(image) != IMAGE_PROGRAM)
		return "probe";
	const char *file = image_file_name(image);
	const char *group = site->marker ? arena_printf(arena, "sdt_%s", site->marker->provider)
					 : arena_printf(arena, "probe_%.*s",
							(int)strspn(file, NAME_CHARACTERS), file);
	return group ? make_valid(group, strlen(group), "", TRACEFS_MAX_EVENT_NAME, arena) : NULL;
}

/* Without a symbol's version, or the suffix that a compiler gives to a clone. */
static size_t stem_length(const char *function, const struct site *site)
{
	if (site->tree && site->tree->language == DW_LANG_Go)
		return strlen(function);
	return MIN(strcspn(function, "@"), length_without_suffix(function));
}

const char *event_subject(const struct probe_request *request, const struct site *site)
{
	const struct point *point = &request->point;
	if (request->event)
		return request->event;
	if (site->marker)
		return site->marker->name;
	if (point->function && !is_glob(point->function))
		return point->function;
	if (site->shown.function)
		return site->shown.function;
	return site->shown.symbol ? site->shown.symbol : point->text;
}

const char *name_event(const struct probe_request *request, const struct site *site,
		       const char *subject, struct arena *arena)
{
	const struct point *point = &request->point;
	if (request->event)
		return request->event;
	char suffix[sizeof("_L4294967295")] = "";
	if (point->kind == POINT_RETURN)
		(void)snprintf(suffix, sizeof(suffix), "__return");
	else if (point->kind == POINT_EXIT)
		(void)snprintf(suffix, sizeof(suffix), "__exit");
	else if (point->kind == POINT_CALL)
		(void)snprintf(suffix, sizeof(suffix), "__call");
	else if (point->kind == POINT_FUNCTION_LINE && point->line)
		(void)snprintf(suffix, sizeof(suffix), "_L%u", point->line);
	return make_valid(subject, stem_length(subject, site), suffix, TRACEFS_MAX_EVENT_NAME,
			  arena);
}

const char *name_argument(const struct argument_request *request, struct arena *arena)
{
	const char *last = request->variable;
	for (const struct step *step = request->steps; step; step = step->next)
		last = step->member ? step->member : last;

	AUTO_TEXT struct text name = {0};
	text_append(&name, last);
	if (!request->steps) {
		text_append(&name, ":");
		fetch_type_write(request->cast, &name);
	}
	return name.failed ? NULL
			   : make_valid(text_string(&name), name.bytes.count, "",
					TRACEFS_MAX_ARGUMENT_NAME, arena);
}

struct dwfind_error *name_claim(struct map *taken, size_t limit, struct arena *arena,
				const char **name)
{
	const char *stem = *name;
	for (size_t number = 1; map_get_string(taken, *name) || name_is_reserved(*name); number++) {
		char suffix[sizeof("_18446744073709551615")];
		(void)snprintf(suffix, sizeof(suffix), "_%zu", number);
		TRY_ALLOC(*name = make_valid(stem, strlen(stem), suffix, limit, arena));
	}
	return map_put_string(taken, *name, taken);
}
