#include "backends/trace/instance.h"

#include "base/clock.h"
#include "base/text.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <tracefs.h>
#include <unistd.h>

enum {
	TAG_LENGTH = 8,
	MOST_KIB_PER_CPU = 8 << 10,
	LEAST_KIB_PER_CPU = 1 << 10,
	KIB_IN_ALL = 64 << 10,
	MAX_TRIES = 8,
};

/* The PID is only for people: it may be of another namespace, or be used again. */
void instance_init(struct trace_instance *instance)
{
	uint32_t tag;
	if (getrandom(&tag, sizeof(tag), GRND_NONBLOCK) != sizeof(tag))
		tag = (uint32_t)monotonic_time();
	*instance = (struct trace_instance){.keeper = -1, .on_switch = -1};
	int length = snprintf(instance->name, sizeof(instance->name), "dwfind_%u_%0*x",
			      (unsigned)getpid(), TAG_LENGTH, tag);
	instance->tag = instance->name + length - TAG_LENGTH;
}

static bool is_name_of_trace(const char *name)
{
	if (!starts_with(name, "dwfind_"))
		return false;
	const char *pid = name + strlen("dwfind_"), *end = pid + strspn(pid, DECIMAL_DIGITS);
	return end > pid && *end == '_' && strlen(end + 1) == TAG_LENGTH &&
	       strspn(end + 1, "0123456789abcdef") == TAG_LENGTH;
}

static void folder_of(struct tracefs_instance *top, const char *name, char path[PATH_MAX])
{
	(void)snprintf(path, PATH_MAX, "%s/instances/%s", tracing_folder(top), name);
}

static bool remove_folder(struct tracefs_instance *top, const char *name)
{
	char path[PATH_MAX];
	folder_of(top, name, path);
	return rmdir(path) == 0 || errno == ENOENT || errno == ENODEV;
}

/* Those of `group`, or with NULL those of every trace whose instance is gone or can be removed. */
static struct dwfind_error *delete_events(struct tracefs_instance *top, const char *group)
{
	CLEANUP(event_list_release) struct event_list *list = NULL;
	TRY(event_list_new(&list));
	TRY(tracing_read(top, list));
	struct dwfind_error *first = NULL;
	VECTOR_FOREACH(item, &list->events) {
		const struct dwfind_event *event = *item;
		if (group ? strcmp(event->group, group) != 0
			  : !is_name_of_trace(event->group) || !remove_folder(top, event->group))
			continue;
		AUTO_ERROR struct dwfind_error *error = tracing_delete(top, event);
		first = first ?: TAKE(error);
	}
	return first;
}

static struct dwfind_error *remove_leftovers(struct tracefs_instance *top)
{
	char path[PATH_MAX];
	folder_of(top, "", path);
	DIR *folder = opendir(path);
	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (is_name_of_trace(entry->d_name))
			remove_folder(top, entry->d_name);
	if (folder)
		closedir(folder);
	return error_prefix(delete_events(top, NULL), "cannot remove what a killed trace has left");
}

/* Until a file is open in it, another trace may take the new instance for a leftover. */
static struct dwfind_error *make_and_hold(struct trace_instance *instance)
{
	char path[PATH_MAX];
	folder_of(instance->top, instance->name, path);
	for (int tries = 0; instance->keeper < 0 && tries < MAX_TRIES; tries++) {
		if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
			break;
		if (!instance->own)
			instance->own = tracefs_instance_alloc(tracing_folder(instance->top),
							       instance->name);
		if (instance->own)
			instance->keeper = tracefs_instance_file_open(instance->own, "free_buffer",
								      O_WRONLY | O_CLOEXEC);
	}
	if (instance->keeper >= 0)
		instance->on_switch = tracefs_instance_file_open(instance->own, "tracing_on",
								 O_WRONLY | O_CLOEXEC);
	return instance->on_switch >= 0
		       ? NULL
		       : tracing_cannot_use(tracing_folder(instance->top), "instances", errno);
}

struct dwfind_error *instance_set(const struct trace_instance *instance, const char *file,
				  const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);
	TRY_ALLOC(text);
	if (tracefs_instance_file_append(instance->own, file, text) >= 0)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED, "the kernel refused '%.40s' for %s of a trace: %m",
			 text, file);
}

/* An instance starts with the options of the top one, which are anybody's. */
static struct dwfind_error *configure(const struct trace_instance *instance)
{
	static const char *const options[] = {
		"overwrite",	   /* Only then does the kernel mark where events were lost. */
		"disable_on_free", /* If the program is killed, the recording ends with it. */
		"event-fork",	   "markers", "noblock", "norecord-cmd", "nostacktrace",
	};
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		AUTO_ERROR struct dwfind_error *error =
			instance_set(instance, "trace_options", "%s", options[i]);
		if (!starts_with(options[i], "no"))
			TRY(TAKE(error));
	}
	TRY(instance_set(instance, "trace_clock", "mono"));
	TRY(instance_set(instance, "buffer_percent", "0"));
	long share = KIB_IN_ALL / MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
	return instance_set(instance, "buffer_size_kb", "%ld",
			    MAX(MIN(share, MOST_KIB_PER_CPU), LEAST_KIB_PER_CPU));
}

struct dwfind_error *instance_create(struct trace_instance *instance,
				     struct dwfind_context *context)
{
	TRY(tracing_open(&instance->top));
	TRY(make_and_hold(instance));
	TRY(context_tolerate(context, remove_leftovers(instance->top)));
	return configure(instance);
}

void instance_turn_off(const struct trace_instance *instance)
{
	if (instance->on_switch >= 0)
		(void)!write(instance->on_switch, "0", 1);
}

/* A line is "EVENT HITS MISSES". It has no group, so the events' names end in the tag. */
uint64_t instance_count_missed(const struct trace_instance *instance)
{
	AUTO_FREE char *text = tracefs_instance_file_read(instance->top, "kprobe_profile", NULL);
	uint64_t total = 0;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (strstr(line, instance->tag) && strrchr(line, ' '))
			total += strtoull(strrchr(line, ' '), NULL, 10);
	return total;
}

struct dwfind_error *instance_remove(struct trace_instance *instance)
{
	int files[] = {instance->on_switch, instance->keeper};
	instance->on_switch = instance->keeper = -1;
	for (size_t i = 0; i < COUNT_OF(files); i++)
		if (files[i] >= 0)
			close(files[i]);
	AUTO_TRACING struct tracefs_instance *top = TAKE(instance->top);
	AUTO_TRACING struct tracefs_instance *own = TAKE(instance->own);
	if (!own)
		return NULL;
	if (remove_folder(top, instance->name))
		return delete_events(top, instance->name);

	/* Somebody is reading one of its files. */
	struct dwfind_error *error = error_new(
		DWFIND_ERROR_REFUSED,
		"cannot remove the trace instance %s: %m\nThe next trace will", instance->name);
	tracefs_instance_file_clear(own, "set_event");
	dwfind_error_free(delete_events(top, instance->name));
	return error;
}
