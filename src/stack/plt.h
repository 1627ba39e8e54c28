/* Names for the linker's stubs, which have no symbols. */
#ifndef STACK_PLT_H
#define STACK_PLT_H

#include "target/image.h"

/* The function that the stub at `address` leads to, or NULL. The image owns the name. */
const char *plt_callee(const struct image *image, uint64_t address);

#endif
