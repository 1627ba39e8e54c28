/* The lines that a call ran, in text and in JSON. */
#ifndef CLI_PATH_H
#define CLI_PATH_H

#include <dwfind/path.h>
#include <json_object.h>

/* All of them, or only the last decisions. */
void print_path(const struct dwfind_path *path, bool shows_all);
void record_path(json_object *record, const struct dwfind_path *path);

#endif
