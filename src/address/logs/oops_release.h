/* Whether a log is from the kernel at hand. Most functions keep their size in another build. */
#ifndef ADDRESS_LOGS_OOPS_RELEASE_H
#define ADDRESS_LOGS_OOPS_RELEASE_H

#include "target/image.h"

/*
 * Warns, and sets `*has_warned`, where `line` names a release or a build number that `image`, a
 * kernel or a module, does not have.
 */
MUST_USE struct dwfind_error *warn_of_other_release(struct image *image, const char *line,
						    bool *has_warned);

#endif
