/* Telling the user where a query breaks its grammar. */
#ifndef BASE_SYNTAX_H
#define BASE_SYNTAX_H

#include "base/error.h"

/* A USAGE error: the complaint, then `text` with a caret under `place`, which points into it. */
MUST_USE NEVER_NULL PRINTF_LIKE(3, 4) struct dwfind_error *syntax_error(const char *text,
									const char *place,
									const char *format, ...);

#endif
