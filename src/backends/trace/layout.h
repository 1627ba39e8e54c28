/* Where the fields of an event lie in its records. */
#ifndef BACKENDS_TRACE_LAYOUT_H
#define BACKENDS_TRACE_LAYOUT_H

#include "backends/trace/instance.h"
#include "base/cursor.h"

#include <string.h>

enum {
	MAX_FIELDS_ASKED = 3,
};

struct layout {
	uint16_t type;
	struct {
		size_t offset; /* 0 for a field that the event lacks. */
		size_t size;
	} fields[MAX_FIELDS_ASKED];
};

/* Reads the event's `format` file. `names` may end early, with NULL. */
MUST_USE struct dwfind_error *layout_read(const struct trace_instance *instance, const char *group,
					  const char *event,
					  const char *const names[MAX_FIELDS_ASKED],
					  struct layout *layout);
/* 0 where the record lacks the field. */
uint64_t layout_number(const struct layout *layout, size_t field, struct bytes record);

/* Every record starts so. */
struct record_head {
	uint16_t type;
	uint8_t flags;
	uint8_t preempt_count;
	int32_t tid;
};

static inline struct record_head record_head(struct bytes record)
{
	struct record_head head = {0};
	if (record.size >= sizeof(head))
		memcpy(&head, record.data, sizeof(head));
	return head;
}

#endif
