/* How to show the variables of one function at one place, whichever stack it is in. */
#ifndef STACK_VALUES_FRAME_VIEWS_H
#define STACK_VALUES_FRAME_VIEWS_H

#include "stack/trace.h"
#include "values/shown/view.h"

struct variable_views {
	struct view *first; /* Each has a name that the others lack. Parameters come first. */
	size_t parameter_count;
};

/* Keeps the views of recent places. A zeroed one is empty. */
struct frame_views {
	struct arena arena;
	struct map by_code;
	struct arena lasting;
	struct map finders; /* Of types, by the address of the image. */
};

void frame_views_release(struct frame_views *views);

/* `code` is one of the frame's, whose file is open. The result lasts until the next call. */
MUST_USE struct dwfind_error *frame_views_get(struct frame_views *views,
					      const struct traced_frame *frame,
					      const struct dwfind_code *code,
					      const struct variable_views **variables);

#endif
