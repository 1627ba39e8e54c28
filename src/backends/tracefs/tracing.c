#include "backends/tracefs/tracing.h"

#include "base/text.h"
#include "code/kernel_tables.h"
#include "target/files.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <tracefs.h>
#include <unistd.h>

static const char *probe_file(enum dwfind_event_kind kind)
{
	return kind == DWFIND_EVENT_KPROBE   ? "kprobe_events"
	       : kind == DWFIND_EVENT_UPROBE ? "uprobe_events"
					     : "dynamic_events";
}

struct dwfind_error *tracing_cannot_use(const char *folder, const char *file, int number)
{
	const char *remedy = "";
	if (number == EACCES)
		remedy = "\nrun as root, or as a user who may read and write the files of tracefs";
	else if (number == EPERM)
		remedy = "\nrun as root, on a kernel that is not in lockdown";
	else if (number == EROFS)
		remedy = "\nmount tracefs for writing; in a container, that takes privileges";
	else if (number == ENOENT)
		remedy = "\nthe kernel needs CONFIG_KPROBE_EVENTS or CONFIG_UPROBE_EVENTS";
	errno = number;
	return error_new(DWFIND_ERROR_REFUSED, "cannot use %s/%s: %m%s", folder, file, remedy);
}

static struct dwfind_error *open_folder(const char *folder, struct tracefs_instance **tracing)
{
	if (eaccess(folder, X_OK) != 0)
		return tracing_cannot_use(folder, "", errno);
	TRY_ALLOC(*tracing = tracefs_instance_alloc(folder, NULL));
	return NULL;
}

/* Left to find the folder itself, libtracefs would mount tracefs, and remember it for good. */
struct dwfind_error *tracing_open(struct tracefs_instance **tracing)
{
	AUTO_ARENA struct arena arena = {0};
	const char *folder;
	TRY(find_mount(&arena, "tracefs", &folder));
	if (folder)
		return open_folder(folder, tracing);
	return error_new(DWFIND_ERROR_REFUSED,
			 "tracefs is not mounted\n"
			 "as root, run: mount -t tracefs tracefs /sys/kernel/tracing");
}

void tracing_release(struct tracefs_instance **tracing)
{
	tracefs_instance_free(TAKE(*tracing));
}

const char *tracing_folder(struct tracefs_instance *tracing)
{
	return tracefs_instance_get_trace_dir(tracing);
}

struct kernel_profile tracing_profile(struct tracefs_instance *tracing)
{
	AUTO_FREE char *readme = tracefs_instance_file_read(tracing, "README", NULL);
	return readme ? kernel_profile_from_readme(readme) : (struct kernel_profile){0};
}

/* dynamic_events has the other files' lines too, and synthetic events and event probes. */
static struct dwfind_error *read_probes(struct tracefs_instance *tracing,
					enum dwfind_event_kind kind, struct event_list *list)
{
	/* An empty file also gives NULL. A kernel may lack any kind of probe. */
	errno = 0;
	AUTO_FREE char *text = tracefs_instance_file_read(tracing, probe_file(kind), NULL);
	if (!text && errno != 0 && errno != ENOENT)
		return tracing_cannot_use(tracing_folder(tracing), probe_file(kind), errno);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (*line && (kind < DWFIND_EVENT_FPROBE || *line == 'f' || *line == 't'))
			TRY(event_list_add(list, line, kind == DWFIND_EVENT_UPROBE));
	return NULL;
}

struct dwfind_error *tracing_read(struct tracefs_instance *tracing, struct event_list *list)
{
	TRY(read_probes(tracing, DWFIND_EVENT_KPROBE, list));
	TRY(read_probes(tracing, DWFIND_EVENT_UPROBE, list));
	return read_probes(tracing, DWFIND_EVENT_FPROBE, list);
}

bool tracing_has_event(struct tracefs_instance *tracing, const char *group, const char *name)
{
	return tracefs_event_file_exists(tracing, group, name, "format");
}

