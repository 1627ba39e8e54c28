/* Values that were read from a program, in text and in JSON. */
#ifndef CLI_SHOWN_H
#define CLI_SHOWN_H

#include <dwfind/shown.h>
#include <json_object.h>

/* Part of a line, without the value's own name. NULL is missing. */
void print_shown(const struct dwfind_shown *value);

/* The caller owns the result, which is NULL for a missing value. */
json_object *shown_to_json(const struct dwfind_shown *value);
/* An object of `first` and those that follow it. */
json_object *shown_members_to_json(const struct dwfind_shown *first);

#endif
