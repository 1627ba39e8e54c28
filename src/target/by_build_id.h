/* Opening a file of which only the build ID is known. */
#ifndef TARGET_BY_BUILD_ID_H
#define TARGET_BY_BUILD_ID_H

#include "target/image.h"

/* Fails with USAGE unless `hex` is whole bytes. */
MUST_USE struct dwfind_error *build_id_parse(const char *hex, struct arena *arena,
					     struct bytes *id);
/* The file, or else its debug file. Fails with MISSING_FILE. */
MUST_USE struct dwfind_error *image_open_build_id(struct dwfind_context *context, struct bytes id,
						  struct image **image);

#endif
