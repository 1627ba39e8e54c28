/* Running probes on this machine, and reading their hits. */
#ifndef DWFIND_TRACE_H
#define DWFIND_TRACE_H

#include <dwfind/path.h>
#include <dwfind/shown.h>
#include <dwfind/tracefs.h>

/*
 * Probes in a group and a trace instance of their own. The calls come in the order of this file,
 * from one thread, and each fails as those of <dwfind/tracefs.h> do.
 */
struct dwfind_trace;

enum dwfind_trace_mode {
	DWFIND_TRACE_HITS,
	DWFIND_TRACE_COUNTS, /* Hits are only counted. */
	DWFIND_TRACE_PATHS,  /* Each probe is a function, and each hit the end of a call. */
};

/* Start from DWFIND_TRACE_OPTIONS; `size` lets the struct grow. */
struct dwfind_trace_options {
	size_t size;
	enum dwfind_trace_mode mode;
	/* With one of these, only that is traced, until it ends. The caller never is. */
	pid_t pid;
	const char *const *command; /* Ended by NULL. It counts from its exec, with its children. */
	uint64_t flags;		    /* Of enum dwfind_trace_flag. */
};

enum dwfind_trace_flag {
	DWFIND_TRACE_OUTPUT_TO_ERROR = 1 << 0, /* The command's standard output goes there. */
};

/* clang-format off */
#define DWFIND_TRACE_OPTIONS {sizeof(struct dwfind_trace_options), DWFIND_TRACE_HITS, 0, NULL, 0}
/* clang-format on */

/* Times are in nanoseconds, on the kernel's monotonic clock. */
struct dwfind_hit {
	const char *event;
	const struct dwfind_site *site;
	uint64_t time;
	unsigned cpu;
	pid_t pid; /* -1 where unknown. */
	pid_t tid;
	const char *command; /* The thread's name; NULL where unknown. */
	const struct dwfind_shown *values;
	bool has_duration; /* It is an exit whose entry was seen. */
	uint64_t duration;
	/* Only with DWFIND_TRACE_PATHS. The result is NULL where there is none, or it is unknown.
	 */
	const struct dwfind_path *path;
	const struct dwfind_shown *result;
};

/* The hits of a point, of one function of a glob, or of one line of FUNC:*. */
struct dwfind_count {
	const struct dwfind_count *next;
	const char *event;
	const struct dwfind_site *site; /* The first of those that are counted. */
	const char *lines; /* Of FUNC:*, the FUNC, for dwfind_list_lines(); else NULL. */
	struct dwfind_target *target;
	uint64_t count;
};

struct dwfind_trace_totals {
	const struct dwfind_count *counts;
	uint64_t lost;	    /* Events that were overwritten before they were read. */
	uint64_t missed;    /* Hits, in any process, for which the kernel could not run a probe. */
	uint64_t undecided; /* Hits left out since their condition needs a value that is missing. */
	pid_t command;	    /* The command's process while it runs, else 0. */
	int status;	    /* The command's, as waitpid() gives it, once it has ended. */
};

/* Changes nothing yet. `options` may be NULL; the command must last until the trace has started. */
DWFIND_API struct dwfind_error *dwfind_trace_new(struct dwfind_context *context,
						 const struct dwfind_trace_options *options,
						 struct dwfind_trace **trace);

/*
 * Plans [EVENT=]POINT [ARG...] [if CONDITION], and fails as dwfind_define_probe() does, leaving the
 * trace as it was. Close the trace before the target. FUNC%exit and FUNC%return are paired with
 * the entry where FUNC is among `all`: the trace's probes, ended by NULL. `all` may be NULL.
 */
DWFIND_API struct dwfind_error *dwfind_trace_add(struct dwfind_trace *trace,
						 struct dwfind_target *target, const char *probe,
						 const char *const *all,
						 const struct dwfind_site_options *options);

/* Whether the last probe failed since its target lacks the point, which another may then have. */
DWFIND_API bool dwfind_trace_lacks_point(const struct dwfind_trace *trace);

/* What starting would add. It needs neither tracefs nor permission. */
DWFIND_API struct dwfind_error *dwfind_trace_events(struct dwfind_trace *trace,
						    struct dwfind_events **events);

/*
 * Removes what killed traces have left, arms the probes, and then starts the command. Fails with
 * UNREADABLE where that cannot be run.
 */
DWFIND_API struct dwfind_error *dwfind_trace_start(struct dwfind_trace *trace);

/*
 * Waits for more hits, a signal or the end, for at most `milliseconds`. `is_last` says that the
 * trace has ended, so that the hits now ready are its last.
 */
DWFIND_API struct dwfind_error *dwfind_trace_wait(struct dwfind_trace *trace, int milliseconds,
						  bool *is_last);
/* Gives the hits that are ready, in time order, and then NULL. Each lasts until the next call. */
DWFIND_API struct dwfind_error *dwfind_trace_next(struct dwfind_trace *trace,
						  const struct dwfind_hit **hit);

/* Ends the trace early. A signal handler or another thread may call it, at any time. */
DWFIND_API void dwfind_trace_stop(struct dwfind_trace *trace);

/* The trace owns them, and keeps them up to date. `lost` and `missed` come with the removal. */
DWFIND_API const struct dwfind_trace_totals *dwfind_trace_totals(const struct dwfind_trace *trace);

/* Removes the probes and the instance. A command that still runs is the caller's to wait for. */
DWFIND_API struct dwfind_error *dwfind_trace_remove(struct dwfind_trace *trace);
/* Also removes them, but reports no failure. */
DWFIND_API void dwfind_trace_close(struct dwfind_trace *trace);

#endif
