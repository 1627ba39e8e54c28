/* What a Go program keeps about itself, even when it is stripped. */
#ifndef TARGET_GO_PROGRAM_H
#define TARGET_GO_PROGRAM_H

#include "go/tables.h"
#include "target/image.h"

/* Whether some of its code is Go's. */
bool image_is_go(struct image *image);

/*
 * Read on first use, and owned by the image. Gives NULL for an image with no Go in it, and fails
 * where the tables are damaged, or older than Go 1.18.
 */
MUST_USE struct dwfind_error *image_go_tables(struct image *image, const struct go_tables **tables);

#endif
