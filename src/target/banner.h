/* The line in which a kernel names its release and its build. */
#ifndef TARGET_BANNER_H
#define TARGET_BANNER_H

#include "target/image.h"

/* Empty where the file has none, or only the debuginfo of it. The image owns it. */
MUST_USE struct dwfind_error *kernel_banner(struct image *kernel, const char **banner);
/* The release in that line, or NULL. */
MUST_USE struct dwfind_error *kernel_banner_release(struct image *kernel, struct arena *arena,
						    const char **release);
/* By its .comment or, for a stand-in, by the running kernel's banner. */
MUST_USE struct dwfind_error *image_is_built_by_clang(struct image *image, bool *is_by_clang);

#endif
