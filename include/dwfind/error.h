/* How calls fail. */
#ifndef DWFIND_ERROR_H
#define DWFIND_ERROR_H

#include <dwfind/remedy.h>

#ifdef __cplusplus
#define DWFIND_API extern "C" __attribute__((visibility("default")))
#else
#define DWFIND_API __attribute__((visibility("default")))
#endif

/*
 * A call that can fail returns NULL on success, or an error that the caller owns and frees.
 * On failure, it gives no result to free. Besides the failures that it names, any call may fail
 * with NO_MEMORY, and one that reads an input with UNREADABLE. An error never changes, so threads
 * may share it.
 */
struct dwfind_error;

enum dwfind_error_code {
	DWFIND_ERROR_NOT_FOUND = 1, /* No such function, line, variable or address. */
	DWFIND_ERROR_REFUSED,	    /* It exists, but any answer would be wrong or unusable. */
	DWFIND_ERROR_MISSING_FILE,  /* A debug, dwz or dwo file is absent or from another build. */
	DWFIND_ERROR_USAGE,	    /* Bad grammar, or a bad argument. */
	DWFIND_ERROR_UNREADABLE,    /* An input is absent, damaged, or past a limit. */
	DWFIND_ERROR_NO_MEMORY,
};

DWFIND_API enum dwfind_error_code dwfind_error_code(const struct dwfind_error *error);

/*
 * The cause, and any next step but the remedies, on one or more lines, with no final newline. The
 * error owns it. It may quote bytes of the input, so escape it before it goes to a terminal.
 */
DWFIND_API const char *dwfind_error_message(const struct dwfind_error *error);

DWFIND_API const struct dwfind_remedy *dwfind_error_remedies(const struct dwfind_error *error);

/* Accepts NULL, as every dwfind_*_free() and dwfind_*_close() does. */
DWFIND_API void dwfind_error_free(struct dwfind_error *error);

/*
 * How often memory has run out in this thread's calls. A call may then still succeed, with a detail
 * missing, such as a file's name. So where the count has grown, trust neither the result nor the
 * target, which remembers what it has read.
 */
DWFIND_API unsigned long dwfind_memory_shortages(void);

#endif
