#include "dwarf/go/go_units.h"
#include "dwarf/state.h"
#include "target/go_program.h"
#include "target/symbols.h"

#include <dwarf.h>

enum {
	UNIT_ID_SIZE = 8,
	FAULT_AROUND = 64 << 10, /* What Linux maps of a file at each fault. */
	TOUCH_CHUNK = 4 << 20,
};

static struct bytes string_section(Elf *elf, const char *name)
{
	struct bytes bytes = debug_section(elf, name);
	while (bytes.size > 0 && bytes.data[bytes.size - 1] != '\0')
		bytes.size--;
	return bytes;
}

struct dwarf_sections dwarf_sections_of(Elf *elf)
{
	return (struct dwarf_sections){
		.info = debug_section(elf, "info"),
		.abbrevs = debug_section(elf, "abbrev"),
		.strings = string_section(elf, "str"),
		.string_offsets = debug_section(elf, "str_offsets"),
		.addresses = debug_section(elf, "addr"),
		.ranges = debug_section(elf, "ranges"),
		.range_lists = debug_section(elf, "rnglists"),
		.lines = debug_section(elf, "line"),
		.line_strings = string_section(elf, "line_str"),
	};
}

bool unit_header_read(struct bytes bytes, bool big_endian, struct unit *unit)
{
	struct cursor section = cursor_over(bytes, big_endian);
	struct cursor header = cursor_contribution(&section, &unit->offset_size);
	if (!bytes.data || header.failed || (size_t)(header.end - bytes.data) > UINT32_MAX)
		return false;
	unit->bytes = (struct bytes){bytes.data, (size_t)(header.end - bytes.data)};
	unit->version = cursor_u16(&header);
	if (unit->version >= 5) {
		unit->type = cursor_u8(&header);
		unit->address_size = cursor_u8(&header);
		unit->abbrev_offset = cursor_uint(&header, unit->offset_size);
	} else {
		unit->type = DW_UT_compile;
		unit->abbrev_offset = cursor_uint(&header, unit->offset_size);
		unit->address_size = cursor_u8(&header);
	}
	if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
		cursor_take(&header, UNIT_ID_SIZE);
	else if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
		cursor_take(&header, UNIT_ID_SIZE + unit->offset_size);
	unit->header_size = (uint32_t)(header.at - bytes.data);
	/* Its length holds, so the units after it can be read even if this one cannot. */
	unit->is_unreadable = header.failed || unit->version < OLDEST_DWARF ||
			      unit->version > NEWEST_DWARF || unit->type < DW_UT_compile ||
			      unit->type > DW_UT_split_type ||
			      (unit->address_size != 4 && unit->address_size != 8);
	return true;
}

static struct dwfind_error *warm_up_step(void *data, size_t index)
{
	const struct debuginfo *info = data;
	if (index-- == 0) {
		const struct symbols *symbols;
		/* A failure is remembered, and met again by whoever needs them. */
		dwfind_error_free(image_symbols(info->image, &symbols));
		return NULL;
	}
	const struct bytes *section = &info->sections[false].info;
	const volatile uint8_t *bytes = section->data;
	for (size_t at = index * TOUCH_CHUNK; at < section->size && at < (index + 1) * TOUCH_CHUNK;
	     at += FAULT_AROUND)
		(void)bytes[at];
	return NULL;
}

/*
 * Going from header to header would take nearly all of a big section's page faults on one core.
 * All cores take them instead, while one reads the symbols, which every query needs too.
 */
struct dwfind_error *debuginfo_warm_up(struct debuginfo *info)
{
	size_t chunks = info->sections[false].info.size / TOUCH_CHUNK;
	return chunks > 0 ? parallel_for(image_context(info->image)->jobs, chunks + 1, warm_up_step,
					 info)
			  : NULL;
}

/*
 * libdw never gets past a unit whose abbreviations lie outside their section, but it does get past
 * one of an unknown version. The section is our private copy, so we clear the version.
 */
static void hide_from_libdw(struct unit *unit)
{
	size_t length_size = length_field_size(unit->offset_size);
	if (unit->bytes.size >= length_size + sizeof(unit->version))
		memset((uint8_t *)unit->bytes.data + length_size, 0, sizeof(unit->version));
	unit->is_unreadable = true;
}

static struct dwfind_error *list_units(struct debuginfo *info, bool in_alt)
{
	struct bytes section = info->sections[in_alt].info;

	for (size_t offset = 0; offset < section.size;) {
		struct unit unit = {.info = info, .offset = offset, .in_alt = in_alt};
		struct bytes rest = {section.data + offset, section.size - offset};
		if (!unit_header_read(rest, image_is_big_endian(info->image), &unit) ||
		    unit.bytes.size == unit.offset_size) {
			dwfind_error_free(info->damage);
			info->damage = unit_damaged(
				&unit, "its length is wrong, so the units after it are lost too");
			break;
		}
		if (unit.is_unreadable || unit.abbrev_offset >= info->sections[in_alt].abbrevs.size)
			hide_from_libdw(&unit);
		unit.index = (uint32_t)info->units.count;
		TRY(VECTOR_PUSH(&info->units, unit));
		offset += unit.bytes.size;
	}
	return NULL;
}

