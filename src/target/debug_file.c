#include "target/debug_file.h"

#include "base/parallel.h"
#include "target/debug_search.h"
#include "target/debug_sections.h"
#include "target/made_file.h"
#include "target/relocatable.h"

enum {
	ALL_GROUPS = DEBUG_FUNCTIONS | DEBUG_LOCATIONS | DEBUG_FRAMES | DEBUG_ARANGES,
};

struct loaded_debug_file {
	struct debug_file file;
	struct elf_file *alt;
	struct dwfind_error *alt_error;
	pthread_mutex_t lock; /* Guards `packed`. */
	packed_list packed;
	atomic_uint loaded_groups;
};

static void destroy(void *value)
{
	struct loaded_debug_file *loaded = value;
	elf_file_release(&loaded->alt);
	dwfind_error_free(loaded->alt_error);
	debug_sections_release(&loaded->packed);
	free(loaded);
}

static struct dwfind_error *load_groups(struct image *image, struct loaded_debug_file *loaded,
					enum debug_sections groups)
{
	if ((atomic_load(&loaded->loaded_groups) & groups) == groups)
		return NULL;
	HOLD_LOCK(&loaded->lock);
	TRY(debug_sections_load(image->context, &loaded->packed, groups));
	atomic_fetch_or(&loaded->loaded_groups, groups);
	return NULL;
}

/* libdw will not open a dwz file that has only strings, but an empty frame table satisfies it. */
static struct dwfind_error *wrap_strings(struct dwfind_context *context, struct elf_file **alt)
{
	static const uint8_t end_of_frames[sizeof(uint32_t)];
	AUTO_ELF_FILE struct elf_file *original = TAKE(*alt);
	CLEANUP(debug_sections_release) packed_list packed = {0};
	TRY(debug_sections_prepare(original, &packed));
	TRY(debug_sections_load(context, &packed, DEBUG_FUNCTIONS));
	const struct made_section sections[] = {
		{".debug_str", SHT_PROGBITS, .content = debug_section(original->elf, "str")},
		{".debug_frame", SHT_PROGBITS, .content = {end_of_frames, sizeof(end_of_frames)}},
	};
	return make_elf_file(original->path, original->header.e_machine, sections,
			     COUNT_OF(sections), alt);
}

static struct dwfind_error *attach_alt(struct image *image, const struct elf_file *file,
				       struct loaded_debug_file *loaded)
{
	loaded->file.alt_error = loaded->alt_error =
		find_dwz_file(image, file, &loaded->file.alt_path, &loaded->alt);
	if (!loaded->alt)
		return NULL;
	if (!elf_file_has_debug_section(loaded->alt, "info"))
		TRY(wrap_strings(image->context, &loaded->alt));
	loaded->file.alt_path = loaded->alt->path;
	loaded->file.alt_stored = loaded->alt;
	loaded->file.alt_elf = loaded->alt->elf;
	return debug_sections_prepare(loaded->alt, &loaded->packed);
}

static struct dwfind_error *prepare(struct image *image, struct elf_file *file,
				    struct loaded_debug_file *loaded)
{
	TRY(debug_sections_prepare(file, &loaded->packed));
	TRY(attach_alt(image, file, loaded));
	if (file->header.e_type != ET_REL)
		return NULL;
	TRY(load_groups(image, loaded, (enum debug_sections)ALL_GROUPS));
	return relocatable_fix_dwarf(file);
}

static struct dwfind_error *create_from(struct image *image, struct elf_file *file, void **value)
{
	struct loaded_debug_file *loaded = malloc(sizeof(*loaded));
	TRY_ALLOC(loaded);
	*loaded = (struct loaded_debug_file){.file = {.path = file->path,
						      .elf = file->elf,
						      .shift = file->shift,
						      .stored = file},
					     .lock = PTHREAD_MUTEX_INITIALIZER};
	struct dwfind_error *error = prepare(image, file, loaded);
	if (error)
		destroy(loaded);
	else
		*value = loaded;
	return error;
}

static struct dwfind_error *create_full(struct image *image, void **value)
{
	struct elf_file *file;
	TRY(image_dwarf_file(image, &file));
	return create_from(image, file, value);
}

static struct dwfind_error *create_frames_only(struct image *image, void **value)
{
	return create_from(image, image->file, value);
}

/* A file may keep its unwind rules and no other DWARF. */
static bool has_only_frames(const struct image *image)
{
	return elf_file_has_debug_section(image->file, "frame") &&
	       !elf_file_has_debug_section(image->file, "info");
}

struct dwfind_error *image_debug_file(struct image *image, enum debug_sections needed,
				      const struct debug_file **file)
{
	static const struct image_extra full = {create_full, destroy};
	static const struct image_extra frames_only = {create_frames_only, destroy};
	void *value;
	TRY(image_extra(image,
			needed == DEBUG_FRAMES && has_only_frames(image) ? &frames_only : &full,
			&value));
	struct loaded_debug_file *loaded = value;
	TRY(load_groups(image, loaded, needed));
	*file = &loaded->file;
	return NULL;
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
		    (header.sh_flags & (SHF_GROUP | SHF_COMPRESSED)))
			continue;
		const char *suffix =
			debug_section_suffix(elf_strptr(elf, names, header.sh_name) ?: "");
		const Elf_Data *data =
			is_debug_section_for(suffix, name) ? elf_getdata(section, NULL) : NULL;
		if (data && data->d_buf)
			return (struct bytes){data->d_buf, data->d_size};
	}
	return (struct bytes){0};
}
