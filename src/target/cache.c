/* An entry is a file with the section's bytes, and then their checksum. */
#include "target/cache.h"

#include "target/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define MAX_CACHE_SIZE (UINT64_C(4) << 30)

enum {
	MIN_ENTRY_SIZE = 1 << 20, /* Anything smaller inflates in a millisecond or two. */
};

struct stored_entry {
	char name[CACHE_NAME_LENGTH + 1];
	uint64_t size;
	time_t last_used;
};

typedef VECTOR(struct stored_entry) stored_list;

static bool is_private(const struct stat *status)
{
	return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(void)
{
	AUTO_ARENA struct arena arena = {0};
	const char *home = secure_getenv("HOME");
	const char *base = secure_getenv("XDG_CACHE_HOME");
	if (!base || base[0] != '/')
		base = home && home[0] == '/' ? arena_printf(&arena, "%s/.cache", home) : NULL;
	const char *path = base ? arena_printf(&arena, "%s/dwfind", base) : NULL;
	if (!path)
		return -1;
	mkdir(base, S_IRWXU);
	mkdir(path, S_IRWXU);
	AUTO_CLOSE int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;
	if (folder < 0 || fstat(folder, &status) != 0 || !is_private(&status))
		return -1;
	return take_descriptor(&folder);
}

/*
 * The name stands for the compressed bytes. The hash is not cryptographic, so the inode goes in
 * too: a file that was crafted to collide still cannot take the place of another.
 */
struct cache_entry cache_entry_for(const struct dwfind_context *context,
				   const struct elf_file *file, struct bytes stream, size_t size)
{
	struct cache_entry entry = {.folder = -1, .size = size};
	if (context->cache && file->inode != 0 && size >= MIN_ENTRY_SIZE &&
	    size <= MAX_CACHE_SIZE / 2)
		entry.folder = open_folder();
	if (entry.folder < 0)
		return entry;
	const uint64_t place[] = {file->device, file->inode,
				  (uint64_t)(stream.data - file->bytes.data), size};
	(void)snprintf(entry.name, sizeof(entry.name), "%016" PRIx64 "%016" PRIx64,
		       (uint64_t)XXH3_64bits(place, sizeof(place)),
		       (uint64_t)XXH3_64bits(stream.data, stream.size));
	return entry;
}

/* It covers the name, so an entry is worth nothing under another. */
static uint64_t checksum(const struct cache_entry *entry, const void *memory)
{
	return XXH3_64bits(memory, entry->size) ^ XXH3_64bits(entry->name, CACHE_NAME_LENGTH);
}

bool cache_entry_map(const struct cache_entry *entry, void *memory)
{
	if (entry->folder < 0)
		return false;
	AUTO_CLOSE int fd =
		openat(entry->folder, entry->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat status;
	uint64_t expected;
	if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status) ||
	    pread(fd, &expected, sizeof(expected), (off_t)entry->size) != sizeof(expected))
		return false;
	/* Populating a writable mapping would copy it, so it becomes writable only afterwards. */
	if (mmap(memory, entry->size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, fd, 0) ==
		    MAP_FAILED ||
	    checksum(entry, memory) != expected ||
	    mprotect(memory, entry->size, PROT_READ | PROT_WRITE) != 0)
		return false;
	futimens(fd, NULL);
	return true;
}

static bool list_entries(int folder, stored_list *entries)
{
	struct dirent **names;
	int count = scandirat(folder, ".", &names, NULL, NULL);
	if (count < 0)
		return false;
	AUTO_ERROR struct dwfind_error *error = VECTOR_RESERVE(entries, (size_t)count);
	for (int i = 0; i < count; i++) {
		const char *name = names[i]->d_name;
		struct stat status;
		if (!error && strlen(name) == CACHE_NAME_LENGTH &&
		    fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
			struct stored_entry *entry = &entries->items[entries->count++];
			*entry = (struct stored_entry){.size = (uint64_t)status.st_size,
						       .last_used = status.st_mtime};
			memcpy(entry->name, name, CACHE_NAME_LENGTH);
		}
		free(names[i]);
	}
	free(names);
	return !error;
}

static int compare_newest_first(const void *left, const void *right)
{
	const struct stored_entry *a = left, *b = right;
	return ORDER(b->last_used, a->last_used) ?: strcmp(a->name, b->name);
}

/* Removes the entries that were used longest ago, until `room` more bytes fit. */
static bool make_room(int folder, uint64_t room)
{
	AUTO_VECTOR stored_list entries = {0};
	if (!list_entries(folder, &entries))
		return false;
	VECTOR_SORT(&entries, compare_newest_first);
	uint64_t total = room;
	VECTOR_FOREACH(entry, &entries) {
		if (entry->size > MAX_CACHE_SIZE - total)
			unlinkat(folder, entry->name, 0);
		else
			total += entry->size;
	}
	return true;
}

static bool write_all(int fd, const void *memory, size_t size)
{
	for (const char *next = memory, *end = next + size; next < end;) {
		ssize_t written = write(fd, next, (size_t)(end - next));
		if (written <= 0)
			return false;
		next += written;
	}
	return true;
}

/* Writing past the limit on file size would raise a fatal signal. */
static bool may_write(uint64_t size)
{
	struct rlimit limit;
	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

/* The file has no name until it is whole, so an interrupt or a full disk leaves nothing behind. */
void cache_entry_store(const struct cache_entry *entry, const void *memory)
{
	uint64_t file_size = entry->size + sizeof(uint64_t);
	if (entry->folder < 0 || !may_write(file_size))
		return;
	AUTO_CLOSE int fd =
		openat(entry->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (fd < 0)
		return;
	uint64_t sum = checksum(entry, memory);
	unlinkat(entry->folder, entry->name, 0);
	if (!write_all(fd, memory, entry->size) || !write_all(fd, &sum, sizeof(sum)) ||
	    !make_room(entry->folder, file_size))
		return;
	char path[PATH_MAX];
	(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	(void)!linkat(AT_FDCWD, path, entry->folder, entry->name, AT_SYMLINK_FOLLOW);
}

void cache_entry_release(struct cache_entry *entry)
{
	close_pointee(&entry->folder);
}
