/* The names that a user may have meant. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include "base/text.h"

enum {
	LONGEST_NEAR_NAME = 128,
};

struct near_name {
	const char *name;
	size_t distance;
};

typedef VECTOR(struct near_name) near_name_list;

#define NOT_NEAR SIZE_MAX

/* A name is near if it is a few typing mistakes from `typed`, or holds it. */
size_t nearest_distance(const char *typed, const char *name);
/* Appends `name` if it is near. */
MUST_USE struct dwfind_error *nearest_offer(near_name_list *near, const char *typed,
					    const char *name);
/* Adds a line with the best few to `error`, which it consumes. */
MUST_USE struct dwfind_error *nearest_suggest(near_name_list *near, struct dwfind_error *error);

#endif
