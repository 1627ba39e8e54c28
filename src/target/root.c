#include "target/root.h"

#include "base/text.h"

#include <limits.h>
#include <unistd.h>

enum {
	MAX_SYMBOLIC_LINKS = 40, /* As in Linux. */
};

static const char *join(struct arena *arena, const char *folder, const char *name, size_t length)
{
	return arena_printf(arena, "%s/%.*s", folder, (int)length, name);
}

const char *root_resolve(struct arena *arena, const char *root, const char *path)
{
	if (!root)
		return path;
	const char *walked = root;
	unsigned links = 0;
	while (walked && path && *(path += strspn(path, "/"))) {
		const char *name = path;
		size_t length = strcspn(name, "/");
		path += length;
		if (length <= 2 && strspn(name, ".") == length) {
			if (length == 2 && strcmp(walked, root) != 0)
				walked = path_folder(arena, walked);
			continue;
		}
		const char *next = join(arena, walked, name, length);
		char link[PATH_MAX];
		ssize_t link_length = next ? readlink(next, link, sizeof(link)) : -1;
		if (link_length <= 0) {
			walked = next;
		} else if (++links > MAX_SYMBOLIC_LINKS) {
			return arena_printf(arena, "%s (a loop of symbolic links)", next);
		} else {
			path = arena_printf(arena, "%.*s%s", (int)link_length, link, path);
			walked = link[0] == '/' ? root : walked;
		}
	}
	return path ? walked : NULL;
}

const char *root_inner_path(const char *root, const char *path)
{
	if (!root)
		return path;
	return starts_with(path, root) && path[strlen(root)] == '/' ? path + strlen(root) : NULL;
}

const char *path_canonical(struct arena *arena, const char *path)
{
	char resolved[PATH_MAX];
	return arena_strdup(arena, realpath(path, resolved) ? resolved : path);
}

const char *path_folder(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? arena_strndup(arena, path, (size_t)(slash - path)) : ".";
}

const char *path_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}
