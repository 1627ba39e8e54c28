#include "target/debug_file.h"

#include "base/text.h"
#include "target/debug_search.h"
#include "target/relocatable.h"

static struct dwfind_error *create(struct image *image, void **value)
{
	struct elf_file *file;
	TRY(image_dwarf_file(image, &file));
	if (image->kind == IMAGE_MODULE)
		TRY(relocatable_fix_dwarf(file));
	VECTOR_FOREACH(section, &file->sections) {
		if (debug_section_suffix(section->name))
			elf_getdata(section->handle, NULL);
	}
	struct debug_file *debug = calloc(1, sizeof(*debug));
	TRY_ALLOC(debug);
	*debug = (struct debug_file){.path = file->path, .elf = file->elf};
	*value = debug;
	return NULL;
}

struct dwfind_error *image_debug_file(struct image *image, enum debug_sections needed,
				      const struct debug_file **file)
{
	static const struct image_extra kind = {create, free};
	void *value;
	(void)needed;
	TRY(image_extra(image, &kind, &value));
	*file = value;
	return NULL;
}

static bool is_section_for(const char *section_name, const char *name)
{
	const char *suffix = section_name ? debug_section_suffix(section_name) : NULL;
	if (!suffix || !starts_with(suffix, name))
		return false;
	suffix += strlen(name);
	return *suffix == '\0' || strcmp(suffix, ".dwo") == 0;
}

struct bytes debug_section(Elf *elf, const char *name)
{
	size_t names;
	if (elf_getshdrstrndx(elf, &names) != 0)
		return (struct bytes){0};
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		/* Like libdw, pass over the type units that an object file keeps in groups. */
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    (header.sh_flags & (SHF_GROUP | SHF_COMPRESSED)) ||
		    !is_section_for(elf_strptr(elf, names, header.sh_name), name))
			continue;
		const Elf_Data *data = elf_getdata(section, NULL);
		if (data && data->d_buf)
			return (struct bytes){data->d_buf, data->d_size};
	}
	return (struct bytes){0};
}
