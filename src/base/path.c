#include "base/path.h"

#include "base/text.h"

#include <fnmatch.h>

const char *path_last_component(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

void path_normalise(char *path)
{
	bool is_absolute = path[0] == '/';
	char *start = path + (starts_with(path, "./") ? 2 : is_absolute);
	char *fixed = start; /* The end of the ".." components that cannot be dropped. */
	char *out = start;
	for (const char *in = start; *in;) {
		size_t length = strcspn(in, "/");
		const char *next = in + length + (in[length] == '/');
		bool is_parent = length == 2 && starts_with(in, "..");
		if (is_parent && out > fixed) {
			for (out--; out > fixed && out[-1] != '/';)
				out--;
		} else if (length > 0 && !(length == 1 && *in == '.') &&
			   !(is_parent && is_absolute)) {
			memmove(out, in, (size_t)(next - in));
			out += next - in;
			if (is_parent)
				fixed = out;
		}
		in = next;
	}
	*out = '\0';
}

static bool tail_matches(const char *tail, const char *pattern)
{
	/* A name such as a[1].c is first of all itself. */
	return strcmp(tail, pattern) == 0 || fnmatch(pattern, tail, FNM_PATHNAME) == 0;
}

bool path_matches(const char *path, const char *pattern)
{
	while (starts_with(pattern, "./"))
		pattern += 2;
	for (const char *tail = path; !tail_matches(tail, pattern); tail++) {
		tail = strchr(tail, '/');
		if (!tail)
			return false;
	}
	return true;
}

const char *path_without_leading_dot(const char *path)
{
	return starts_with(path, "./") ? path + strlen("./") : path;
}

const char *path_after_prefix(const char *path, const char *prefix)
{
	path = path_without_leading_dot(path);
	prefix = path_without_leading_dot(prefix);
	if (!*prefix || strcmp(prefix, ".") == 0)
		return *path == '/' ? NULL : path;
	size_t length = strlen(prefix);
	while (length > 0 && prefix[length - 1] == '/')
		length--;
	bool covers = strncmp(path, prefix, length) == 0 && (path[length] == '/' || !path[length]);
	return covers ? path + length : NULL;
}
