/* Settings, and the way that warnings and progress reach the caller. */
#ifndef DWFIND_CONTEXT_H
#define DWFIND_CONTEXT_H

#include <dwfind/error.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Set a context up on one thread, before any target is opened with it. After that, targets on
 * different threads may share it. It must outlive them. Setters copy their strings, and fail
 * only for lack of memory.
 */
struct dwfind_context;

enum dwfind_message_level {
	DWFIND_MESSAGE_WARNING, /* The answer may be incomplete, or not what was meant. */
	DWFIND_MESSAGE_NOTE,
	DWFIND_MESSAGE_DETAIL, /* Which files were used, and the like. */
};

struct dwfind_message {
	enum dwfind_message_level level;
	const char *text;
	const struct dwfind_remedy *remedies;
};

/* Handlers may run on any thread, but never two at once. Their strings last for the call. */
typedef void dwfind_message_handler(void *data, enum dwfind_message_level level, const char *text);
typedef void dwfind_full_message_handler(void *data, const struct dwfind_message *message);
/* `total` is 0 where it is unknown. A task ends with a call whose `task` is NULL. */
typedef void dwfind_progress_handler(void *data, const char *task, uint64_t done, uint64_t total);

/* The library's version, such as "0.2.0". The string is static. */
DWFIND_API const char *dwfind_version(void);

DWFIND_API struct dwfind_error *dwfind_context_new(struct dwfind_context **context);
DWFIND_API void dwfind_context_free(struct dwfind_context *context);

/* Each distinct message is given once. Without a handler, messages are dropped. */
DWFIND_API void dwfind_context_on_message(struct dwfind_context *context,
					  dwfind_message_handler *handler, void *data);
/* The same, with remedies. Of the two handlers, the one that was set last is used. */
DWFIND_API void dwfind_context_on_full_message(struct dwfind_context *context,
					       dwfind_full_message_handler *handler, void *data);
DWFIND_API void dwfind_context_on_progress(struct dwfind_context *context,
					   dwfind_progress_handler *handler, void *data);

/* The most threads that one call uses. 0, the default, is one for each usable core. */
DWFIND_API void dwfind_context_set_jobs(struct dwfind_context *context, unsigned jobs);
/* Whether inflated debug sections are kept under XDG_CACHE_HOME. On by default. */
DWFIND_API void dwfind_context_set_cache(struct dwfind_context *context, bool enabled);
/* Whether results name functions as the source does, or by linkage name. On by default. */
DWFIND_API void dwfind_context_set_demangle(struct dwfind_context *context, bool enabled);

/* The root folder of the machine that the targets come from. */
DWFIND_API struct dwfind_error *dwfind_context_set_sysroot(struct dwfind_context *context,
							   const char *folder);
DWFIND_API struct dwfind_error *dwfind_context_add_debug_dir(struct dwfind_context *context,
							     const char *folder);
DWFIND_API struct dwfind_error *dwfind_context_add_source_dir(struct dwfind_context *context,
							      const char *folder);
/* Sources recorded under the prefix `recorded` are looked for under `actual`. If that is "", the
 * prefix is also dropped from the paths in results. */
DWFIND_API struct dwfind_error *dwfind_context_add_source_map(struct dwfind_context *context,
							      const char *recorded,
							      const char *actual);

#endif
