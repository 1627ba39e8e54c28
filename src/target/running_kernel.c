#include "target/running_kernel.h"

#include "base/parallel.h"
#include "base/text.h"
#include "target/files.h"
#include "target/image_private.h"
#include "target/kallsyms.h"
#include "target/symbols.h"

#include <dirent.h>
#include <event-parse.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/utsname.h>

#define KALLSYMS "/proc/kallsyms"
#define MODULES "/proc/modules"

const char *running_kernel_release(struct arena *arena)
{
	struct utsname names;
	return arena_strdup(arena, uname(&names) == 0 ? names.release : "");
}

struct dwfind_error *running_build_id(struct arena *arena, const char *module, struct bytes *id)
{
	const char *path =
		module ? arena_printf(arena, "/sys/module/%s/notes/.note.gnu.build-id", module)
		       : "/sys/kernel/notes";
	TRY_ALLOC(path);
	struct bytes notes;
	TRY(read_whole_file(arena, path, &notes));
	*id = (struct bytes){0};
	struct cursor cursor = cursor_over(notes, BYTE_ORDER == BIG_ENDIAN);
	while (cursor_left(&cursor) > 0) {
		uint32_t name_size = cursor_u32(&cursor);
		uint32_t size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		const uint8_t *name =
			cursor_take(&cursor, name_size + -name_size % sizeof(uint32_t));
		const uint8_t *content = cursor_take(&cursor, size + -size % sizeof(uint32_t));
		if (!cursor.failed && type == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) && memcmp(name, ELF_NOTE_GNU, name_size) == 0)
			*id = (struct bytes){content, size};
	}
	return NULL;
}

/* Gives a copy to cut up. The kernel is slow to write the list, so it is kept until a module
 * changes. */
static struct dwfind_error *read_kallsyms(struct dwfind_context *context, struct arena *arena,
					  char **text)
{
	char *modules;
	TRY(read_text_file(arena, MODULES, &modules));
	HOLD_LOCK(&context->lock);
	if (context->kallsyms && compare_strings(modules, context->kallsyms_modules) == 0) {
		TRY_ALLOC(*text = arena_strdup(arena, context->kallsyms));
		return NULL;
	}
	TRY(read_text_file(arena, KALLSYMS, text));
	free(context->kallsyms);
	free(context->kallsyms_modules);
	context->kallsyms = strdup(*text);
	context->kallsyms_modules = strdup(modules);
	return NULL;
}

struct dwfind_error *running_kernel_symbols(struct dwfind_context *context, struct elf_file **made)
{
	AUTO_ARENA struct arena arena = {0};
	char *text;
	TRY(read_kallsyms(context, &arena, &text));
	return kallsyms_to_file(KALLSYMS, text, made);
}

/* One that is built in may have a folder too, but no state. */
bool running_kernel_has_module(const char *module)
{
	char path[PATH_MAX];
	(void)snprintf(path, sizeof(path), "/sys/module/%s/initstate", module);
	return path_exists(path);
}

struct dwfind_error *image_is_running(const struct image *image, bool *is_running)
{
	AUTO_ARENA struct arena arena = {0};
	struct bytes running = {0};
	if (!image->is_running && image->kind != IMAGE_PROGRAM)
		TRY(running_build_id(&arena, image->module_name, &running));
	*is_running = image->is_running ||
		      (running.size > 0 && bytes_equal(running, image_build_id(image)));
	return NULL;
}

static int by_address(const void *left, const void *right)
{
	const struct loaded_section *a = left, *b = right;
	return ORDER(a->address, b->address) ?: strcmp(a->name, b->name);
}

/* What was for a module's start is freed, but still listed. */
static struct dwfind_error *read_sections(struct arena *arena, const char *module,
					  loaded_section_list *sections)
{
	const char *path;
	TRY_ALLOC(path = arena_printf(arena, "/sys/module/%s/sections", module));
	AUTO_FOLDER DIR *folder = opendir(path);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		char *text;
		TRY(read_text_file_at(arena, dirfd(folder), entry->d_name, &text));
		struct loaded_section section = {arena_strdup(arena, entry->d_name),
						 strtoull(text, NULL, 16)};
		TRY_ALLOC(section.name);
		if (section.address && !starts_with(section.name, ".init"))
			TRY(VECTOR_PUSH(sections, section));
	}
	VECTOR_SORT(sections, by_address);
	return NULL;
}

