/* What is linked into an image's code only as it is loaded: relocations, and the stubs of a PLT. */
#ifndef CODE_LINKS_H
#define CODE_LINKS_H

#include "arch/instructions.h"
#include "target/image.h"

/* Read on first use and owned by the image. Safe on any thread. */
struct code_links;

MUST_USE struct dwfind_error *image_code_links(struct image *image,
					       const struct code_links **links);
/* A jump or a call to an import gets a callee. In a module it loses its target. */
void code_links_apply(const struct code_links *links, struct instruction *instruction);
/* The function that the stub at `address` leads to, or NULL. The image owns the name. */
const char *plt_callee(struct image *image, uint64_t address);

#endif
