/* The C in an argument: a->b[2].c, casts, &, * and container_of(). */
#ifndef PROBE_EXPRESSION_GRAMMAR_H
#define PROBE_EXPRESSION_GRAMMAR_H

#include "probe/request.h"

/* Reads all from `start` up to `end`, which lie in `text`, into the request's variable and steps.
 */
MUST_USE struct dwfind_error *expression_parse(const char *text, const char *start, const char *end,
					       struct arena *arena,
					       struct argument_request *request);

#endif