bool tracing_is_enabled(struct tracefs_instance *tracing, const struct dwfind_event *event)
{
	AUTO_FREE char *state =
		tracefs_event_file_read(tracing, event->group, event->name, "enable", NULL);
	/* "0*" is enabled softly, by a trigger. */
	return state && strcmp(state, "0\n") != 0;
}

static bool is_about_access(int number)
{
	return number == EACCES || number == EPERM || number == EROFS;
}

/* An entry of error_log is "[TIME] PLACE: error: REASON", the command, and a caret under it. */
static struct dwfind_error *refused_line(struct tracefs_instance *tracing, const char *line,
					 const char *earlier_entry, int number)
{
	static const char lead[] = "error: ";
	AUTO_FREE char *entry = tracefs_error_last(tracing);
	const char *reason = entry ? strstr(entry, lead) : NULL;
	if (reason && strstr(reason, line) && compare_strings(entry, earlier_entry) != 0)
		return error_new(DWFIND_ERROR_REFUSED, "the kernel refused a probe: %s",
				 reason + strlen(lead));
	errno = number;
	return error_new(DWFIND_ERROR_REFUSED, "the kernel refused a probe: %m\n  Command: %s",
			 line);
}

static struct dwfind_error *write_line(struct tracefs_instance *tracing,
				       const struct dwfind_event *event, int *number)
{
	const char *file = probe_file(event->kind);
	AUTO_FREE char *earlier_entry = tracefs_error_last(tracing);
	if (tracefs_instance_file_append(tracing, file, event->line) >= 0)
		return NULL;
	*number = errno;
	if (is_about_access(*number) || !tracefs_file_exists(tracing, file))
		return tracing_cannot_use(tracing_folder(tracing), file, *number);
	return refused_line(tracing, event->line, earlier_entry, *number);
}

struct dwfind_error *tracing_add(struct tracefs_instance *tracing, const char *fallback,
				 struct arena *arena, const struct dwfind_event **event)
{
	const struct dwfind_event *first = *event;
	int number = 0;
	AUTO_ERROR struct dwfind_error *error = write_line(tracing, first, &number);
	/* Kernels differ in which of the two they give for a name that is not unique. */
	if ((number != EADDRNOTAVAIL && number != EINVAL) || !fallback)
		return TAKE(error);
	const char *line =
		arena_printf(arena, "%.*s %s%s%s", (int)strcspn(first->line, " "), first->line,
			     fallback, *first->arguments ? " " : "", first->arguments);
	TRY_ALLOC(line);
	TRY(event_parse(line, false, arena, event));
	AUTO_ERROR struct dwfind_error *second = write_line(tracing, *event, &number);
	return second ? TAKE(error) : NULL;
}

struct dwfind_error *fallback_place(struct image *image, const char *place, uint64_t address,
				    struct arena *arena, const char **fallback)
{
	const struct kernel_tables *tables = NULL;
	*fallback = NULL;
	if (image_kind(image) == IMAGE_KERNEL && !strchr(place, ':'))
		TRY(image_kernel_tables(image, &tables));
	if (tables && tables->origin)
		TRY_ALLOC(*fallback = arena_printf(arena, "%s+%" PRIu64, tables->origin->name,
						   address - tables->origin->address));
	return NULL;
}

struct dwfind_error *tracing_delete(struct tracefs_instance *tracing,
				    const struct dwfind_event *event)
{
	char command[2 * NAME_MAX];
	(void)snprintf(command, sizeof(command), "-:%s/%s", event->group, event->name);
	const char *file = probe_file(event->kind);
	if (tracefs_instance_file_append(tracing, file, command) >= 0 || errno == ENOENT)
		return NULL;
	if (errno == EBUSY)
		return error_new(DWFIND_ERROR_REFUSED,
				 "%s:%s is in use, by perf, a BPF program, a trigger or a trace "
				 "instance; stop that first",
				 event->group, event->name);
	return tracing_cannot_use(tracing_folder(tracing), file, errno);
}
