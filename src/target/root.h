/* Paths as another machine or a container sees them. A NULL root is this process's own. */
#ifndef TARGET_ROOT_H
#define TARGET_ROOT_H

#include "base/arena.h"

#include <stdbool.h>

/*
 * The path here of what `root` calls `path`. Neither ".." nor an absolute symbolic link leads out
 * of the root. The file need not exist. NULL without memory.
 */
const char *root_resolve(struct arena *arena, const char *root, const char *path);
/* What `root` calls a path here, as a part of that path; NULL where it lies outside. */
const char *root_inner_path(const char *root, const char *path);

/* Absolute, and with no symbolic link, if the file exists. NULL without memory. */
const char *path_canonical(struct arena *arena, const char *path);
const char *path_folder(struct arena *arena, const char *path);
const char *path_file_name(const char *path);
bool path_exists(const char *path);

#endif
