#include "target/debug_search.h"

struct dwfind_error *image_dwarf_file(struct image *image, struct elf_file **file)
{
	if (!elf_file_has_debug_section(image->file, "info"))
		return error_new(DWFIND_ERROR_MISSING_FILE, "%s has no debuginfo", image->path);
	*file = image->file;
	return NULL;
}
