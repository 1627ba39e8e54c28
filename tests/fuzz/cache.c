/* Compressed data, and the cache of what it inflates to. A damaged entry is never believed. */
#include "target/cache.h"

#include "harness.h"
#include "target/files.h"
#include "target/inflate.h"

#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	SECTION_SIZE = 5000,
};

static void inflate_each_way(struct bytes input)
{
	uint8_t section[SECTION_SIZE];
	succeeds(inflate_exactly(COMPRESSION_ZLIB, input, section, sizeof(section)));
	succeeds(inflate_exactly(COMPRESSION_ZSTD, input, section, sizeof(section)));
	AUTO_FREE void *file = NULL;
	size_t size;
	succeeds(inflate_file(input, &file, &size));
}

static bool is_believed(const struct cache_entry *entry, struct bytes stored)
{
	void *memory = mmap(NULL, entry->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	bool believed = cache_entry_map(entry, memory);
	if (believed && memcmp(memory, stored.data, stored.size) != 0)
		errx(EXIT_FAILURE, "a damaged entry was believed");
	munmap(memory, entry->size);
	return believed;
}

/* The input's first bytes say where to write its last ones, and where the file then ends. */
static void damage(const struct cache_entry *entry, struct bytes input)
{
	struct cursor cursor = cursor_over(input, false);
	size_t room = entry->size + 2 * sizeof(uint64_t);
	off_t offset = (off_t)(cursor_u16(&cursor) % room);
	off_t length = (off_t)(room - cursor_u16(&cursor) % room);
	size_t count = cursor_u8(&cursor) % (input.size + 1);
	AUTO_CLOSE int fd = openat(entry->folder, entry->name, O_WRONLY | O_CLOEXEC);
	if (pwrite(fd, input.data + input.size - count, count, offset) < 0 ||
	    ftruncate(fd, length) != 0)
		err(EXIT_FAILURE, "cannot damage the entry");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;
	struct bytes input = {data, size};
	inflate_each_way(input);

	AUTO_CACHE_ENTRY struct cache_entry entry = {
		.folder = open("entries", O_RDONLY | O_DIRECTORY | O_CLOEXEC),
		.name = "0123456789abcdef0123456789abcdef",
		.size = size,
	};
	cache_entry_store(&entry, data);
	if (!is_believed(&entry, input))
		errx(EXIT_FAILURE, "a sound entry was not believed");
	damage(&entry, input);
	is_believed(&entry, input);
	return 0;
}
