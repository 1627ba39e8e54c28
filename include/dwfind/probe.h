/* Definitions of kprobes and uprobes. */
#ifndef DWFIND_PROBE_H
#define DWFIND_PROBE_H

#include <dwfind/sites.h>
#include <dwfind/values.h>

/* One value that a probe records. The line has it as NAME=FETCH:TYPE. */
struct dwfind_argument {
	const struct dwfind_argument *next;
	const char *name;	/* NULL where the kernel is left to name it. */
	const char *expression; /* As the source would write it, or the raw fetch. */
	const char *fetch;
	const char *type; /* In tracefs's terms; NULL for its default. */
	/* Why this site lacks the value, so that `fetch` is only a filler; else NULL. */
	const char *missing;
	/* What is recorded: a number, or a load at the start of a string or an array. Or NULL. */
	const struct dwfind_term *value;
	const struct dwfind_type *value_type; /* Of what is there. NULL also for a raw fetch. */
};

/* The probe at one site. */
struct dwfind_definition {
	/* For kprobe_events or uprobe_events, with no newline: "p:GROUP/EVENT PLACE ARGUMENTS". */
	const char *line;
	const char *group;
	const char *event;
	const char *place;
	const char *body; /* The end of `line`, from the place on. */
	bool is_uprobe;
	bool is_return;
	const struct dwfind_argument *arguments;
	const struct dwfind_site *site;
};

/* The definitions of one event are adjacent, and agree in argument names and types. */
struct dwfind_probe {
	const struct dwfind_definition *const *items;
	size_t count;
	const struct dwfind_note *caveats; /* Those of the probe as a whole; a site has its own. */
	const struct dwfind_skipped_site *skipped;
};

/*
 * Defines `text`, in perf's grammar: [[GROUP:]EVENT=]POINT [ARG...]. `options` may be NULL. A site
 * that the kernel would refuse is among the skipped. Fails as dwfind_find_sites() does, with
 * NOT_FOUND for an unknown variable or member, and with REFUSED where no site is left or no site
 * has a value that was named. The caller frees the result, before closing the target. It never
 * changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_define_probe(struct dwfind_target *target, const char *text,
						    const struct dwfind_site_options *options,
						    struct dwfind_probe **probe);
DWFIND_API void dwfind_probe_free(struct dwfind_probe *probe);

/* They differ only in how a module is named. */
enum dwfind_bpftrace_dialect {
	DWFIND_BPFTRACE_0_17,
	DWFIND_BPFTRACE_0_20, /* And later ones. */
};

/* Clauses that print each hit with its arguments. */
struct dwfind_bpftrace {
	const char *program;
	const struct dwfind_note *caveats; /* Those of the probe and of all its sites. */
	const struct dwfind_skipped_site *skipped;
};

/*
 * As dwfind_define_probe(), for bpftrace, which also takes values that are computed. Also fails
 * with REFUSED where bpftrace has no form for a place.
 */
DWFIND_API struct dwfind_error *dwfind_define_bpftrace(struct dwfind_target *target,
						       const char *text,
						       const struct dwfind_site_options *options,
						       enum dwfind_bpftrace_dialect dialect,
						       struct dwfind_bpftrace **bpftrace);
DWFIND_API void dwfind_bpftrace_free(struct dwfind_bpftrace *bpftrace);

/*
 * Gives the program that dwfind_define_bpftrace() would for 0.17, which the caller frees with
 * free(). The call uses the probe's target, so only one thread at a time may make it.
 */
DWFIND_API struct dwfind_error *dwfind_probe_to_bpftrace(const struct dwfind_probe *probe,
							 char **program);

#endif
