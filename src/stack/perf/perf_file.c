#include "stack/perf/perf_file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* The records that perf adds to the kernel's. */
enum {
	RECORD_HEADER_ATTR = 64,
	RECORD_HEADER_TRACING_DATA = 66,
	RECORD_HEADER_BUILD_ID = 67,
	RECORD_AUXTRACE = 71,
	RECORD_HEADER_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

enum {
	WINDOW_SIZE = 256 << 10, /* A record takes at most 64 KiB. */
	MAGIC_SIZE = 8,
};

static bool is_big_endian(const uint8_t *head)
{
	return memcmp(head, "2ELIFREP", MAGIC_SIZE) == 0;
}

bool is_perf_head(const uint8_t head[PERF_HEAD_SIZE])
{
	return memcmp(head, "PERFILE2", MAGIC_SIZE) == 0 || is_big_endian(head);
}

bool is_perf_pipe_head(const uint8_t head[PERF_HEAD_SIZE])
{
	struct cursor size = cursor_over((struct bytes){head + MAGIC_SIZE, sizeof(uint64_t)},
					 is_big_endian(head));
	return is_perf_head(head) && cursor_u64(&size) == PERF_HEAD_SIZE;
}

static struct dwfind_error *make_windows(struct perf_file *file)
{
	TRY_ALLOC(file->raw.data = malloc(WINDOW_SIZE));
	TRY_ALLOC(file->inflated.data = malloc(WINDOW_SIZE));
	return NULL;
}

struct dwfind_error *perf_file_open_part(int fd, struct perf_header *header, struct perf_file *file)
{
	struct stat status;
	*file = (struct perf_file){.fd = fd, .owns_fd = true, .header = header};
	file->size = fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
	return make_windows(file);
}

struct dwfind_error *perf_file_open(int fd, const uint8_t head[PERF_HEAD_SIZE],
				    struct perf_header *header, struct perf_file *file)
{
	*file = (struct perf_file){.fd = fd, .header = header};
	header->big_endian = is_big_endian(head);
	TRY(make_windows(file));
	if (is_perf_pipe_head(head))
		return NULL;

	struct file_range records = {0};
	TRY(perf_read_layout(fd, file->header, &records, &file->is_cut_off));
	file->size = records.size;
	if (lseek(fd, (off_t)records.offset, SEEK_SET) < 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "its header is damaged: the records are not where it says");
	return NULL;
}

void perf_file_release(struct perf_file *file)
{
	if (file->owns_fd)
		close(file->fd);
	ZSTD_freeDStream(file->inflater);
	free(file->raw.data);
	free(file->inflated.data);
}

static size_t unread_size(const struct window *window)
{
	return window->end - window->start;
}

static void make_room(struct window *window)
{
	memmove(window->data, window->data + window->start, unread_size(window));
	window->end -= window->start;
	window->start = 0;
}

/* False where more bytes are needed, or the record is damaged. */
static bool take_record(struct perf_file *file, struct window *window, struct perf_record *record)
{
	struct cursor cursor = perf_cursor(
		file->header, (struct bytes){window->data + window->start, unread_size(window)});
	if (cursor_left(&cursor) < sizeof(struct perf_event_header))
		return false;
	bool is_whole = perf_record_take(&cursor, record);
	file->is_damaged |= !record->type || record->body.size > UINT16_MAX;
	if (is_whole)
		window->start = (size_t)(cursor.at - window->data);
	return is_whole && !file->is_damaged;
}

static struct dwfind_error *read_more(struct perf_file *file, bool *has_ended)
{
	make_room(&file->raw);
	uint64_t wanted = WINDOW_SIZE - file->raw.end;
	if (file->size)
		wanted = MIN(wanted, file->size - file->position);
	ssize_t size = TEMP_FAILURE_RETRY(read(file->fd, file->raw.data + file->raw.end, wanted));
	if (size < 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "%m");
	file->raw.end += (size_t)size;
	file->position += (uint64_t)size;
	*has_ended = size == 0;
	if (*has_ended)
		file->is_cut_off |= unread_size(&file->raw) || unread_size(&file->inflated) ||
				    file->position < file->size;
	return NULL;
}

/* All compressed records are one stream, and a record inside it may span two of them. */
static void inflate_more(struct perf_file *file)
{
	make_room(&file->inflated);
	ZSTD_outBuffer output = {file->inflated.data, WINDOW_SIZE, file->inflated.end};
	file->is_damaged |=
		ZSTD_isError(ZSTD_decompressStream(file->inflater, &output, &file->compressed));
	file->inflated.end = output.pos;
	file->may_inflate_more =
		file->compressed.pos < file->compressed.size || output.pos == output.size;
}

static struct dwfind_error *start_inflating(struct perf_file *file, struct cursor payload)
{
	if (!file->inflater)
		TRY_ALLOC(file->inflater = ZSTD_createDStream());
	file->compressed = (ZSTD_inBuffer){payload.at, cursor_left(&payload), 0};
	file->may_inflate_more = true;
	return NULL;
}

/* For data that follows its record. */
static struct dwfind_error *skip(struct perf_file *file, uint64_t size)
{
	for (bool has_ended = false; size > unread_size(&file->raw);) {
		size -= unread_size(&file->raw);
		file->raw.start = file->raw.end;
		TRY(read_more(file, &has_ended));
		if (has_ended) {
			file->is_cut_off = true;
			return NULL;
		}
	}
	file->raw.start += size;
	return NULL;
}

static struct dwfind_error *add_piped_event(struct perf_file *file, struct cursor body)
{
	struct cursor fields = body;
	cursor_u32(&fields); /* The type. */
	struct bytes attributes = cursor_bytes(&body, cursor_u32(&fields));
	return perf_header_add_event(file->header, attributes, cursor_rest(&body));
}

static struct dwfind_error *handle_own_record(struct perf_file *file,
					      const struct perf_record *record)
{
	struct cursor body = perf_cursor(file->header, record->body);
	uint64_t feature;
	switch (record->type) {
	case RECORD_HEADER_ATTR:
		return add_piped_event(file, body);
	case RECORD_HEADER_FEATURE:
		feature = cursor_u64(&body);
		return perf_header_add_feature(file->header, feature, cursor_rest(&body));
	case RECORD_HEADER_BUILD_ID:
		return perf_header_add_build_id(file->header, record);
	case RECORD_HEADER_TRACING_DATA:
		return skip(file, cursor_u32(&body));
	case RECORD_AUXTRACE:
		return skip(file, cursor_u64(&body));
	case RECORD_COMPRESSED:
		return start_inflating(file, body);
	case RECORD_COMPRESSED2:
		return start_inflating(file, cursor_split(&body, cursor_u64(&body)));
	default:
		return NULL;
	}
}

static bool is_for_caller(const struct perf_record *record)
{
	return record->type < RECORD_HEADER_ATTR || record->type == RECORD_FINISHED_ROUND;
}

struct dwfind_error *perf_file_next(struct perf_file *file, struct perf_record *record)
{
	for (bool has_ended = false; !has_ended && !file->is_damaged;) {
		if (take_record(file, &file->inflated, record)) {
			if (is_for_caller(record))
				return NULL;
		} else if (file->may_inflate_more) {
			inflate_more(file);
		} else if (take_record(file, &file->raw, record)) {
			if (is_for_caller(record))
				return NULL;
			TRY(handle_own_record(file, record));
		} else if (!file->is_damaged) {
			TRY(read_more(file, &has_ended));
		}
	}
	*record = (struct perf_record){0};
	return NULL;
}
