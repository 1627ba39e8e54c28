#include "base/filter.h"
#include "target/addresses.h"
#include "target/markers.h"
#include "target/target.h"

#include <dwfind/markers.h>

struct listing {
	struct dwfind_markers shown;
	VECTOR(const struct dwfind_marker *) items;
	size_t seen;
	struct arena arena;
};

static struct dwfind_error *list_image(struct listing *listing, struct image *image,
				       const struct filter *filter)
{
	struct marker_span markers;
	TRY(image_markers(image, &markers));
	listing->seen += markers.count;
	VECTOR_FOREACH(marker, &markers) {
		const char *point = arena_printf(&listing->arena, "%%sdt_%s:%s", marker->provider,
						 marker->name);
		TRY_ALLOC(point);
		if (!filter_passes_qualified(filter, point + 1))
			continue;
		struct dwfind_marker *shown = ARENA_NEW(&listing->arena, struct dwfind_marker, 1);
		TRY_ALLOC(shown);
		*shown = (struct dwfind_marker){
			.point = point,
			.provider = marker->provider,
			.name = marker->name,
			.arguments = marker->arguments,
			.target = image_path(image),
			.address = marker->address,
			.semaphore_offset = marker->semaphore_offset,
		};
		shown->has_file_offset =
			address_to_file_offset(image, marker->address, &shown->file_offset);
		TRY(VECTOR_PUSH(&listing->items, shown));
	}
	return NULL;
}

static struct dwfind_error *list_target(struct listing *listing, struct dwfind_target *target,
					const char *filter_text)
{
	const struct filter *filter = NULL;
	if (filter_text)
		TRY(filter_parse(filter_text + (filter_text[0] == '%'), &listing->arena, &filter));
	for (size_t i = 0; i < target_image_count(target); i++)
		TRY(list_image(listing, target_image(target, i), filter));

	const char *path = image_path(target_image(target, 0));
	if (listing->seen == 0)
		return error_new(DWFIND_ERROR_NOT_FOUND, "%s has no SDT markers", path);
	if (listing->items.count == 0)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "no marker of %s passes '%s'; list them all with no filter", path,
				 filter_text);
	listing->shown = (struct dwfind_markers){listing->items.items, listing->items.count};
	return NULL;
}

struct dwfind_error *dwfind_list_markers(struct dwfind_target *target, const char *filter,
					 struct dwfind_markers **markers)
{
	struct listing *listing = calloc(1, sizeof(*listing));
	TRY_ALLOC(listing);
	struct dwfind_error *error = list_target(listing, target, filter);
	if (error)
		dwfind_markers_free(&listing->shown);
	else
		*markers = &listing->shown;
	return error;
}

void dwfind_markers_free(struct dwfind_markers *markers)
{
	struct listing *listing = (struct listing *)markers;
	if (!listing)
		return;
	vector_release(&listing->items);
	arena_release(&listing->arena);
	free(listing);
}
