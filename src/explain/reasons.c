#include "explain/reasons.h"

struct dwfind_error *reasons_add(struct reasons *reasons, struct dwfind_reason reason,
				 struct text *text)
{
	reason.count = reason.count > 0 ? reason.count : 1;
	reason.text = text_finish(text, &reasons->arena);
	text_release(text);
	TRY_ALLOC(reason.text);
	return VECTOR_PUSH(&reasons->list, reason);
}

void write_place(struct text *text, const struct source_file *file, uint32_t line)
{
	if (file)
		text_printf(text, "%s:%u", file->path, line);
	else
		text_append(text, "an unknown place");
}
