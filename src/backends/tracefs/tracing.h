/* The files of the mounted tracefs, through libtracefs. */
#ifndef BACKENDS_TRACEFS_TRACING_H
#define BACKENDS_TRACEFS_TRACING_H

#include "backends/tracefs/event_list.h"
#include "kernel/profile.h"

struct tracefs_instance;

#define AUTO_TRACING CLEANUP(tracing_release)

/* Fails with REFUSED, saying what is needed, where tracefs is not mounted or cannot be entered. */
MUST_USE struct dwfind_error *tracing_open(struct tracefs_instance **tracing);
void tracing_release(struct tracefs_instance **tracing);
const char *tracing_folder(struct tracefs_instance *tracing);
/* Says what is needed, by the errno. */
MUST_USE NEVER_NULL struct dwfind_error *tracing_cannot_use(const char *folder, const char *file,
							    int number);

/* Knows nothing where the README cannot be read. */
struct kernel_profile tracing_profile(struct tracefs_instance *tracing);

/* Appends all kprobes, then all uprobes, and then the fprobes and the probes on tracepoints. */
MUST_USE struct dwfind_error *tracing_read(struct tracefs_instance *tracing,
					   struct event_list *list);
/* Also true of a tracepoint, or of a dynamic event of another kind. */
bool tracing_has_event(struct tracefs_instance *tracing, const char *group, const char *name);
bool tracing_is_enabled(struct tracefs_instance *tracing, const struct dwfind_event *event);

/*
 * A name that is unique in vmlinux is still refused where a loaded module has it too. Gives the
 * same place counted from the start of the kernel, or NULL for one that is not in vmlinux.
 */
MUST_USE struct dwfind_error *fallback_place(struct image *image, const char *place,
					     uint64_t address, struct arena *arena,
					     const char **fallback);
/* Adds one line, and replaces it where it needs the fallback. A failure has the kernel's reason. */
MUST_USE struct dwfind_error *tracing_add(struct tracefs_instance *tracing, const char *fallback,
					  struct arena *arena, const struct dwfind_event **event);
/* Deletes the event with all of its lines. One that is already gone is no failure. */
MUST_USE struct dwfind_error *tracing_delete(struct tracefs_instance *tracing,
					     const struct dwfind_event *event);

#endif
