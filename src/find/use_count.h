/* How often an image was asked something, so that a table is built only once it pays. */
#ifndef FIND_USE_COUNT_H
#define FIND_USE_COUNT_H

#include "target/image.h"

#include <stdatomic.h>

/* The `create` of an image_extra that is an atomic_size_t. free() destroys it. */
MUST_USE static inline struct dwfind_error *create_use_count(struct image *image, void **value)
{
	(void)image;
	TRY_ALLOC(*value = calloc(1, sizeof(atomic_size_t)));
	return NULL;
}

#endif
