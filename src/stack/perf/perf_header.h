/* What a perf recording says of itself: its events, its machine and the build IDs of its files. */
#ifndef STACK_PERF_PERF_HEADER_H
#define STACK_PERF_PERF_HEADER_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/vector.h"

enum perf_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_OS_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_EVENT_DESC = 12,
	FEATURE_DIR_FORMAT = 24,
};

struct perf_record {
	uint32_t type; /* 0 at the end of the input. */
	uint16_t misc;
	struct bytes body;
};

/* From a struct perf_event_attr. */
struct perf_event {
	const char *name;
	uint64_t sample_type;
	uint64_t read_format;
	uint64_t branch_sample_type;
	uint64_t user_registers;
	uint16_t max_stack; /* 0 for the kernel's default. */
	bool has_sample_id_all;
};

/* A zeroed header is empty. */
struct perf_header {
	bool big_endian;
	const char *machine;	 /* `uname -m`, or NULL. */
	const char *release;	 /* `uname -r`, or NULL. */
	uint64_t folder_version; /* 0 unless further files hold the records. */
	VECTOR(struct perf_event *) events;
	struct map events_by_id;
	struct map build_ids; /* By path. */
	struct arena arena;
};

void perf_header_release(struct perf_header *header);

/* These copy what they keep, and pass over what is damaged. */
MUST_USE struct dwfind_error *perf_header_add_event(struct perf_header *header,
						    struct bytes attributes, struct bytes ids);
MUST_USE struct dwfind_error *perf_header_add_feature(struct perf_header *header, uint64_t feature,
						      struct bytes contents);
MUST_USE struct dwfind_error *perf_header_add_build_id(struct perf_header *header,
						       const struct perf_record *record);

/* Empty where it is unknown. */
struct bytes perf_build_id(const struct perf_header *header, const char *path);

/* Steps over one record. False where no whole record is left. */
bool perf_record_take(struct cursor *cursor, struct perf_record *record);

static inline struct cursor perf_cursor(const struct perf_header *header, struct bytes bytes)
{
	return cursor_over(bytes, header->big_endian);
}

#endif
