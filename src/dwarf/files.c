#include "dwarf/files.h"

#include "base/path.h"
#include "base/text.h"
#include "dwarf/go/go_units.h"
#include "dwarf/line_header.h"
#include "dwarf/state.h"
#include "dwarf/unit_facts.h"

#include <dwarf.h>

struct file_entry {
	const char *name; /* NULL for file 0 before DWARF 5. */
	const uint8_t *md5;
	uint64_t directory;
	_Atomic(const struct source_file *) file; /* Made on first use: most are never asked for. */
};

typedef VECTOR(struct file_entry) file_entry_list;

struct file_table {
	file_entry_list directories;
	file_entry_list files;
	bool lists_unit_directory;
};

static struct dwfind_error *read_old_tables(struct cursor *cursor, const char *unit_directory,
					    struct file_table *table)
{
	TRY(VECTOR_PUSH(&table->directories, (struct file_entry){.name = unit_directory}));
	for (const char *name; *(name = cursor_string(cursor));)
		TRY(VECTOR_PUSH(&table->directories, (struct file_entry){.name = name}));
	TRY(VECTOR_PUSH(&table->files, (struct file_entry){0}));
	for (const char *name; *(name = cursor_string(cursor));) {
		TRY(VECTOR_PUSH(
			&table->files,
			(struct file_entry){.name = name, .directory = cursor_uleb(cursor)}));
		cursor_uleb(cursor); /* Its time and its size. */
		cursor_uleb(cursor);
	}
	return NULL;
}

static struct dwfind_error *
read_described_table(struct cursor *cursor, const struct unit_view *view, file_entry_list *entries)
{
	struct {
		uint64_t content;
		uint16_t form;
		uint8_t size;
	} fields[UINT8_MAX];
	uint8_t field_count = cursor_u8(cursor);
	for (uint8_t i = 0; i < field_count; i++) {
		fields[i].content = cursor_uleb(cursor);
		fields[i].form = (uint16_t)cursor_uleb(cursor);
		fields[i].size = form_size(&view->header, fields[i].form);
	}
	uint64_t count = cursor_uleb(cursor);
	if (count > cursor_left(cursor)) {
		cursor_fail(cursor);
		return NULL;
	}
	TRY(VECTOR_RESERVE(entries, count));
	while (entries->count < count && !cursor->failed) {
		struct file_entry entry = {0};
		for (uint8_t i = 0; i < field_count; i++) {
			struct form_value value =
				value_read(cursor, &view->header, fields[i].form, fields[i].size);
			if (fields[i].content == DW_LNCT_path)
				entry.name = value_string(view, &value);
			else if (fields[i].content == DW_LNCT_directory_index)
				entry.directory = value.number;
			else if (fields[i].content == DW_LNCT_MD5 && value.form == DW_FORM_data16)
				entry.md5 = value.bytes;
		}
		TRY(VECTOR_PUSH(entries, entry));
	}
	return NULL;
}

static struct dwfind_error *read_go_table(const struct go_unit *unit, struct file_table *table)
{
	TRY(VECTOR_PUSH(&table->directories, (struct file_entry){0}));
	for (uint32_t i = 0; i < unit->file_count; i++)
		TRY(VECTOR_PUSH(&table->files, (struct file_entry){.name = go_unit_path(unit, i)}));
	return NULL;
}

static struct dwfind_error *read_table(const struct unit *unit, void *zeroed)
{
	struct file_table *table = zeroed;
	if (unit->go)
		return read_go_table(unit->go, table);
	const struct unit_facts *facts;
	TRY(unit_facts(unit, &facts));
	struct line_header header;
	TRY(line_header_read(unit, &header));
	table->lists_unit_directory = header.view.header.version >= 5;
	if (table->lists_unit_directory) {
		TRY(read_described_table(&header.tables, &header.view, &table->directories));
		TRY(read_described_table(&header.tables, &header.view, &table->files));
	} else if (facts->has_lines) {
		TRY(read_old_tables(&header.tables, facts->directory, table));
	}
	return header.tables.failed ? unit_damaged(unit, "its table of files cannot be decoded")
				    : NULL;
}

static void release_table(void *value)
{
	struct file_table *table = value;
	vector_release(&table->directories);
	vector_release(&table->files);
}

static struct dwfind_error *read_part(const struct unit *unit, void *zeroed)
{
	struct file_table *table = zeroed;
	TRY(read_table(unit, table));
	return VECTOR_SETTLE(&table->files, debuginfo_arena(unit->info));
}

static struct dwfind_error *unit_file_table(const struct unit *unit, struct file_table **table)
{
	static const struct unit_part_reader reader = {UNIT_FILES, sizeof(struct file_table),
						       read_part, release_table};
	void *value;
	TRY(unit_part(unit, &reader, &value));
	*table = value;
	return NULL;
}

