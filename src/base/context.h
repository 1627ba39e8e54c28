/* The caller's settings, and the way to speak to the caller. */
#ifndef BASE_CONTEXT_H
#define BASE_CONTEXT_H

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"

#include <dwfind/context.h>
#include <pthread.h>

struct source_map {
	const char *recorded;
	const char *actual;
};

struct dwfind_context {
	unsigned jobs; /* From 1 to MAX_WORKERS. */
	bool cache;
	bool demangle;
	const char *sysroot; /* NULL for this machine's own root. */
	VECTOR(const char *) debug_dirs;
	VECTOR(const char *) source_dirs;
	VECTOR(struct source_map) source_maps;

	pthread_mutex_t lock;		    /* Guards the rest. */
	dwfind_message_handler *on_message; /* At most one of the two is set. */
	dwfind_full_message_handler *on_full_message;
	void *message_data;
	dwfind_progress_handler *on_progress;
	void *progress_data;
	struct map messages_given;
	char *kallsyms;		/* The running kernel's, which is slow to read; or NULL. */
	char *kallsyms_modules; /* Its /proc/modules at that time. */
	struct arena arena;
};

/* Any thread may call these. Messages from a parallel loop come at its end, in its order. */
PRINTF_LIKE(4, 5)
void context_suggest(struct dwfind_context *context, enum dwfind_message_level level,
		     const struct dwfind_remedy *remedies, const char *format, ...);
void context_progress(struct dwfind_context *context, const char *task, uint64_t done,
		      uint64_t total);

#define context_message(context, level, ...) context_suggest((context), (level), NULL, __VA_ARGS__)
#define context_warn(context, ...) context_message((context), DWFIND_MESSAGE_WARNING, __VA_ARGS__)
#define context_note(context, ...) context_message((context), DWFIND_MESSAGE_NOTE, __VA_ARGS__)
#define context_detail(context, ...) context_message((context), DWFIND_MESSAGE_DETAIL, __VA_ARGS__)

/* Warns "PREFIX: error", with the error's remedies. */
void context_warn_of(struct dwfind_context *context, const char *prefix,
		     const struct dwfind_error *error);
/* Turns an error into a warning and consumes it. Only lack of memory is handed back. */
MUST_USE struct dwfind_error *context_tolerate(struct dwfind_context *context,
					       struct dwfind_error *error);

#endif
