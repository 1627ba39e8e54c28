#include "target/markers.h"

#include "base/text.h"
#include "target/addresses.h"

#include <fnmatch.h>
#include <gelf.h>

enum {
	NOTE_TYPE_SDT = 3,
};

static const char note_owner[] = "stapsdt";

typedef VECTOR(struct marker) marker_vector;

static struct dwfind_error *read_marker(struct image *image, struct bytes note,
					marker_vector *markers)
{
	unsigned address_size = image_address_size(image);
	struct cursor cursor = cursor_over(note, image_is_big_endian(image));
	struct marker marker = {.address = cursor_uint(&cursor, address_size)};
	uint64_t recorded_base = cursor_uint(&cursor, address_size);
	uint64_t semaphore = cursor_uint(&cursor, address_size);
	marker.provider = cursor_string(&cursor);
	marker.name = cursor_string(&cursor);
	marker.arguments = cursor_string(&cursor);
	if (cursor.failed) {
		context_warn(image_context(image), "%s has a damaged SDT note, which is left out",
			     image_path(image));
		return NULL;
	}

	/* A tool that moves a file's sections leaves its notes alone; this section shows how far.
	 */
	const struct section *base = image_section_named(image, ".stapsdt.base");
	uint64_t shift = base && recorded_base ? base->address - recorded_base : 0;
	marker.address += shift;
	if (!image_is_code(image, marker.address))
		return NULL; /* The linker dropped its function. */
	if (semaphore &&
	    !address_to_file_offset(image, semaphore + shift, &marker.semaphore_offset))
		context_warn(image_context(image),
			     "the semaphore of %%sdt_%s:%s is not in %s, so a probe may never fire",
			     marker.provider, marker.name, image_path(image));
	return VECTOR_PUSH(markers, marker);
}

static struct dwfind_error *read_notes(struct image *image, Elf_Data *notes, marker_vector *markers)
{
	GElf_Nhdr header;
	size_t name, body;
	for (size_t at = 0; (at = gelf_getnote(notes, at, &header, &name, &body));) {
		const uint8_t *bytes = notes->d_buf;
		if (header.n_type == NOTE_TYPE_SDT && header.n_namesz == sizeof(note_owner) &&
		    memcmp(bytes + name, note_owner, sizeof(note_owner)) == 0)
			TRY(read_marker(image, (struct bytes){bytes + body, header.n_descsz},
					markers));
	}
	return NULL;
}

static int compare_markers(const void *left, const void *right)
{
	const struct marker *a = left, *b = right;
	int order = strcmp(a->provider, b->provider);
	if (order == 0)
		order = strcmp(a->name, b->name);
	return order ? order : ORDER(a->address, b->address);
}

static struct dwfind_error *create_markers(struct image *image, void **value)
{
	AUTO_VECTOR marker_vector markers = {0};
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image_elf(image), section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
			continue;
		Elf_Data *notes = elf_getdata(section, NULL);
		if (notes && notes->d_buf)
			TRY(read_notes(image, notes, &markers));
	}
	VECTOR_SORT(&markers, compare_markers);
	VECTOR_UNIQUE(&markers, compare_markers);

	marker_vector *kept = malloc(sizeof(*kept));
	TRY_ALLOC(kept);
	*kept = markers;
	markers = (marker_vector){0};
	*value = kept;
	return NULL;
}

static void destroy_markers(void *markers)
{
	vector_release(markers);
	free(markers);
}

struct dwfind_error *image_markers(struct image *image, struct marker_span *markers)
{
	static const struct image_extra kind = {create_markers, destroy_markers};
	*markers = (struct marker_span){0};
	if (image_kind(image) != IMAGE_PROGRAM)
		return NULL;
	void *value;
	TRY(image_extra(image, &kind, &value));
	const marker_vector *kept = value;
	*markers = (struct marker_span){kept->items, kept->count};
	return NULL;
}

static struct dwfind_error *no_such_marker(const struct image *image, struct marker_span markers,
					   const char *provider, const char *name)
{
	enum {
		MOST_NAMED = 8
	};
	if (markers.count == 0)
		return error_new(DWFIND_ERROR_NOT_FOUND, "%s has no SDT markers",
				 image_path(image));

	AUTO_TEXT struct text others = {0};
	size_t count = 0;
	VECTOR_FOREACH(marker, &markers) {
		if (marker > markers.items && strcmp(marker[-1].name, marker->name) == 0 &&
		    strcmp(marker[-1].provider, marker->provider) == 0)
			continue;
		if (count++ < MOST_NAMED)
			text_printf(&others, "%s%%sdt_%s:%s", count > 1 ? ", " : "",
				    marker->provider, marker->name);
	}
	if (count > MOST_NAMED)
		text_printf(&others, " and %zu more", count - MOST_NAMED);
	return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
				       "%s has no marker %%sdt_%s:%s\nit has %s", image_path(image),
				       provider, name, text_string(&others)),
			     count > MOST_NAMED ? REMEDY(LIST_MARKERS, NULL) : NULL);
}

struct dwfind_error *markers_named(struct image *image, const char *provider, const char *name,
				   marker_list *found)
{
	struct marker_span markers;
	TRY(image_markers(image, &markers));
	size_t count_before = found->count;
	if (!provider)
		provider = "*";
	VECTOR_FOREACH(marker, &markers)
		if (fnmatch(provider, marker->provider, 0) == 0 &&
		    fnmatch(name, marker->name, 0) == 0)
			TRY(VECTOR_PUSH(found, marker));
	return found->count > count_before ? NULL : no_such_marker(image, markers, provider, name);
}
