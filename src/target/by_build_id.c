#include "target/by_build_id.h"

#include "target/file_search.h"
#include "target/target_private.h"

struct dwfind_error *build_id_parse(const char *hex, struct arena *arena, struct bytes *id)
{
	size_t digits = strspn(hex, HEX_DIGITS);
	if (digits == 0 || digits % 2 != 0 || hex[digits])
		return error_new(DWFIND_ERROR_USAGE, "a build ID is pairs of hex digits, not '%s'",
				 hex);
	uint8_t *bytes;
	TRY_ALLOC(bytes = ARENA_NEW(arena, uint8_t, digits / 2));
	for (size_t i = 0; i < digits / 2; i++)
		bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
	*id = (struct bytes){bytes, digits / 2};
	return NULL;
}

struct dwfind_error *image_open_build_id(struct dwfind_context *context, struct bytes id,
					 struct image **image)
{
	AUTO_SEARCH struct file_search search = {.context = context, .build_id = id};
	const char *root, *hex;
	TRY(context_root(context, &search.arena, &root));
	TRY_ALLOC(hex = bytes_in_hex(&search.arena, id));
	TRY(search_set_debug_folders(&search, root, NULL));
	search_try_build_id(&search, "");
	search_try_build_id(&search, ".debug");
	search_try_debuginfod(&search, FETCH_DEBUGINFO, hex);
	TRY(search_status(&search));
	if (!search.found)
		return error_suggest(error_new(DWFIND_ERROR_MISSING_FILE,
					       "found no file with the build ID %s", hex),
				     REMEDY(ADD_DEBUG_DIR, NULL));
	return image_adopt(context, root, TAKE(search.found), image);
}

struct dwfind_error *dwfind_target_open_build_id(struct dwfind_context *context, const char *hex,
						 struct dwfind_target **target)
{
	AUTO_ARENA struct arena arena = {0};
	struct bytes id;
	struct image *image = NULL;
	TRY(build_id_parse(hex, &arena, &id));
	TRY(image_open_build_id(context, id, &image));
	return target_of_image(image, TARGET_FILE, target);
}
