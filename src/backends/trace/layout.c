#include "backends/trace/layout.h"

#include <tracefs.h>

static void free_parser(struct tep_handle **parser)
{
	tep_free(*parser);
}

struct dwfind_error *layout_read(const struct trace_instance *instance, const char *group,
				 const char *event, const char *const names[MAX_FIELDS_ASKED],
				 struct layout *layout)
{
	AUTO_FREE char *text = tracefs_event_file_read(instance->own, group, event, "format", NULL);
	CLEANUP(free_parser) struct tep_handle *parser = tep_alloc();
	TRY_ALLOC(parser);
	struct tep_event *format = NULL;
	/* A failure that gives an event is one of its way to print. */
	if (text)
		tep_parse_format(parser, &format, text, strlen(text), group);
	if (!format)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "cannot read the format of the event %s:%s", group, event);
	*layout = (struct layout){.type = (uint16_t)format->id};
	for (size_t i = 0; i < MAX_FIELDS_ASKED && names[i]; i++) {
		const struct tep_format_field *field = tep_find_field(format, names[i]);
		layout->fields[i].offset = field ? (size_t)field->offset : 0;
		layout->fields[i].size = field ? (size_t)field->size : 0;
	}
	return NULL;
}

uint64_t layout_number(const struct layout *layout, size_t field, struct bytes record)
{
	size_t offset = layout->fields[field].offset, size = layout->fields[field].size;
	uint32_t half = 0;
	uint64_t whole = 0;
	if (offset + size <= record.size && (size == sizeof(half) || size == sizeof(whole)))
		memcpy(size == sizeof(half) ? (void *)&half : &whole, record.data + offset, size);
	return half | whole;
}
