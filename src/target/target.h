/* A target is one or more images: a file is one, a process has its program and its libraries. */
#ifndef TARGET_TARGET_H
#define TARGET_TARGET_H

#include "target/image.h"

#include <dwfind/target.h>

enum target_origin {
	TARGET_FILE,
	TARGET_PROCESS,
	TARGET_RUNNING_KERNEL,
};

enum target_origin target_origin(const struct dwfind_target *target);
struct dwfind_context *target_context(const struct dwfind_target *target);
/* At least 1. The program or kernel is image 0. */
size_t target_image_count(const struct dwfind_target *target);
struct image *target_image(const struct dwfind_target *target, size_t index);

/* A module of a kernel target, by name, opened on first use. The target owns it. */
MUST_USE struct dwfind_error *target_module(struct dwfind_target *target, const char *name,
					    struct image **module);
/* The name of the first of a kernel's module files that has a symbol for `function`, or NULL. */
MUST_USE struct dwfind_error *find_module_defining(struct image *kernel, const char *function,
						   struct arena *arena, const char **module);
/* The modules that are open so far, in that order; NULL past the last. */
struct image *target_opened_module(const struct dwfind_target *target, size_t index);

/* The library that defines `name`, where the image only imports it; else NULL. Free it. */
char *image_provider_of(struct image *image, const char *name, bool *is_imported);

#endif
