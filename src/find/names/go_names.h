/* Go's names, such as net/http.(*Server).Serve or main.Map[go.shape.int]. */
#ifndef FIND_NAMES_GO_NAMES_H
#define FIND_NAMES_GO_NAMES_H

#include "base/text.h"
#include "find/names/name_parts.h"

/* Whether it has a dot that is part of no C++ or Rust name. */
bool is_go_name(const char *name);
bool go_name_has_wildcards(const char *name);
/* What follows the last dot, without generic arguments. */
struct slice go_last_name(const char *name);
/* `typed` may leave out the start of the path, its version, the receiver, and generic arguments. */
bool go_name_means(const char *typed, const char *recorded);
/* How near the nearest of the ends of `recorded` is that may be typed; see nearest_distance(). */
size_t go_name_distance(const char *typed, const char *recorded);
void go_append_without_arguments(struct text *text, const char *name);

#endif
