/* Names for the linker's stubs, which have no symbols. */
#ifndef CODE_PLT_H
#define CODE_PLT_H

#include "target/image.h"

/* The function that the stub at `address` leads to, or NULL. The image owns the name. */
const char *plt_callee(const struct image *image, uint64_t address);

#endif
