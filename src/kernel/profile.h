/* What a kernel's tracefs offers. Stable kernels take backports, so a version tells nothing. */
#ifndef KERNEL_PROFILE_H
#define KERNEL_PROFILE_H

#include "target/image.h"

enum kernel_feature {
	/* It also makes the kernel name, type and check a bare $argN and $retval in its own code.
	 */
	FEATURE_BTF_ARGUMENTS,
	FEATURE_ARGUMENTS_AT_RETURN,
	FEATURE_CHAR_TYPE,
	FEATURE_PATH_TYPES,
	FEATURE_COUNT,
};

/* A zeroed profile knows nothing. */
struct kernel_profile {
	bool is_known;
	bool has[FEATURE_COUNT];
};

/* By the functions that a kernel has. A program tells nothing, nor does a module by itself. Safe on
 * any thread. */
MUST_USE struct dwfind_error *kernel_profile_of(struct image *image,
						struct kernel_profile *profile);
/* Tells an image that has no profile of its own which kernel it runs on. */
MUST_USE struct dwfind_error *kernel_profile_assume(struct image *image,
						    struct kernel_profile profile);
/* By the text of tracefs's file README. */
struct kernel_profile kernel_profile_from_readme(const char *readme);

/* Such as "the type char, which came with Linux 6.3". */
const char *kernel_feature_name(enum kernel_feature feature);

#endif
