#include "stack/core_maps.h"

#include "target/addresses.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <sys/param.h>

enum {
	MAX_LIBRARIES = 65536, /* The loader's list may be circular. */
};

struct mapper {
	struct core_file *core;
	struct modules *modules;
	struct address_space *space;
};

/* The kernel dumps the first page of each ELF file, for the sake of its build ID. */
static struct dwfind_error *module_with_header_at(struct mapper *mapper, const char *path,
						  uint64_t address, struct module **module)
{
	_Alignas(Elf64_Ehdr) char page[SMALLEST_PAGE] = {0};
	struct bytes dumped = core_bytes_at(mapper->core, address);
	if (dumped.size)
		memcpy(page, dumped.data, MIN(dumped.size, sizeof(page)));
	Elf *elf = TRY_ELFUTILS(elf_memory(page, sizeof(page)));
	const void *id = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	struct bytes build_id = {id, size > 0 ? (size_t)size : 0};
	struct dwfind_error *error =
		modules_get(mapper->modules, module_kind_of(path), path, build_id, module);
	elf_end(elf);
	return error;
}

static struct dwfind_error *map_anonymous_code(struct mapper *mapper)
{
	struct module *module;
	TRY(modules_get(mapper->modules, MODULE_ANONYMOUS, "[anonymous]", (struct bytes){0},
			&module));
	VECTOR_FOREACH(segment, &mapper->core->segments)
		if (segment->is_executable)
			TRY(space_map(mapper->space,
				      (struct mapping){segment->address,
						       segment->address + segment->size, 0,
						       module}));
	return NULL;
}

static struct dwfind_error *map_vdso(struct mapper *mapper)
{
	uint64_t address = core_auxiliary_value(mapper->core, AT_SYSINFO_EHDR);
	const struct core_segment *segment =
		address ? core_segment_at(mapper->core, address) : NULL;
	if (!segment)
		return NULL;
	struct mapping mapping = {address, segment->address + segment->size, 0, NULL};
	struct bytes contents = core_bytes_at(mapper->core, address);
	TRY(modules_get(mapper->modules, MODULE_VDSO, "[vdso]", (struct bytes){0},
			&mapping.module));
	if (contents.size)
		TRY(module_use_memory(mapper->modules, mapping.module, contents));
	return space_map(mapper->space, mapping);
}

static struct dwfind_error *use_program(struct mapper *mapper, struct module *module)
{
	struct image *image = target_image(mapper->modules->program, 0);
	if (image_arch(image) != mapper->core->arch)
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "it is a core of %s, but %s is for another machine",
				 mapper->core->arch->name, image_path(image));
	return module_use_target(module, mapper->modules->program);
}

static struct dwfind_error *map_noted_files(struct mapper *mapper)
{
	struct core_file *core = mapper->core;
	unsigned word = core->arch->address_size;
	struct cursor paths = cursor_over(core->mapped_files, core->arch->big_endian);
	uint64_t count = cursor_uint(&paths, word);
	uint64_t page_size = cursor_uint(&paths, word);
	struct cursor ranges = cursor_split(&paths, MIN(count, cursor_left(&paths)) * 3 * word);
	uint64_t entry = core_auxiliary_value(core, AT_ENTRY);

	AUTO_MAP struct map by_path = {0};
	CLEANUP(space_release) struct address_space files = {0};
	while (cursor_left(&ranges) && cursor_left(&paths)) {
		uint64_t start = cursor_uint(&ranges, word);
		uint64_t end = cursor_uint(&ranges, word);
		uint64_t offset = cursor_uint(&ranges, word) * page_size;
		const char *path = cursor_string(&paths);
		/* Of the mappings that start at offset 0, perhaps only one has its header dumped.
		 */
		struct module *module = map_get_string(&by_path, path);
		if (!module || (!offset && !module->build_id.size)) {
			TRY(module_with_header_at(mapper, path, start, &module));
			TRY(map_put_string(&by_path, path, module));
		}
		if (mapper->modules->program && entry >= start && entry < end)
			TRY(use_program(mapper, module));
		/* A debugger leaves out the segments that it does not dump. */
		const struct core_segment *segment = core_segment_at(core, start);
		if (!segment || segment->is_executable)
			TRY(space_map(mapper->space, (struct mapping){start, end, offset, module}));
		if (module->kind == MODULE_FILE)
			TRY(space_map(&files, (struct mapping){start, end, offset, module}));
	}
	return space_find_moved_code(mapper->modules, mapper->space, &files);
}

static struct dwfind_error *map_segments(struct mapper *mapper, struct module *module,
					 uint64_t bias)
{
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(image_elf(module->image), i, &header); i++) {
		uint64_t start = to_word(mapper->core->arch, bias + header.p_vaddr);
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			TRY(space_map(mapper->space, (struct mapping){start, start + header.p_memsz,
								      header.p_offset, module}));
	}
	return NULL;
}

