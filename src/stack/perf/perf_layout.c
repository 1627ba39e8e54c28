#include "stack/perf/perf_layout.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
	FILE_HEADER_SIZE = 104,
	MAX_SECTION_SIZE = 64 << 20,
	FEATURE_BITS = 64, /* Those after these are of no use here. */
};

struct layout {
	int fd;
	uint64_t file_size;
	struct perf_header *header;
	bool is_cut_off;
};

typedef VECTOR(uint8_t) buffer;

/* Gives no bytes for a range that is not all there. */
static struct dwfind_error *read_range(struct layout *layout, struct file_range range, buffer *into,
				       struct bytes *bytes)
{
	*bytes = (struct bytes){0};
	if (range.offset > layout->file_size || range.size > layout->file_size - range.offset) {
		layout->is_cut_off = true;
		return NULL;
	}
	if (range.size > MAX_SECTION_SIZE)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "a part of its header is past the limit of %d MiB",
				 MAX_SECTION_SIZE >> 20);
	TRY(VECTOR_RESERVE(into, range.size));
	ssize_t size = pread(layout->fd, into->items, range.size, (off_t)range.offset);
	if (size < 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "%m");
	*bytes = (struct bytes){into->items, (size_t)size};
	return NULL;
}

static struct file_range take_range(struct cursor *cursor)
{
	uint64_t offset = cursor_u64(cursor);
	return (struct file_range){offset, cursor_u64(cursor)};
}

static struct dwfind_error *read_events(struct layout *layout, struct file_range range,
					uint64_t entry_size)
{
	AUTO_VECTOR buffer table_buffer = {0};
	AUTO_VECTOR buffer id_buffer = {0};
	struct bytes table, ids;
	uint64_t ids_left = layout->file_size; /* Honest lists do not overlap. */
	TRY(read_range(layout, range, &table_buffer, &table));
	struct cursor entries = perf_cursor(layout->header, table);
	while (entry_size > sizeof(struct file_range) && cursor_left(&entries) >= entry_size) {
		size_t size = (size_t)entry_size - sizeof(struct file_range);
		struct bytes attributes = {cursor_take(&entries, size), size};
		TRY(read_range(layout, take_range(&entries), &id_buffer, &ids));
		if (ids.size > ids_left)
			break;
		ids_left -= ids.size;
		TRY(perf_header_add_event(layout->header, attributes, ids));
	}
	if (!layout->header->events.count)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "its header lists no event, so it is damaged or cut off");
	return NULL;
}

static struct dwfind_error *read_features(struct layout *layout, uint64_t features, uint64_t offset)
{
	const uint64_t wanted = 1 << FEATURE_BUILD_ID | 1 << FEATURE_OS_RELEASE |
				1 << FEATURE_ARCH | 1 << FEATURE_EVENT_DESC |
				1 << FEATURE_DIR_FORMAT;
	AUTO_VECTOR buffer table_buffer = {0};
	AUTO_VECTOR buffer feature_buffer = {0};
	struct bytes table, contents;
	struct file_range range = {offset,
				   (uint64_t)__builtin_popcountll(features) * sizeof(range)};
	TRY(read_range(layout, range, &table_buffer, &table));

	struct cursor ranges = perf_cursor(layout->header, table);
	for (unsigned feature = 0; feature < FEATURE_BITS && cursor_left(&ranges); feature++) {
		if (!(features >> feature & 1))
			continue;
		range = take_range(&ranges);
		if (!(wanted >> feature & 1))
			continue;
		TRY(read_range(layout, range, &feature_buffer, &contents));
		TRY(perf_header_add_feature(layout->header, feature, contents));
	}
	return NULL;
}

struct dwfind_error *perf_read_layout(int fd, struct perf_header *header,
				      struct file_range *records, bool *is_cut_off)
{
	struct stat status;
	if (fstat(fd, &status) != 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "%m");
	struct layout layout = {fd, (uint64_t)status.st_size, header, false};
	AUTO_VECTOR buffer header_buffer = {0};
	struct bytes bytes;
	TRY(read_range(&layout, (struct file_range){0, FILE_HEADER_SIZE}, &header_buffer, &bytes));

	struct cursor fields = perf_cursor(header, bytes);
	cursor_u64(&fields); /* The magic number. */
	cursor_u64(&fields); /* The size of this header. */
	uint64_t event_size = cursor_u64(&fields);
	struct file_range events = take_range(&fields);
	*records = take_range(&fields);
	take_range(&fields); /* No longer used. */
	uint64_t features = cursor_u64(&fields);

	TRY(read_events(&layout, events, event_size));
	if (records->size)
		TRY(read_features(&layout, features, records->offset + records->size));
	*is_cut_off = layout.is_cut_off || !records->size;
	return NULL;
}
