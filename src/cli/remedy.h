/* The library's remedies, as this command's options. */
#ifndef CLI_REMEDY_H
#define CLI_REMEDY_H

#include <dwfind/error.h>

/* `text`, then `separator` and a sentence for each remedy. A string to free; NULL for no text. */
char *with_remedies(const char *text, const char *separator, const struct dwfind_remedy *remedies);
/* The error's message, and a line for each remedy. A string to free. */
char *describe_error(const struct dwfind_error *error);

#endif
