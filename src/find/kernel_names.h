/* What the kernel's source calls by one name, and compiles under another. */
#ifndef FIND_KERNEL_NAMES_H
#define FIND_KERNEL_NAMES_H

#include "target/image.h"

/* For a name that is not found: the error that gives the function behind it, or else NULL. */
MUST_USE struct dwfind_error *lead_to_kernel_name(struct image *image, const char *name);

#endif
