#include "base/path.h"
#include "base/text.h"
#include "target/image_private.h"
#include "target/relocatable.h"
#include "target/root.h"
#include "target/segment_sections.h"

static enum image_kind detect_kind(const struct elf_file *file)
{
	if (file->header.e_type == ET_REL)
		return IMAGE_MODULE;
	bool has_kernel_tables =
		elf_file_section(file, "__ksymtab") || elf_file_section(file, "__param");
	return has_kernel_tables && elf_file_section(file, ".init.data") ? IMAGE_KERNEL
									 : IMAGE_PROGRAM;
}

static int compare_sections(const void *left, const void *right)
{
	const struct section *a = left, *b = right;
	if ((a->size == 0) != (b->size == 0))
		return a->size == 0 ? 1 : -1;
	return ORDER(a->address, b->address) ?: ORDER(a->size, b->size);
}

static struct dwfind_error *place_section(struct image *image, const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;
	/* .tbss has an address, but takes no room there. */
	if (!(header->sh_flags & SHF_ALLOC) ||
	    ((header->sh_flags & SHF_TLS) && header->sh_type == SHT_NOBITS))
		return NULL;
	bool is_code = header->sh_flags & SHF_EXECINSTR;
	if (is_code && header->sh_type == SHT_NOBITS && strcmp(section->name, ".text") == 0)
		image->is_debug_only = true;
	struct placed_section placed = {{section->name, header->sh_addr, header->sh_size, is_code},
					section->stored};
	return VECTOR_PUSH(&image->sections, placed);
}

static struct dwfind_error *place_sections(struct image *image)
{
	TRY(segment_sections_add(image->file));
	VECTOR_FOREACH(section, &image->file->sections)
		TRY(place_section(image, section));
	VECTOR_SORT(&image->sections, compare_sections);
	image->filled_section_count = PARTITION_POINT(i, image->sections.count,
						      image->sections.items[i].section.size > 0);
	return NULL;
}

static struct dwfind_error *name_image(struct image *image, const char *root)
{
	struct arena *arena = &image->arena;
	const char *path = image->path = image->file->path;
	if (root)
		TRY_ALLOC(image->root = arena_strdup(arena, root));
	if (!root || !root_inner_path(root, path))
		TRY_ALLOC(path = path_canonical(arena, path));
	image->inner_path = root_inner_path(root, path);
	image->probe_path = image->inner_path ?: path;
	return NULL;
}

struct dwfind_error *image_adopt(struct dwfind_context *context, const char *root,
				 struct elf_file *file, struct image **adopted)
{
	AUTO_ELF_FILE struct elf_file *owned = file;
	if (file->header.e_type == ET_CORE)
		return error_suggest(error_new(DWFIND_ERROR_UNREADABLE,
					       "%s is a core dump; name its program", file->path),
				     REMEDY(READ_STACKS, file->path));
	if (elf_file_section(file, ".debug_info.dwo") && !elf_file_section(file, ".text"))
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "%s is split debuginfo, with no addresses; name its program",
				 file->path);
	AUTO_IMAGE struct image *image = malloc(sizeof(*image));
	TRY_ALLOC(image);
	*image = (struct image){
		.context = context,
		.file = TAKE(owned),
		.kind = detect_kind(file),
		.arch = arch_for_elf(file->header.e_machine, elf_file_address_size(file),
				     elf_file_is_big_endian(file)),
		.extras_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	TRY(name_image(image, root));
	if (image->kind == IMAGE_MODULE) {
		TRY(relocatable_lay_out(file));
		TRY_ALLOC(image->module_name =
				  image_module_info(image, "name=")
					  ?: module_name_from_path(file->path, &image->arena));
	}
	TRY(place_sections(image));
	*adopted = TAKE(image);
	return NULL;
}

struct dwfind_error *image_open_in(struct dwfind_context *context, const char *root,
				   const char *path, struct image **image)
{
	struct elf_file *file;
	TRY(elf_file_open(path, &file));
	return image_adopt(context, root, file, image);
}

struct dwfind_error *context_root(const struct dwfind_context *context, struct arena *arena,
				  const char **root)
{
	*root = NULL;
	if (!context->sysroot)
		return NULL;
	if (!path_exists(context->sysroot))
		return error_new(DWFIND_ERROR_UNREADABLE, "cannot open the sysroot %s: %m",
				 context->sysroot);
	const char *canonical = path_canonical(arena, context->sysroot);
	TRY_ALLOC(canonical);
	if (strcmp(canonical, "/") != 0)
		*root = canonical;
	return NULL;
}

struct dwfind_error *image_open_memory(struct dwfind_context *context, const char *name,
				       struct bytes bytes, struct image **image)
{
	AUTO_ARENA struct arena arena = {0};
	const char *root;
	TRY(context_root(context, &arena, &root));
	if (bytes.size == 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "%s is empty", name);
	void *copy = malloc(bytes.size);
	TRY_ALLOC(copy);
	struct elf_file *file;
	TRY(elf_file_adopt(name, memcpy(copy, bytes.data, bytes.size), bytes.size, &file));
	return image_adopt(context, root, file, image);
}

