/* What a linker has yet to fill into an image's code. */
#ifndef CODE_LINKS_H
#define CODE_LINKS_H

#include "arch/instructions.h"
#include "target/image.h"

/* Read on first use and owned by the image. Safe on any thread. */
struct code_links;

MUST_USE struct dwfind_error *image_code_links(struct image *image,
					       const struct code_links **links);
/* A jump or a call to an import loses its target, and gets a callee. */
void code_links_apply(const struct code_links *links, struct instruction *instruction);

#endif
