#include "stack/input_copy.h"

#include "target/inflate_stream.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	BLOCK_SIZE = 4096, /* The least hole that a file system makes. */
	BUFFER_SIZE = 64 * BLOCK_SIZE,
};

struct copier {
	int from;
	int to;
	const char *folder;
	struct inflater *inflater; /* NULL for a plain input. */
	struct bytes unread;
	off_t offset; /* Of `output` in the copy. */
	uint8_t input[BUFFER_SIZE];
	uint8_t output[BUFFER_SIZE];
};

static struct dwfind_error *cannot_write(const struct copier *copier)
{
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "it cannot be copied to a temporary file in %s: %m; set TMPDIR to another "
			 "folder",
			 copier->folder);
}

static struct dwfind_error *create_file(struct copier *copier)
{
	const char *folder = secure_getenv("TMPDIR");
	char *made;
	copier->folder = folder && *folder ? folder : P_tmpdir;
	TRY_ALLOC(asprintf(&made, "%s/dwfind-XXXXXX", copier->folder) >= 0);
	AUTO_FREE char *path = made;
	copier->to = mkostemp(path, O_CLOEXEC);
	return copier->to < 0 || unlink(path) != 0 ? cannot_write(copier) : NULL;
}

static struct dwfind_error *convert(struct copier *copier, uint8_t *output, size_t *size)
{
	if (copier->inflater)
		return inflater_run(copier->inflater, &copier->unread, output, size);
	*size = MIN(*size, copier->unread.size);
	memcpy(output, copier->unread.data, *size);
	copier->unread = (struct bytes){copier->unread.data + *size, copier->unread.size - *size};
	return NULL;
}

/* Fills the output, unless the input ends first. */
static struct dwfind_error *fill(struct copier *copier, size_t *filled)
{
	for (*filled = 0; *filled < BUFFER_SIZE;) {
		size_t size = BUFFER_SIZE - *filled;
		TRY(convert(copier, copier->output + *filled, &size));
		*filled += size;
		if (size > 0 || copier->unread.size > 0)
			continue;
		ssize_t got = TEMP_FAILURE_RETRY(read(copier->from, copier->input, BUFFER_SIZE));
		if (got <= 0)
			return got < 0 ? error_new(DWFIND_ERROR_UNREADABLE, "%m") : NULL;
		copier->unread = (struct bytes){copier->input, (size_t)got};
	}
	return NULL;
}

static bool is_hole(const uint8_t *block, size_t size)
{
	return block[0] == 0 && memcmp(block, block + 1, MIN(size, BLOCK_SIZE) - 1) == 0;
}

static struct dwfind_error *write_sparsely(struct copier *copier, size_t size)
{
	for (size_t start = 0, end = 0; start < size; start = end += BLOCK_SIZE) {
		while (end < size && !is_hole(copier->output + end, size - end))
			end = MIN(end + BLOCK_SIZE, size);
		while (start < end) {
			ssize_t done = TEMP_FAILURE_RETRY(pwrite(copier->to, copier->output + start,
								 end - start,
								 copier->offset + (off_t)start));
			if (done <= 0)
				return cannot_write(copier);
			start += (size_t)done;
		}
	}
	copier->offset += (off_t)size;
	return NULL;
}

static struct dwfind_error *copy_all(struct copier *copier, head_checker *check)
{
	size_t size;
	TRY(fill(copier, &size));
	TRY(check((struct bytes){copier->output, size}));
	TRY(create_file(copier));
	while (size > 0) {
		TRY(write_sparsely(copier, size));
		TRY(fill(copier, &size));
	}
	return ftruncate(copier->to, copier->offset) != 0 ? cannot_write(copier) : NULL;
}

struct dwfind_error *input_copy(int fd, struct bytes head, head_checker *check, int *copy)
{
	AUTO_INFLATER struct inflater *inflater = NULL;
	AUTO_FREE struct copier *copier = calloc(1, sizeof(*copier));
	TRY_ALLOC(copier);
	if (is_inflatable(head))
		TRY(inflater_open(head, &inflater));
	copier->from = fd;
	copier->to = -1;
	copier->inflater = inflater;
	copier->unread = head;
	struct dwfind_error *error = copy_all(copier, check);
	*copy = copier->to;
	return error;
}
