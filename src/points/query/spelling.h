/* Where a function's name or a file's path ends inside a query, and which of the two it is. */
#ifndef POINTS_QUERY_SPELLING_H
#define POINTS_QUERY_SPELLING_H

#include <stdbool.h>

/*
 * The end of a name as C, C++, Rust or Go spell it. A bracket that nothing closes is taken as a
 * plain character, and given in `*unclosed`, which is otherwise NULL.
 */
const char *function_name_end(const char *start, const char **unclosed);
/* The end of a path, which may hold spaces. */
const char *file_name_end(const char *start);
/* "prog.c" and "bits/vector" are files; "main.handle" and "net/http.Get" are not. */
bool looks_like_file(const char *start, const char *end);

#endif