void image_close(struct image *image)
{
	if (!image)
		return;
	image_destroy_extras(image);
	dwfind_error_free(image->missing);
	elf_file_forget_pages(image->file, image->context->jobs);
	elf_file_release(&image->file);
	vector_release(&image->sections);
	arena_release(&image->arena);
	free(image);
}

void image_release(struct image **image)
{
	image_close(TAKE(*image));
}

struct dwfind_context *image_context(const struct image *image)
{
	return image->context;
}

enum image_kind image_kind(const struct image *image)
{
	return image->kind;
}

const char *image_path(const struct image *image)
{
	return image->path;
}

const char *image_probe_path(const struct image *image)
{
	return image->probe_path;
}

const char *image_file_name(const struct image *image)
{
	return path_last_component(image->inner_path ?: image->probe_path);
}

const char *image_root(const struct image *image)
{
	return image->root;
}

const char *image_module_name(const struct image *image)
{
	return image->module_name;
}

const char *image_module_info(const struct image *image, const char *key)
{
	const struct elf_section *info = elf_file_section(image->file, ".modinfo");
	struct cursor cursor =
		elf_file_cursor(image->file, info ? info->stored : (struct bytes){0});
	while (cursor_left(&cursor) > 0) {
		const char *entry = cursor_string(&cursor);
		if (starts_with(entry, key))
			return entry + strlen(key);
	}
	return NULL;
}

const char *image_module_release(const struct image *image, struct arena *arena)
{
	const char *magic = image_module_info(image, "vermagic=") ?: ""; /* RELEASE FLAGS... */
	return arena_strndup(arena, magic, strcspn(magic, " "));
}

const char *image_kernel_path(const struct image *image)
{
	return image->kernel_path;
}

struct image *image_kernel(const struct image *image)
{
	return image->kernel;
}

bool image_is_stand_in(const struct image *image)
{
	return image->is_stand_in;
}

struct bytes image_stored_section(const struct image *image, const char *name)
{
	const struct elf_section *section = elf_file_section(image->file, name);
	return section ? section->stored : (struct bytes){0};
}

bool image_is_plain_object(const struct image *image)
{
	return image->kind == IMAGE_MODULE && !image->is_stand_in &&
	       !image_section_named(image, ".gnu.linkonce.this_module");
}

const struct arch *image_arch(const struct image *image)
{
	return image->arch;
}

bool image_is_big_endian(const struct image *image)
{
	return elf_file_is_big_endian(image->file);
}

uint8_t image_address_size(const struct image *image)
{
	return elf_file_address_size(image->file);
}

const GElf_Ehdr *image_header(const struct image *image)
{
	return &image->file->header;
}

Elf *image_elf(const struct image *image)
{
	return image->file->elf;
}

bool image_lacks_section_headers(const struct image *image)
{
	return image->file->has_made_sections;
}

GElf_Phdr image_segment(const struct image *image, GElf_Word type)
{
	return elf_file_segment(image->file, type);
}

bool image_is_executable(const struct image *image)
{
	unsigned word = image_address_size(image);
	struct cursor entries = elf_file_cursor(
		image->file, image_bytes_at(image, image_segment(image, PT_DYNAMIC).p_vaddr));
	for (uint64_t tag; (tag = cursor_uint(&entries, word)) != DT_NULL;)
		if ((cursor_uint(&entries, word) & DF_1_PIE) && tag == DT_FLAGS_1)
			return true;
	return image_header(image)->e_type == ET_EXEC;
}

struct bytes image_build_id(const struct image *image)
{
	return image->file->build_id;
}

bool is_same_build(struct bytes wanted, struct bytes actual)
{
	if (wanted.size != PERF_BUILD_ID_SIZE || actual.size == 0)
		return bytes_equal(wanted, actual);
	uint8_t fitted[PERF_BUILD_ID_SIZE] = {0};
	memcpy(fitted, actual.data, actual.size < sizeof(fitted) ? actual.size : sizeof(fitted));
	return memcmp(fitted, wanted.data, sizeof(fitted)) == 0;
}

static const struct placed_section *placed_section_at(const struct image *image, uint64_t address)
{
	const struct placed_section *placed = image->sections.items;
	size_t after = PARTITION_POINT(i, image->filled_section_count,
				       placed[i].section.address <= address);
	if (after == 0)
		return NULL;
	placed += after - 1;
	return address - placed->section.address < placed->section.size ? placed : NULL;
}

const struct section *image_section_at(const struct image *image, uint64_t address)
{
	const struct placed_section *placed = placed_section_at(image, address);
	return placed ? &placed->section : NULL;
}

const struct section *image_section_named(const struct image *image, const char *name)
{
	VECTOR_FOREACH(placed, &image->sections) {
		if (strcmp(placed->section.name, name) == 0)
			return &placed->section;
	}
	return NULL;
}

bool image_is_code(const struct image *image, uint64_t address)
{
	const struct section *section = image_section_at(image, address);
	return section && section->is_code;
}

struct bytes image_bytes_at(const struct image *image, uint64_t address)
{
	const struct placed_section *placed = placed_section_at(image, address);
	if (!placed)
		return (struct bytes){0};
	uint64_t offset = address - placed->section.address;
	return bytes_part(placed->stored, offset, placed->stored.size - offset);
}
