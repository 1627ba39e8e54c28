#include "base/context.h"

#include "base/parallel.h"

#include <sched.h>

const char *dwfind_version(void)
{
	return DWFIND_VERSION;
}

struct dwfind_error *dwfind_context_new(struct dwfind_context **context)
{
	TRY_ALLOC(*context = malloc(sizeof(**context)));
	**context = (struct dwfind_context){
		.cache = true,
		.demangle = true,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	dwfind_context_set_jobs(*context, 0);
	return NULL;
}

void dwfind_context_free(struct dwfind_context *context)
{
	if (!context)
		return;
	vector_release(&context->debug_dirs);
	vector_release(&context->source_dirs);
	vector_release(&context->source_maps);
	map_release(&context->messages_given);
	free(context->kallsyms);
	free(context->kallsyms_modules);
	arena_release(&context->arena);
	free(context);
}

void dwfind_context_on_message(struct dwfind_context *context, dwfind_message_handler *handler,
			       void *data)
{
	context->on_message = handler;
	context->on_full_message = NULL;
	context->message_data = data;
}

void dwfind_context_on_full_message(struct dwfind_context *context,
				    dwfind_full_message_handler *handler, void *data)
{
	context->on_message = NULL;
	context->on_full_message = handler;
	context->message_data = data;
}

void dwfind_context_on_progress(struct dwfind_context *context, dwfind_progress_handler *handler,
				void *data)
{
	context->on_progress = handler;
	context->progress_data = data;
}

void dwfind_context_set_jobs(struct dwfind_context *context, unsigned jobs)
{
	cpu_set_t usable;
	if (jobs == 0 && sched_getaffinity(0, sizeof(usable), &usable) == 0)
		jobs = (unsigned)CPU_COUNT(&usable);
	/* sched_getaffinity() fails where there are more cores than a cpu_set_t holds. */
	context->jobs = jobs == 0 || jobs > MAX_WORKERS ? MAX_WORKERS : jobs;
}

void dwfind_context_set_cache(struct dwfind_context *context, bool enabled)
{
	context->cache = enabled;
}

void dwfind_context_set_demangle(struct dwfind_context *context, bool enabled)
{
	context->demangle = enabled;
}

struct dwfind_error *dwfind_context_set_sysroot(struct dwfind_context *context, const char *folder)
{
	TRY_ALLOC(context->sysroot = arena_strdup(&context->arena, folder));
	return NULL;
}

struct dwfind_error *dwfind_context_add_debug_dir(struct dwfind_context *context,
						  const char *folder)
{
	TRY_ALLOC(folder = arena_strdup(&context->arena, folder));
	return VECTOR_PUSH(&context->debug_dirs, folder);
}

struct dwfind_error *dwfind_context_add_source_dir(struct dwfind_context *context,
						   const char *folder)
{
	TRY_ALLOC(folder = arena_strdup(&context->arena, folder));
	return VECTOR_PUSH(&context->source_dirs, folder);
}

struct dwfind_error *dwfind_context_add_source_map(struct dwfind_context *context,
						   const char *recorded, const char *actual)
{
	struct source_map map;
	TRY_ALLOC(map.recorded = arena_strdup(&context->arena, recorded));
	TRY_ALLOC(map.actual = arena_strdup(&context->arena, actual));
	return VECTOR_PUSH(&context->source_maps, map);
}

struct message {
	struct deferral deferral;
	struct dwfind_context *context;
	enum dwfind_message_level level;
	char *text;
	const struct dwfind_remedy *remedies;
};

static void deliver_once(struct dwfind_context *context, enum dwfind_message_level level,
			 const char *text, const struct dwfind_remedy *remedies)
{
	HOLD_LOCK(&context->lock);
	if (map_get_string(&context->messages_given, text))
		return;
	/* Without memory to remember it, the worst outcome is a repeat. */
	char *kept = arena_strdup(&context->arena, text);
	if (kept)
		dwfind_error_free(map_put_string(&context->messages_given, kept, kept));
	if (context->on_message)
		context->on_message(context->message_data, level, text);
	else
		context->on_full_message(context->message_data,
					 &(struct dwfind_message){level, text, remedies});
}

static void finish_message(struct deferral *deferral, bool is_wanted)
{
	struct message *message = (struct message *)deferral;
	if (is_wanted)
		deliver_once(message->context, message->level, message->text, message->remedies);
	free(message->text);
	remedies_free(message->remedies);
	free(message);
}

void context_suggest(struct dwfind_context *context, enum dwfind_message_level level,
		     const struct dwfind_remedy *remedies, const char *format, ...)
{
	if (!context->on_message && !context->on_full_message)
		return;
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);
	const struct dwfind_remedy *kept = NULL;
	struct message *message =
		text && remedies_append(&kept, remedies) ? malloc(sizeof(*message)) : NULL;
	if (!message) {
		remedies_free(kept);
		count_memory_shortages(1);
		deliver_once(context, level, "a message was lost for lack of memory", NULL);
		return;
	}
	*message = (struct message){{.finish = finish_message}, context, level, TAKE(text), kept};
	parallel_defer(&message->deferral);
}

void context_warn_of(struct dwfind_context *context, const char *prefix,
		     const struct dwfind_error *error)
{
	context_suggest(context, DWFIND_MESSAGE_WARNING, dwfind_error_remedies(error), "%s: %s",
			prefix, dwfind_error_message(error));
}

void context_progress(struct dwfind_context *context, const char *task, uint64_t done,
		      uint64_t total)
{
	if (!context->on_progress)
		return;
	HOLD_LOCK(&context->lock);
	context->on_progress(context->progress_data, task, done, total);
}

struct dwfind_error *context_tolerate(struct dwfind_context *context, struct dwfind_error *error)
{
	if (!error || error_is_no_memory(error))
		return error;
	context_suggest(context, DWFIND_MESSAGE_WARNING, dwfind_error_remedies(error), "%s",
			dwfind_error_message(error));
	dwfind_error_free(error);
	return NULL;
}
