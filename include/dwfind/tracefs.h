/* The probe events of the running kernel. Only these calls change anything. */
#ifndef DWFIND_TRACEFS_H
#define DWFIND_TRACEFS_H

#include <dwfind/sites.h>

enum dwfind_event_kind {
	DWFIND_EVENT_KPROBE,
	DWFIND_EVENT_UPROBE,
	/* These are only listed and deleted. */
	DWFIND_EVENT_FPROBE,
	DWFIND_EVENT_TRACEPOINT_PROBE,
};

/* One line of kprobe_events, uprobe_events or dynamic_events. An event has one for each site. */
struct dwfind_event {
	const char *line;
	const char *group;
	const char *name;
	const char *place;
	const char *arguments; /* The end of `line`, after the place; may be empty. */
	bool is_uprobe;
	bool is_return;
	enum dwfind_event_kind kind;
	const char *source_file; /* NULL where unknown, or not asked for. */
	unsigned source_line;
};

/* The caller frees it. It needs no target, and never changes, so threads may share it. */
struct dwfind_events {
	const struct dwfind_event *const *items;
	size_t count;
};

/* Start from DWFIND_TRACEFS_OPTIONS; `size` lets the struct grow. */
struct dwfind_tracefs_options {
	size_t size;
	bool dry_run; /* Change nothing, and give what would change. */
	bool force;   /* Where an event's name is taken, add _1, _2 and so on. */
};

/* clang-format off */
#define DWFIND_TRACEFS_OPTIONS {sizeof(struct dwfind_tracefs_options), false, false}
/* clang-format on */

/*
 * No call mounts tracefs. Each fails with REFUSED where it is not mounted, or where permission is
 * lacking. Options may be NULL. Filters are in perf's FILTER grammar: a glob with a colon or a
 * slash is matched with "GROUP:EVENT", and any other with the event. A bad one fails with USAGE.
 * libtracefs keeps global state, so only one thread at a time may make these calls.
 */

/* Lists the events that pass `filter`, which may be none. A NULL filter passes all. */
DWFIND_API struct dwfind_error *dwfind_list_events(const char *filter,
						   struct dwfind_events **events);
/* The same, with the line of each instruction. `vmlinux` is NULL or the running kernel's file. */
DWFIND_API struct dwfind_error *dwfind_list_events_with_lines(struct dwfind_context *context,
							      const char *vmlinux,
							      const char *filter,
							      struct dwfind_events **events);

/*
 * Defines each of `probes` as dwfind_define_probe() does, and adds them all or none. Also fails
 * with REFUSED where a name is taken, where a kernel or module is not the running build, and where
 * the kernel refuses a line. The calling thread holds back the signals that end a program until
 * tracefs is as it was. A dry run needs neither tracefs nor permission.
 */
DWFIND_API struct dwfind_error *dwfind_add_events(struct dwfind_target *target,
						  const char *const *probes, size_t count,
						  const struct dwfind_site_options *site_options,
						  const struct dwfind_tracefs_options *options,
						  struct dwfind_events **added);

/*
 * Deletes the events that pass any of `filters`. It deletes nothing, and fails, where a filter
 * passes no event (NOT_FOUND) or an event is enabled (REFUSED). Where only the kernel knows that an
 * event is in use, the others are deleted and the error says so.
 */
DWFIND_API struct dwfind_error *dwfind_delete_events(const char *const *filters, size_t count,
						     const struct dwfind_tracefs_options *options,
						     struct dwfind_events **deleted);

DWFIND_API void dwfind_events_free(struct dwfind_events *events);

#endif