static struct cursor cursor_at(const struct mapper *mapper, uint64_t address)
{
	const struct arch *arch = mapper->core->arch;
	return cursor_over(core_bytes_at(mapper->core, to_word(arch, address)), arch->big_endian);
}

/* The address of the loader's first struct link_map, or 0. */
static uint64_t first_library(const struct mapper *mapper, uint64_t dynamic_section)
{
	unsigned word = mapper->core->arch->address_size;
	struct cursor entries = cursor_at(mapper, dynamic_section);
	for (uint64_t tag; (tag = cursor_uint(&entries, word)) != DT_NULL;) {
		struct cursor debug = cursor_at(mapper, cursor_uint(&entries, word));
		cursor_take(&debug, word); /* r_version */
		if (tag == DT_DEBUG)
			return cursor_uint(&debug, word);
	}
	return 0;
}

static struct dwfind_error *map_library(struct mapper *mapper, const char *path, uint64_t bias,
					uint64_t dynamic_section)
{
	struct module *module;
	TRY(module_with_header_at(mapper, path, bias, &module));
	TRY(module_open(mapper->modules, module));
	if (module->image &&
	    to_word(mapper->core->arch, bias + image_segment(module->image, PT_DYNAMIC).p_vaddr) ==
		    dynamic_section)
		return map_segments(mapper, module, bias);
	if (module->image)
		TRY(module_settle(module,
				  error_new(DWFIND_ERROR_MISSING_FILE, "%s is of another build",
					    image_path(module->image))));
	/* Its code lies somewhere before its dynamic section. */
	return space_map(mapper->space, (struct mapping){bias, dynamic_section, 0, module});
}

static struct dwfind_error *map_libraries(struct mapper *mapper, struct image *program,
					  uint64_t program_bias)
{
	unsigned word = mapper->core->arch->address_size;
	uint64_t dynamic_section = image_segment(program, PT_DYNAMIC).p_vaddr;
	uint64_t next = dynamic_section ? first_library(mapper, program_bias + dynamic_section) : 0;
	for (size_t count = 0; next && count < MAX_LIBRARIES; count++) {
		struct cursor link = cursor_at(mapper, next);
		uint64_t bias = cursor_uint(&link, word);
		uint64_t name = cursor_uint(&link, word);
		dynamic_section = cursor_uint(&link, word);
		next = cursor_uint(&link, word);
		struct cursor name_bytes = cursor_at(mapper, name);
		const char *path = cursor_string(&name_bytes);
		/* The program has no name, and the vDSO no folder. */
		if (strchr(path, '/'))
			TRY(map_library(mapper, path, bias, dynamic_section));
	}
	return NULL;
}

/* Where no build ID was dumped, the layout is all that can tell a wrong program. */
static bool fits_layout(const struct mapper *mapper, const GElf_Ehdr *header, uint64_t bias)
{
	return (header->e_type == ET_EXEC ? bias == 0 : bias % SMALLEST_PAGE == 0) &&
	       header->e_phnum == core_auxiliary_value(mapper->core, AT_PHNUM);
}

static struct dwfind_error *map_program(struct mapper *mapper)
{
	if (!mapper->modules->program)
		return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE,
					       "the core names no files; give its program (%s)",
					       mapper->core->command),
				     REMEDY(NAME_PROGRAM, NULL));
	struct image *image = target_image(mapper->modules->program, 0);
	const GElf_Ehdr *header = image_header(image);
	uint64_t bias = core_auxiliary_value(mapper->core, AT_ENTRY) - header->e_entry;

	struct module *module;
	TRY(module_with_header_at(mapper, image_path(image),
				  bias + image_segment(image, PT_LOAD).p_vaddr, &module));
	TRY(use_program(mapper, module));
	if (!fits_layout(mapper, header, bias))
		return error_new(
			DWFIND_ERROR_MISSING_FILE,
			"%s is not the program that ran (%s): its entry point or segments differ",
			image_path(image), mapper->core->command);
	if (!module->build_id.size)
		context_note(mapper->modules->context,
			     "the core holds no build ID, so nothing proves that %s is the build "
			     "that ran",
			     image_path(image));
	TRY(map_libraries(mapper, image, bias));
	return map_segments(mapper, module, bias);
}

struct dwfind_error *core_map_files(struct core_file *core, struct modules *modules,
				    struct address_space *space)
{
	struct mapper mapper = {core, modules, space};
	modules->arch = core->arch;
	space->pid = core->pid;
	TRY(map_anonymous_code(&mapper));
	TRY(core->mapped_files.size ? map_noted_files(&mapper) : map_program(&mapper));
	return map_vdso(&mapper);
}
