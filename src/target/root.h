/* Paths as another machine or a container sees them. A NULL root is this process's own. */
#ifndef TARGET_ROOT_H
#define TARGET_ROOT_H

#include "base/vector.h"
#include "target/files.h"

typedef VECTOR(const char *) path_list;

/*
 * The path here of what `root` calls `path`. Neither ".." nor an absolute symbolic link leads out
 * of the root. The file need not exist. NULL without memory.
 */
const char *root_resolve(struct arena *arena, const char *root, const char *path);
const char *root_resolve_in(struct arena *arena, const char *root, const char *folder,
			    const char *name);
/* Appends the names in a folder that match `pattern`, lowest version first. */
MUST_USE struct dwfind_error *root_list(struct arena *arena, const char *root, const char *folder,
					const char *pattern, path_list *names);
/* What `root` calls a path here, as a part of that path; NULL where it lies outside. */
const char *root_inner_path(const char *root, const char *path);

#endif