static void debuginfo_destroy(void *value)
{
	struct debuginfo *info = value;
	for (size_t i = 0; info->caches && i < info->units.count; i++)
		unit_cache_release(&info->caches[i]);
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		dwarf_end(info->workers[i].dwarf);
		dwarf_end(info->workers[i].alt);
		dwarf_end(info->workers[i].skeletons);
		elf_file_release(&info->workers[i].skeleton_file);
		abbrev_table_release(&info->workers[i].abbrevs);
		arena_release(&info->workers[i].arena);
	}
	free(info->caches);
	vector_release(&info->units);
	dwfind_error_free(info->damage);
	dwfind_error_free(info->lack_of_dwarf);
	map_release(&info->files_by_path);
	arena_release(&info->arena);
	free(info);
}

static struct dwfind_error *list_dwarf_units(struct debuginfo *info)
{
	info->sections[false] = dwarf_sections_of(info->file->elf);
	if (info->file->alt_elf)
		info->sections[true] = dwarf_sections_of(info->file->alt_elf);
	info->is_rewritten = image_section_named(info->image, ".bolt.org.text") != NULL;
	TRY(debuginfo_restore_units(info));
	if (info->has_restored_units)
		return NULL;
	TRY(debuginfo_warm_up(info));
	TRY(list_units(info, false));
	if (info->sections[false].info.size == 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "%s: .debug_info is empty, or lies outside the file",
				 info->file->path);
	info->main_unit_count = info->units.count;
	return list_units(info, true);
}

static struct dwfind_error *list_go_units(struct debuginfo *info,
					  const struct dwfind_error *missing)
{
	const struct go_tables *tables;
	AUTO_ERROR struct dwfind_error *error = image_go_tables(info->image, &tables);
	TRY(take_if_fatal(&error));
	if (error)
		return error_add_line(error_copy(missing), "%s", dwfind_error_message(error));
	if (!tables)
		return error_copy(missing);
	info->lack_of_dwarf = error_new(DWFIND_ERROR_MISSING_FILE,
					"%s has no DWARF, and Go's own tables give no variables, "
					"types or DIEs\nBuild it without -ldflags=-s and -w.",
					image_path(info->image));
	TRY(take_if_fatal(&info->lack_of_dwarf));
	struct debug_file file = {.path = image_path(info->image)};
	TRY_ALLOC(info->file = arena_copy(&info->arena, &file, 1, sizeof(file)));
	context_note(image_context(info->image),
		     "%s has no DWARF, so its functions and lines are from Go's own tables",
		     image_path(info->image));
	return go_units_list(info, tables);
}

static struct dwfind_error *debuginfo_fill(struct debuginfo *info)
{
	AUTO_ERROR struct dwfind_error *error =
		image_debug_file(info->image, DEBUG_FUNCTIONS, &info->file);
	if (error && dwfind_error_code(error) != DWFIND_ERROR_MISSING_FILE)
		return TAKE(error);
	TRY(error ? list_go_units(info, error) : list_dwarf_units(info));
	TRY_ALLOC(info->caches = calloc(info->units.count + 1, sizeof(*info->caches)));
	VECTOR_FOREACH(unit, &info->units)
		unit->cache = &info->caches[unit->index];
	return NULL;
}

static struct dwfind_error *debuginfo_create(struct image *image, void **value)
{
	struct debuginfo *info;
	TRY_ALLOC(info = calloc(1, sizeof(*info)));
	info->image = image;
	info->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	struct dwfind_error *error = debuginfo_fill(info);
	if (error)
		debuginfo_destroy(info);
	else
		*value = info;
	return error;
}

struct dwfind_error *image_debuginfo(struct image *image, struct debuginfo **info)
{
	static const struct image_extra kind = {debuginfo_create, debuginfo_destroy};
	void *value;
	TRY(image_extra(image, &kind, &value));
	*info = value;
	return NULL;
}

struct image *debuginfo_image(const struct debuginfo *info)
{
	return info->image;
}

struct arena *debuginfo_arena(struct debuginfo *info)
{
	return &info->workers[parallel_worker()].arena;
}

const struct dwarf_sections *debuginfo_sections(const struct debuginfo *info, bool in_alt)
{
	return &info->sections[in_alt];
}

struct unit_span debuginfo_units(const struct debuginfo *info)
{
	return (struct unit_span){info->units.items, info->units.count};
}

bool debuginfo_is_rewritten(const struct debuginfo *info)
{
	return info->is_rewritten;
}

const struct dwfind_error *debuginfo_lack_of_dwarf(const struct debuginfo *info)
{
	return info->lack_of_dwarf;
}

const struct dwfind_error *debuginfo_damage(const struct debuginfo *info)
{
	return info->damage;
}

const struct unit *debuginfo_unit_at(const struct debuginfo *info, uint64_t offset, bool in_alt)
{
	size_t first = in_alt ? info->main_unit_count : 0;
	size_t count = (in_alt ? info->units.count : info->main_unit_count) - first;
	size_t after = PARTITION_POINT(i, count, info->units.items[first + i].offset <= offset);
	if (after == 0)
		return NULL;
	const struct unit *unit = &info->units.items[first + after - 1];
	return offset - unit->offset < unit->bytes.size ? unit : NULL;
}

const struct unit *debuginfo_unit_of(const struct debuginfo *info, die_id die)
{
	return &info->units.items[die >> 32];
}
