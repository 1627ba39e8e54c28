#include "target/root.h"

#include "base/text.h"
#include "target/files.h"

#include <dirent.h>
#include <fnmatch.h>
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

const char *root_resolve_in(struct arena *arena, const char *root, const char *folder,
			    const char *name)
{
	const char *path = join(arena, folder, name, strlen(name));
	return path ? root_resolve(arena, root, path) : NULL;
}

static int compare_versions(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

struct dwfind_error *root_list(struct arena *arena, const char *root, const char *folder,
			       const char *pattern, path_list *names)
{
	TRY_ALLOC(folder = root_resolve(arena, root, folder));
	AUTO_FOLDER DIR *listing = opendir(folder);
	TRY_ALLOC(listing || errno != ENOMEM);
	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0)
			continue;
		const char *name = arena_strdup(arena, entry->d_name);
		TRY_ALLOC(name);
		TRY(VECTOR_PUSH(names, name));
	}
	VECTOR_SORT(names, compare_versions);
	return NULL;
}

const char *root_inner_path(const char *root, const char *path)
{
	if (!root)
		return path;
	return starts_with(path, root) && path[strlen(root)] == '/' ? path + strlen(root) : NULL;
}
