#include "target/banner.h"

#include "base/text.h"
#include "target/files.h"
#include "target/symbols.h"

#include <string.h>

struct dwfind_error *kernel_banner(struct image *kernel, const char **banner)
{
	AUTO_VECTOR symbol_list found = {0};
	TRY(image_symbols_named(kernel, "linux_banner", &found));
	*banner = found.count > 0 ? string_at(image_bytes_at(kernel, found.items[0]->address), 0)
				  : "";
	return NULL;
}

struct dwfind_error *kernel_banner_release(struct image *kernel, struct arena *arena,
					   const char **release)
{
	static const char opening[] = "Linux version ";
	const char *banner;
	TRY(kernel_banner(kernel, &banner));
	*release = NULL;
	if (!starts_with(banner, opening))
		return NULL;
	banner += strlen(opening);
	TRY_ALLOC(*release = arena_strndup(arena, banner, strcspn(banner, " /")));
	return NULL;
}

struct dwfind_error *image_is_built_by_clang(struct image *image, bool *is_by_clang)
{
	static const char mark[] = "clang version";
	AUTO_ARENA struct arena arena = {0};
	struct bytes makers = image_stored_section(image, ".comment");
	if (image_is_stand_in(image))
		TRY(read_whole_file(&arena, "/proc/version", &makers));
	*is_by_clang = makers.size > 0 && memmem(makers.data, makers.size, mark, strlen(mark));
	return NULL;
}