static void descend(struct text *path, const char *part)
{
	if (!part || !*part)
		return;
	if (part[0] == '/')
		path->bytes.count = 0;
	else if (path->bytes.count > 0)
		text_append(path, "/");
	text_append(path, part);
}

/* A source map to nothing drops its prefix from the paths that are shown. */
static const char *shown_path(const struct dwfind_context *context, const char *recorded)
{
	VECTOR_FOREACH(map, &context->source_maps) {
		const char *rest = *map->actual ? NULL : path_after_prefix(recorded, map->recorded);
		if (rest && *rest)
			return rest + strspn(rest, "/");
	}
	return recorded;
}

static const struct source_file *intern(struct debuginfo *info, const char *path,
					const uint8_t *md5)
{
	size_t dropped = (size_t)(shown_path(image_context(info->image), path) - path);
	HOLD_LOCK(&info->lock);
	struct source_file *file = map_get_string(&info->files_by_path, path + dropped);
	if (!file) {
		file = ARENA_NEW(&info->arena, struct source_file, 1);
		char *kept = arena_strdup(&info->arena, path);
		AUTO_ERROR struct dwfind_error *error =
			file && kept ? map_put_string(&info->files_by_path, kept + dropped, file)
				     : error_no_memory();
		if (error)
			return NULL;
		file->path = kept + dropped;
		file->recorded = kept;
	}
	if (!file->md5)
		file->md5 = md5;
	return file;
}

static const struct source_file *resolve(const struct unit *unit, const struct file_table *table,
					 const struct file_entry *entry)
{
	if (!entry->name || !*entry->name || entry->directory >= table->directories.count)
		return NULL;
	AUTO_TEXT struct text path = {0};
	/* Directory 0 is the unit's own, so joining it to itself would double it. */
	descend(&path, table->directories.items[0].name);
	if (entry->directory > 0)
		descend(&path, table->directories.items[entry->directory].name);
	descend(&path, entry->name);
	if (path.failed)
		return NULL;
	path_normalise(path.bytes.items);
	return intern(unit->info, path.bytes.items, entry->md5);
}

bool source_file_matches(const struct source_file *file, const char *pattern)
{
	return path_matches(file->path, pattern) ||
	       (file->recorded != file->path && path_matches(file->recorded, pattern));
}

const struct source_file *unit_file(const struct unit *unit, uint32_t index)
{
	struct file_table *table = NULL;
	AUTO_ERROR struct dwfind_error *error = unit_file_table(unit, &table);
	if (error || index >= table->files.count)
		return NULL;
	struct file_entry *entry = &table->files.items[index];
	const struct source_file *file = atomic_load(&entry->file);
	if (!file) {
		file = resolve(unit, table, entry);
		atomic_store(&entry->file, file);
	}
	return file;
}

struct file_spelling unit_file_spelling(const struct unit *unit, uint32_t index)
{
	struct file_table *table = NULL;
	AUTO_ERROR struct dwfind_error *error = unit_file_table(unit, &table);
	if (error || index >= table->files.count)
		return (struct file_spelling){0};
	const struct file_entry *entry = &table->files.items[index];
	if (entry->directory >= table->directories.count)
		return (struct file_spelling){0};
	bool is_listed = entry->directory > 0 || table->lists_unit_directory;
	return (struct file_spelling){
		.name = entry->name,
		.directory = is_listed ? table->directories.items[entry->directory].name : NULL,
		.is_in_unit_directory = entry->directory == 0,
	};
}

struct dwfind_error *unit_file_limit(const struct unit *unit, uint32_t *limit)
{
	struct file_table *table;
	TRY(unit_file_table(unit, &table));
	*limit = (uint32_t)table->files.count;
	return NULL;
}

/* Most files differ in their last component, which can be compared before any path is made. */
static bool is_named(const struct file_entry *entry, const char *base_name, bool has_wildcards)
{
	if (!entry->name)
		return false;
	const char *name = path_last_component(entry->name);
	return has_wildcards ? path_matches(name, base_name) : strcmp(name, base_name) == 0;
}

const struct source_file *unit_file_matching(const struct unit *unit, uint32_t index,
					     const char *pattern)
{
	struct file_table *table = NULL;
	AUTO_ERROR struct dwfind_error *error = unit_file_table(unit, &table);
	const char *base_name = path_last_component(pattern);
	if (error || index >= table->files.count ||
	    !is_named(&table->files.items[index], base_name, is_glob(base_name)))
		return NULL;
	const struct source_file *file = unit_file(unit, index);
	return file && source_file_matches(file, pattern) ? file : NULL;
}

struct dwfind_error *unit_lists_file(const struct unit *unit, const char *base_name,
				     bool *is_listed)
{
	CLEANUP(release_table) struct file_table table = {0};
	TRY(read_table(unit, &table));
	bool has_wildcards = is_glob(base_name);
	*is_listed = false;
	for (size_t i = 0; i < table.files.count && !*is_listed; i++)
		*is_listed = is_named(&table.files.items[i], base_name, has_wildcards);
	return NULL;
}
