/* The command's own memory. Where it runs out, the program ends with a message. */
#ifndef CLI_ALLOCATION_H
#define CLI_ALLOCATION_H

#include <stdarg.h>
#include <stdlib.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* For a variable whose string is freed when it leaves its scope. */
#define AUTO_FREE __attribute__((cleanup(free_text)))

static inline void free_text(char **text)
{
	free(*text);
}

/* Gives `pointer` back, unless it is NULL. */
__attribute__((returns_nonnull)) void *allocated(void *pointer);
/* Strings to free. */
PRINTF_LIKE(1, 2) char *new_text(const char *format, ...);
PRINTF_LIKE(1, 0) char *new_text_from(const char *format, va_list arguments);

/* After a shortage, any answer or error from the library may be wrong. */
void stop_if_memory_ran_out(void);

#endif
