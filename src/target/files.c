#include "target/files.h"

#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_TEXT_FILE_SIZE = 256 << 20,
};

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

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool path_is_file(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static struct dwfind_error *read_into_arena(struct arena *arena, int folder, const char *path,
					    char **text, size_t *size)
{
	struct stat status;
	bool is_file = fstatat(folder, path, &status, 0) == 0 && S_ISREG(status.st_mode);
	AUTO_CLOSE int fd = is_file ? openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	AUTO_TEXT struct text content = {0};
	char block[BUFSIZ];
	for (ssize_t got; fd >= 0 && !content.failed && content.bytes.count < MAX_TEXT_FILE_SIZE &&
			  (got = read(fd, block, sizeof(block))) > 0;)
		text_append_bytes(&content, block, (size_t)got);
	*size = content.bytes.count;
	TRY_ALLOC(*text = text_finish(&content, arena));
	return NULL;
}

struct dwfind_error *read_whole_file(struct arena *arena, const char *path, struct bytes *bytes)
{
	char *text;
	TRY(read_into_arena(arena, AT_FDCWD, path, &text, &bytes->size));
	bytes->data = (const uint8_t *)text;
	return NULL;
}

struct dwfind_error *read_text_file(struct arena *arena, const char *path, char **text)
{
	return read_text_file_at(arena, AT_FDCWD, path, text);
}

struct dwfind_error *read_text_file_at(struct arena *arena, int folder, const char *path,
				       char **text)
{
	size_t size;
	return read_into_arena(arena, folder, path, text, &size);
}

struct dwfind_error *find_mount(struct arena *arena, const char *type, const char **folder)
{
	AUTO_STREAM FILE *mounts = fopen("/proc/mounts", "re");
	struct mntent mount;
	char strings[2 * PATH_MAX];
	*folder = NULL;
	while (mounts && !*folder && getmntent_r(mounts, &mount, strings, sizeof(strings)))
		if (strcmp(mount.mnt_type, type) == 0)
			TRY_ALLOC(*folder = arena_strdup(arena, mount.mnt_dir));
	return NULL;
}

void close_stream(FILE **stream)
{
	if (*stream)
		(void)fclose(*stream);
}

void close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

void close_pointee(int *fd)
{
	if (*fd >= 0)
		close(take_descriptor(fd));
}

int take_descriptor(int *fd)
{
	int taken = *fd;
	*fd = -1;
	return taken;
}
