#include "target/debug_links.h"

struct supplement {
	bool is_this_file;
	const char *path;
	struct bytes id;
};

static struct cursor cursor_in(const struct elf_file *file, const char *name)
{
	const struct elf_section *section = elf_file_section(file, name);
	bool is_plain = section && !(section->header.sh_flags & SHF_COMPRESSED);
	return elf_file_cursor(file, is_plain ? section->stored : (struct bytes){0});
}

const char *debug_link(const struct elf_file *file, uint32_t *crc)
{
	struct cursor cursor = cursor_in(file, ".gnu_debuglink");
	const char *name = cursor_string(&cursor);
	cursor_take(&cursor, -(strlen(name) + 1) % sizeof(*crc));
	*crc = cursor_u32(&cursor);
	return cursor.failed || name[0] == '\0' ? NULL : name;
}

static bool read_supplement(const struct elf_file *file, struct supplement *supplement)
{
	struct cursor cursor = cursor_in(file, ".debug_sup");
	cursor_take(&cursor, sizeof(uint16_t)); /* The version. */
	supplement->is_this_file = cursor_u8(&cursor);
	supplement->path = cursor_string(&cursor);
	supplement->id.size = cursor_uleb(&cursor);
	supplement->id.data = cursor_take(&cursor, supplement->id.size);
	return !cursor.failed;
}

const char *dwz_link(const struct elf_file *file, struct bytes *id)
{
	struct cursor cursor = cursor_in(file, ".gnu_debugaltlink");
	const char *path = cursor_string(&cursor);
	*id = cursor_rest(&cursor);
	if (!cursor.failed)
		return path;
	struct supplement supplement;
	if (!read_supplement(file, &supplement) || supplement.is_this_file)
		return NULL;
	*id = supplement.id;
	return supplement.path;
}

struct bytes supplementary_id(const struct elf_file *file)
{
	struct supplement supplement;
	return read_supplement(file, &supplement) && supplement.is_this_file ? supplement.id
									     : (struct bytes){0};
}
