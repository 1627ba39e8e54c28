/* An entry is a file with its bytes, and then their checksum. */
#include "target/cache.h"

#include "base/clock.h"
#include "base/map.h"
#include "target/files.h"

#include <dirent.h>
#include <dlfcn.h>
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
	CLOCK_TICK = SECOND / 50, /* No kernel stamps files more coarsely than this... */
	COARSE_TICK_SECONDS = 2,  /* ...but some file systems do. */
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

static void name_entry(struct cache_entry *entry, uint64_t first, uint64_t second)
{
	(void)snprintf(entry->name, sizeof(entry->name), "%016" PRIx64 "%016" PRIx64, first,
		       second);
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
	name_entry(&entry, XXH3_64bits(place, sizeof(place)),
		   XXH3_64bits(stream.data, stream.size));
	return entry;
}

static uint64_t nanoseconds_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

/* Whether the file's next change will show in its times, which one within the same tick does not.
 */
static bool is_stamped(const struct elf_file *file)
{
	uint64_t tick = file->changed.tv_nsec ? CLOCK_TICK : (uint64_t)COARSE_TICK_SECONDS * SECOND;
	return file->inode != 0 &&
	       nanoseconds_of(file->opened) > nanoseconds_of(file->changed) + tick;
}

/* The files of an image of a file system may all have one time, so some content counts too. */
static uint64_t hash_identity(const struct elf_file *file)
{
	if (!file)
		return 0;
	struct bytes headers = bytes_part(file->bytes, file->header.e_shoff,
					  file->sections.count * file->header.e_shentsize);
	const uint64_t identity[] = {
		file->device,
		file->inode,
		file->bytes.size,
		nanoseconds_of(file->modified),
		nanoseconds_of(file->changed),
		XXH3_64bits(file->build_id.data, file->build_id.size),
		XXH3_64bits(headers.data, headers.size),
	};
	return XXH3_64bits(identity, sizeof(identity));
}

/* Another build of this library may work a table out in another way. 0 where it is unknown. */
static uint64_t hash_own_build(void)
{
	static const char inside = 1;
	Dl_info own;
	struct stat status;
	if (!dladdr(&inside, &own) || stat(own.dli_fname, &status) != 0)
		return 0;
	const uint64_t identity[] = {status.st_ino, (uint64_t)status.st_size,
				     nanoseconds_of(status.st_ctim), hash_string(DWFIND_VERSION)};
	return XXH3_64bits(identity, sizeof(identity));
}

struct cache_entry cache_entry_about(const struct dwfind_context *context, const char *subject,
				     const struct elf_file *file, const struct elf_file *other)
{
	if (!context->cache || !is_stamped(file) || (other && !is_stamped(other)))
		return NO_CACHE_ENTRY;
	const uint64_t maker[] = {hash_own_build(), hash_string(subject)};
	const uint64_t files[] = {hash_identity(file), hash_identity(other)};
	struct cache_entry entry = {.folder = maker[0] ? open_folder() : -1};
	name_entry(&entry, XXH3_64bits(files, sizeof(files)), XXH3_64bits(maker, sizeof(maker)));
	return entry;
}

/* It covers the name, so an entry is worth nothing under another. */
static uint64_t checksum(const struct cache_entry *entry, const void *memory)
{
	return XXH3_64bits(memory, entry->size) ^ XXH3_64bits(entry->name, CACHE_NAME_LENGTH);
}

/* Gives -1 for what is not the user's own file. */
static int open_entry(const struct cache_entry *entry, struct stat *status)
{
	if (entry->folder < 0)
		return -1;
	AUTO_CLOSE int fd =
		openat(entry->folder, entry->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0 || fstat(fd, status) != 0 || !S_ISREG(status->st_mode) || !is_private(status))
		return -1;
	return take_descriptor(&fd);
}

/* With no `*memory`, the kernel picks the place. Whatever is mapped stays, also on failure. */
static bool map_checked(const struct cache_entry *entry, int fd, void **memory)
{
	uint64_t expected;
	if (pread(fd, &expected, sizeof(expected), (off_t)entry->size) != sizeof(expected))
		return false;
	void *mapped = mmap(*memory, entry->size, PROT_READ,
			    MAP_PRIVATE | MAP_POPULATE | (*memory ? MAP_FIXED : 0), fd, 0);
	if (mapped == MAP_FAILED)
		return false;
	*memory = mapped;
	if (checksum(entry, mapped) != expected)
		return false;
	futimens(fd, NULL);
	return true;
}

bool cache_entry_map(const struct cache_entry *entry, void *memory)
{
	struct stat status;
	AUTO_CLOSE int fd = open_entry(entry, &status);
	/* Populating a writable mapping would copy it, so it becomes writable only afterwards. */
	return fd >= 0 && map_checked(entry, fd, &memory) &&
	       mprotect(memory, entry->size, PROT_READ | PROT_WRITE) == 0;
}

struct bytes cache_entry_view(const struct cache_entry *entry)
{
	struct stat status;
	AUTO_CLOSE int fd = open_entry(entry, &status);
	if (fd < 0 || (uint64_t)status.st_size <= sizeof(uint64_t) ||
	    (uint64_t)status.st_size > MAX_CACHE_SIZE / 2)
		return (struct bytes){0};
	struct cache_entry sized = *entry;
	sized.size = (size_t)status.st_size - sizeof(uint64_t);
	void *memory = NULL;
	bool is_sound = map_checked(&sized, fd, &memory);
	struct bytes view = {memory, sized.size};
	if (!is_sound)
		cache_view_release(&view);
	return view;
}

void cache_view_release(struct bytes *view)
{
	if (view->data)
		munmap((void *)view->data, view->size);
	*view = (struct bytes){0};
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

void cache_entry_store_bytes(struct cache_entry *entry, struct bytes bytes)
{
	entry->size = bytes.size;
	if (bytes.size <= MAX_CACHE_SIZE / 2)
		cache_entry_store(entry, bytes.data);
}

void cache_entry_release(struct cache_entry *entry)
{
	close_pointee(&entry->folder);
}
