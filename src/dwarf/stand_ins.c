#include "dwarf/stand_ins.h"

#include "dwarf/debuginfo.h"
#include "target/go_program.h"

struct basis image_basis(struct image *image)
{
	if (!image_is_go(image) && !image_lacks_section_headers(image))
		return (struct basis){0};
	struct debuginfo *info;
	AUTO_ERROR struct dwfind_error *missing = image_debuginfo(image, &info);
	if (!missing && debuginfo_lack_of_dwarf(info))
		return (struct basis){"go-tables", "functions and lines", "Go's own tables",
				      image_path(image), "variables or types"};
	if (missing && image_lacks_section_headers(image))
		return (struct basis){"program-headers", "symbols", "the dynamic segment",
				      image_path(image),
				      "local functions, inlined copies or lines"};
	return (struct basis){0};
}
