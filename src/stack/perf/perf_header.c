#include "stack/perf/perf_header.h"

#include "target/image.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/param.h>

enum {
	SAMPLE_ID_ALL_BIT = 18,
	MISC_BUILD_ID_SIZE = 1 << 15,
	BUILD_ID_FIELD_SIZE = 24,
};

void perf_header_release(struct perf_header *header)
{
	vector_release(&header->events);
	map_release(&header->events_by_id);
	map_release(&header->build_ids);
	arena_release(&header->arena);
}

bool perf_record_take(struct cursor *cursor, struct perf_record *record)
{
	record->type = cursor_u32(cursor);
	record->misc = cursor_u16(cursor);
	record->body.size = cursor_u16(cursor) - sizeof(struct perf_event_header);
	record->body.data = cursor_take(cursor, record->body.size);
	return !cursor->failed;
}

/* 0 for a field that an older kernel did not have. */
static uint64_t field_at(struct cursor attributes, size_t offset, unsigned size)
{
	cursor_take(&attributes, offset);
	return cursor_uint(&attributes, size);
}

#define ATTRIBUTE(attributes, field)                                                               \
	field_at(attributes, offsetof(struct perf_event_attr, field),                              \
		 sizeof((struct perf_event_attr){0}.field))

static bool has_flag(struct cursor attributes, unsigned bit)
{
	size_t offset = offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t);
	uint64_t flags = field_at(attributes, offset, sizeof(flags));
	/* A big-endian machine fills bit fields from the top. */
	return flags >> (attributes.big_endian ? 63 - bit : bit) & 1;
}

struct dwfind_error *perf_header_add_event(struct perf_header *header, struct bytes attribute_bytes,
					   struct bytes id_bytes)
{
	struct cursor attributes = perf_cursor(header, attribute_bytes);
	struct perf_event *event;
	TRY_ALLOC(event = ARENA_NEW(&header->arena, struct perf_event, 1));
	*event = (struct perf_event){
		.sample_type = ATTRIBUTE(attributes, sample_type),
		.read_format = ATTRIBUTE(attributes, read_format),
		.branch_sample_type = ATTRIBUTE(attributes, branch_sample_type),
		.user_registers = ATTRIBUTE(attributes, sample_regs_user),
		.max_stack = (uint16_t)ATTRIBUTE(attributes, sample_max_stack),
		.has_sample_id_all = has_flag(attributes, SAMPLE_ID_ALL_BIT),
	};
	/* Until a feature names it. */
	TRY_ALLOC(event->name =
			  arena_printf(&header->arena, "%" PRIu64 ":%#" PRIx64,
				       ATTRIBUTE(attributes, type), ATTRIBUTE(attributes, config)));
	for (struct cursor ids = perf_cursor(header, id_bytes); cursor_left(&ids);)
		TRY(map_put(&header->events_by_id, cursor_u64(&ids), event));
	return VECTOR_PUSH(&header->events, event);
}

struct dwfind_error *perf_header_add_build_id(struct perf_header *header,
					      const struct perf_record *record)
{
	struct cursor body = perf_cursor(header, record->body);
	cursor_u32(&body); /* The process, for a guest's files. */
	const uint8_t *field = cursor_take(&body, BUILD_ID_FIELD_SIZE);
	const char *path = cursor_string(&body);
	unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (body.failed || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    mode == PERF_RECORD_MISC_GUEST_USER)
		return NULL;

	struct bytes *id;
	TRY_ALLOC(id = ARENA_NEW(&header->arena, struct bytes, 1));
	TRY_ALLOC(id->data = arena_copy(&header->arena, field, PERF_BUILD_ID_SIZE, 1));
	id->size = record->misc & MISC_BUILD_ID_SIZE
			   ? MIN(field[PERF_BUILD_ID_SIZE], PERF_BUILD_ID_SIZE)
			   : PERF_BUILD_ID_SIZE;
	TRY_ALLOC(path = arena_strdup(&header->arena, path));
	return map_put_string(&header->build_ids, path, id);
}

struct bytes perf_build_id(const struct perf_header *header, const char *path)
{
	const struct bytes *id = map_get_string(&header->build_ids, path);
	return id ? *id : (struct bytes){0};
}

/* Leaves `*string` alone where the input's is empty or damaged. */
static struct dwfind_error *read_string(struct perf_header *header, struct cursor *cursor,
					const char **string)
{
	struct cursor field = cursor_split(cursor, cursor_u32(cursor));
	const char *text = cursor_string(&field);
	if (*text)
		TRY_ALLOC(*string = arena_strdup(&header->arena, text));
	return NULL;
}

static struct dwfind_error *read_event_names(struct perf_header *header, struct cursor *cursor)
{
	uint32_t count = cursor_u32(cursor);
	uint32_t attributes_size = cursor_u32(cursor);
	for (size_t i = 0; i < count && i < header->events.count; i++) {
		cursor_take(cursor, attributes_size);
		uint64_t id_count = cursor_u32(cursor);
		TRY(read_string(header, cursor, &header->events.items[i]->name));
		cursor_take(cursor, id_count * sizeof(uint64_t));
	}
	return NULL;
}

struct dwfind_error *perf_header_add_feature(struct perf_header *header, uint64_t feature,
					     struct bytes contents)
{
	struct cursor cursor = perf_cursor(header, contents);
	switch (feature) {
	case FEATURE_BUILD_ID:
		for (struct perf_record record; perf_record_take(&cursor, &record);)
			TRY(perf_header_add_build_id(header, &record));
		return NULL;
	case FEATURE_OS_RELEASE:
		return read_string(header, &cursor, &header->release);
	case FEATURE_ARCH:
		return read_string(header, &cursor, &header->machine);
	case FEATURE_EVENT_DESC:
		return read_event_names(header, &cursor);
	case FEATURE_DIR_FORMAT:
		header->folder_version = cursor_u64(&cursor);
		return NULL;
	default:
		return NULL;
	}
}
