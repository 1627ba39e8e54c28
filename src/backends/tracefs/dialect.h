/* Where kernels differ in the fetches that they take. */
#ifndef BACKENDS_TRACEFS_DIALECT_H
#define BACKENDS_TRACEFS_DIALECT_H

#include "probe/value.h"

/*
 * Refuses a written fetch that needs what the kernel lacks, or gives it a caveat where the kernel
 * is not known. Where one spelling means the same to all kernels, changes to that.
 */
MUST_USE struct dwfind_error *dialect_adapt(const struct site_scope *scope,
					    const struct argument_request *request,
					    struct value *value);

/* Whether the kernel would rename an unnamed fetch, and not call it argN by its position. */
MUST_USE struct dwfind_error *dialect_renames(struct image *image, const char *fetch,
					      bool *renames);

#endif
