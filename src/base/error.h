/* Making errors, and passing them up. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <dwfind/error.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define NEVER_NULL __attribute__((returns_nonnull))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Calls `function` with the variable's address when it leaves its scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(free_pointee)
#define AUTO_ERROR CLEANUP(error_release)

/* Takes a pointer out of a variable that has a cleanup. */
#define TAKE(variable)                                                                             \
	({                                                                                         \
		__typeof__(variable) taken_ = (variable);                                          \
		(variable) = NULL;                                                                 \
		taken_;                                                                            \
	})

/* Returns the error of a call that fails. */
#define TRY(...)                                                                                   \
	do {                                                                                       \
		struct dwfind_error *tried_ = (__VA_ARGS__);                                       \
		if (tried_)                                                                        \
			return tried_;                                                             \
	} while (0)

/* Returns the no-memory error where an allocation gives NULL. */
#define TRY_ALLOC(...)                                                                             \
	do {                                                                                       \
		if (!(__VA_ARGS__))                                                                \
			return error_no_memory();                                                  \
	} while (0)

/*
 * Calls elfutils, which may report lack of memory as damage. Gives the call's result, but returns
 * the no-memory error where the result is NULL or false for that reason.
 */
#define TRY_ELFUTILS(...)                                                                          \
	({                                                                                         \
		errno = 0;                                                                         \
		__auto_type result_ = (__VA_ARGS__);                                               \
		TRY_ALLOC(result_ || errno != ENOMEM);                                             \
		result_;                                                                           \
	})

/* In a variadic function: its last named argument, formatted. A string to free, or NULL. */
#define FORMAT_ARGUMENTS(format)                                                                   \
	({                                                                                         \
		va_list arguments_;                                                                \
		va_start(arguments_, format);                                                      \
		char *formatted_ = format_or_null(format, arguments_);                             \
		va_end(arguments_);                                                                \
		formatted_;                                                                        \
	})

PRINTF_LIKE(1, 0) char *format_or_null(const char *format, va_list arguments);

/* Each call counts as a shortage, so one that a caller passes over is still known. */
MUST_USE NEVER_NULL struct dwfind_error *error_no_memory(void);
/* For memory that ran out where no error is made, or on another thread. */
void count_memory_shortages(unsigned long count);

static inline bool error_is_no_memory(const struct dwfind_error *error)
{
	return error && dwfind_error_code(error) == DWFIND_ERROR_NO_MEMORY;
}

/* `format` may use %m. */
MUST_USE NEVER_NULL PRINTF_LIKE(2, 3) struct dwfind_error *error_new(enum dwfind_error_code code,
								     const char *format, ...);
/* Both consume `cause`, keep its code and remedies, and let NULL through: "PREFIX: cause",
 * "cause\nLINE". */
MUST_USE PRINTF_LIKE(2, 3) struct dwfind_error *error_prefix(struct dwfind_error *cause,
							     const char *format, ...);
MUST_USE PRINTF_LIKE(2, 3) struct dwfind_error *error_add_line(struct dwfind_error *cause,
							       const char *format, ...);
MUST_USE NEVER_NULL struct dwfind_error *error_copy(const struct dwfind_error *error);

/*
 * The library's words name no flag of the command: they come with a remedy, which cli/ words.
 * REMEDY(EXPLAIN, point) lasts to the end of its block, so whatever takes a remedy copies it.
 */
#define REMEDY(kind, subject) (&(const struct dwfind_remedy){NULL, DWFIND_REMEDY_##kind, (subject)})
/* Gives `cause` back, with `remedies` after its own. Either may be NULL. */
MUST_USE struct dwfind_error *error_suggest(struct dwfind_error *cause,
					    const struct dwfind_remedy *remedies);
/* Copies those of a kind that `*list` lacks to its end. False without memory. */
MUST_USE bool remedies_append(const struct dwfind_remedy **list, const struct dwfind_remedy *more);
void remedies_free(const struct dwfind_remedy *list);

/* Clang 14's analyser ignores returns_nonnull, and would take failed calls for good ones. */
#if defined(__clang_analyzer__) && !defined(DEFINING_ERRORS)
static inline struct dwfind_error *assume_error(struct dwfind_error *error)
{
	if (!error)
		__builtin_unreachable();
	return error;
}

static inline struct dwfind_error *suggest_keeping_error(struct dwfind_error *cause,
							 const struct dwfind_remedy *remedies)
{
	return cause ? assume_error(error_suggest(cause, remedies)) : NULL;
}

#define error_no_memory() assume_error(error_no_memory())
#define error_new(...) assume_error(error_new(__VA_ARGS__))
#define error_copy(error) assume_error(error_copy(error))
#define KEEPING_ERROR(function, cause, ...)                                                        \
	({                                                                                         \
		struct dwfind_error *cause_ = (cause);                                             \
		cause_ ? assume_error(function(cause_, __VA_ARGS__)) : NULL;                       \
	})
#define error_prefix(...) KEEPING_ERROR(error_prefix, __VA_ARGS__)
#define error_add_line(...) KEEPING_ERROR(error_add_line, __VA_ARGS__)
#define error_suggest(...) suggest_keeping_error(__VA_ARGS__)
#endif

/* A query works round any failure but lack of memory. This takes that one out, to be returned. */
MUST_USE static inline struct dwfind_error *take_if_fatal(struct dwfind_error **error)
{
	return error_is_no_memory(*error) ? TAKE(*error) : NULL;
}

void error_release(struct dwfind_error **error);
void free_pointee(void *pointer_to_pointer);

#endif