struct dwfind_error *running_module_symbols(struct dwfind_context *context, const char *module,
					    struct elf_file **made)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR loaded_section_list sections = {0};
	char *text, *name;
	TRY(read_sections(&arena, module, &sections));
	TRY(read_kallsyms(context, &arena, &text));
	TRY_ALLOC(name = arena_printf(&arena, KALLSYMS " [%s]", module));
	AUTO_ELF_FILE struct elf_file *file = NULL;
	TRY(kallsyms_to_module(name, text, module, &sections, &file));
	TRY(running_build_id(&file->arena, module, &file->build_id));
	*made = TAKE(file);
	return NULL;
}

/*
 * A line is "NAME SIZE USES USERS STATE ADDRESS". The size also counts data that lies elsewhere, so
 * several modules may seem to hold an address, and the nearest does.
 */
static const char *module_holding(char *modules, uint64_t address)
{
	const char *nearest = NULL;
	uint64_t least = UINT64_MAX;
	for (char *line; (line = strsep(&modules, "\n"));) {
		const char *name = strsep(&line, " ");
		const char *start = line ? strstr(line, " 0x") : NULL;
		uint64_t base = start ? strtoull(start, NULL, 16) : 0;
		if (base && address - base < MIN(least, strtoull(line, NULL, 10))) {
			nearest = name;
			least = address - base;
		}
	}
	return nearest;
}

struct dwfind_error *running_module_place(uint64_t address, struct arena *arena,
					  struct module_place *place)
{
	char *modules;
	TRY(read_text_file(arena, MODULES, &modules));
	const char *module = module_holding(modules, address);
	AUTO_VECTOR loaded_section_list sections = {0};
	if (module)
		TRY(read_sections(arena, module, &sections));
	*place = (struct module_place){0};
	VECTOR_FOREACH(section, &sections)
		if (section->address <= address)
			*place = (struct module_place){module, section->name,
						       address - section->address};
	return NULL;
}

/* BPF programs and trampolines are listed as if they were in modules. */
struct dwfind_error *running_modules_with(struct dwfind_context *context, function_test *test,
					  const void *data, struct arena *arena,
					  module_names *found)
{
	AUTO_ARENA struct arena own = {0};
	char *text;
	TRY(read_text_file(&own, MODULES, &text));
	if (*text)
		TRY(read_kallsyms(context, &own, &text));
	const char *last = NULL;
	for (struct listed_symbol each; kallsyms_next(&text, &each);) {
		if (!each.module || compare_strings(each.module, last) == 0 ||
		    !listed_symbol_is_function(&each) || !test(data, each.name))
			continue;
		TRY_ALLOC(last = arena_strdup(arena, each.module));
		if (running_kernel_has_module(last))
			TRY(VECTOR_PUSH(found, last));
	}
	return NULL;
}

static struct dwfind_error *running_text_address(struct dwfind_context *context, uint64_t *address)
{
	AUTO_ARENA struct arena arena = {0};
	char *text;
	TRY(read_kallsyms(context, &arena, &text));
	*address = 0;
	for (struct listed_symbol each; *address == 0 && kallsyms_next(&text, &each);)
		if (!each.module && strcmp(each.name, "_stext") == 0)
			*address = each.address;
	if (*address != 0)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 KALLSYMS " is absent or hides its addresses; root may see them");
}

struct dwfind_error *running_kaslr_offset(struct image *kernel, uint64_t *offset)
{
	AUTO_VECTOR symbol_list linked = {0};
	TRY(image_symbols_named(kernel, "_stext", &linked));
	if (linked.count == 0)
		return error_new(DWFIND_ERROR_NOT_FOUND, "%s has no symbol _stext", kernel->path);
	uint64_t running;
	TRY(running_text_address(kernel->context, &running));
	*offset = running - linked.items[0]->address;
	return NULL;
}

static struct dwfind_error *read_names(struct image *keeper, void **names)
{
	(void)keeper;
	AUTO_ARENA struct arena arena = {0};
	char *text;
	TRY(read_text_file(&arena, KALLSYMS, &text));
	TRY_ALLOC(*names = tep_alloc());
	tep_parse_kallsyms(*names, text);
	return NULL;
}

static void free_names(void *names)
{
	tep_free(names);
}

/* The list has no sizes, so a gap that is too big for a function lies between two modules. */
struct dwfind_error *running_kernel_name(struct image *keeper, uint64_t address,
					 struct arena *arena, const char **name)
{
	static const struct image_extra kind = {read_names, free_names};
	void *names;
	TRY(image_extra(keeper, &kind, &names));
	*name = tep_find_function(names, address);
	uint64_t offset = address - tep_find_function_address(names, address);
	if (offset > UINT16_MAX)
		*name = NULL;
	else if (*name && offset)
		TRY_ALLOC(*name = arena_printf(arena, "%s+%#" PRIx64, *name, offset));
	return NULL;
}
