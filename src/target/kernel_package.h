/* What to install for a kernel's debuginfo. */
#ifndef TARGET_KERNEL_PACKAGE_H
#define TARGET_KERNEL_PACKAGE_H

#include "target/file_search.h"

/*
 * Consumes `error`, and adds the package for `release`, which may be "". BTF answers much without
 * it, so the places that were tried are only a detail.
 */
MUST_USE struct dwfind_error *advise_kernel_package(struct file_search *search, const char *release,
						    const struct dwfind_remedy *remedies,
						    struct dwfind_error *error);

#endif
