#include "target/relocatable.h"

#include "base/text.h"
#include "target/files.h"
#include "target/label_differences.h"

#include <elfutils/libdwfl.h>

#define UNUSED __attribute__((unused))

enum {
	FIRST_ADDRESS = 0x10000,
	/* The gap keeps the end of one section from being taken for the start of the next. */
	SECTION_SPACING = 0x100,
};

static bool is_allocated(const struct elf_section *section)
{
	return section->header.sh_flags & SHF_ALLOC;
}

static struct dwfind_error *set_address(const struct elf_file *file, struct elf_section *section,
					uint64_t address)
{
	section->header.sh_addr = address;
	if (section->header.sh_size > UINT32_MAX ||
	    !gelf_update_shdr(section->handle, &section->header))
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "%s is damaged: its section %s is too big", file->path,
				 section->name);
	return NULL;
}

static uint64_t address_after(const struct elf_section *section)
{
	uint64_t end = section->header.sh_addr + section->header.sh_size;
	return (end / SECTION_SPACING + 2) * SECTION_SPACING;
}

struct dwfind_error *relocatable_lay_out(struct elf_file *file)
{
	uint64_t address = FIRST_ADDRESS;
	VECTOR_FOREACH(section, &file->sections) {
		if (!is_allocated(section))
			continue;
		TRY(set_address(file, section, address));
		address = address_after(section);
	}
	fill_label_differences(file, elf_file_section(file, ".eh_frame"));
	return NULL;
}

/* Stripping renumbers sections but keeps their order, which tells those of one name apart. */
static const struct elf_section *next_named(const struct elf_file *file, const char *name,
					    size_t *position)
{
	for (size_t step = 0; step < file->sections.count; step++) {
		size_t index = (*position + step) % file->sections.count;
		const struct elf_section *section = &file->sections.items[index];
		if (is_allocated(section) && strcmp(section->name, name) == 0) {
			*position = index + 1;
			return section;
		}
	}
	return NULL;
}

struct dwfind_error *relocatable_copy_layout(struct elf_file *file, const struct elf_file *model)
{
	uint64_t unused = FIRST_ADDRESS;
	VECTOR_FOREACH(section, &model->sections) {
		if (is_allocated(section))
			unused = address_after(section);
	}
	size_t position = 0;
	VECTOR_FOREACH(section, &file->sections) {
		if (!is_allocated(section))
			continue;
		const struct elf_section *twin = next_named(model, section->name, &position);
		TRY(set_address(file, section, twin ? twin->header.sh_addr : unused));
		if (!twin)
			unused = address_after(section);
	}
	return NULL;
}

/* libdwfl closes what it is given, so it gets a second reference to our handle. */
static int lend_elf(Dwfl_Module *module UNUSED, void **user_data, const char *name UNUSED,
		    Dwarf_Addr base UNUSED, char **path UNUSED, Elf **elf)
{
	*elf = elf_begin(-1, ELF_C_READ, *user_data);
	return -1;
}

static int find_no_debuginfo(Dwfl_Module *module UNUSED, void **user_data UNUSED,
			     const char *name UNUSED, Dwarf_Addr base UNUSED,
			     const char *path UNUSED, const char *link UNUSED, GElf_Word crc UNUSED,
			     char **found UNUSED)
{
	return -1;
}

static bool relocate_with(Dwfl *session, struct elf_file *file)
{
	Dwfl_Module *module = dwfl_report_module(session, file->path, 0, UINT32_MAX);
	if (!module || dwfl_report_end(session, NULL, NULL) != 0)
		return false;
	void **user_data;
	dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = file->elf;
	Dwarf_Addr bias;
	return dwfl_module_getdwarf(module, &bias) != NULL;
}

static void session_end(Dwfl **session)
{
	dwfl_end(*session);
}

struct dwfind_error *relocatable_fix_dwarf(struct elf_file *file)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = lend_elf,
		.find_debuginfo = find_no_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	CLEANUP(session_end) Dwfl *session = dwfl_begin(&callbacks);
	TRY_ALLOC(session);
	VECTOR_FOREACH(section, &file->sections)
		if (is_debug_section_for(debug_section_suffix(section->name), "frame"))
			fill_label_differences(file, section);
	if (TRY_ELFUTILS(relocate_with(session, file)))
		return NULL;
	return error_new(DWFIND_ERROR_UNREADABLE, "cannot relocate the debuginfo of %s: %s",
			 file->path, dwfl_errmsg(-1));
}

const char *module_name_from_path(const char *path, struct arena *arena)
{
	const char *file_name = path_last_component(path);
	char *name = arena_strndup(arena, file_name, strcspn(file_name, "."));
	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}
