/* The next step after an error, a message or a note, where it is a call of this library. */
#ifndef DWFIND_REMEDY_H
#define DWFIND_REMEDY_H

/*
 * The library's words name no option of any program. A program words these in its own terms, and
 * passes over a kind that it does not know.
 */
enum dwfind_remedy_kind {
	/* Ask another question. */
	DWFIND_REMEDY_EXPLAIN = 1,  /* dwfind_explain() of the subject gives the evidence. */
	DWFIND_REMEDY_EXPLAIN_EACH, /* It also has each site that the words leave out. */
	DWFIND_REMEDY_FIND_SITES,   /* dwfind_find_sites() of the subject. */
	DWFIND_REMEDY_LIST_LINES,   /* List the lines of the subject. */
	DWFIND_REMEDY_LIST_FUNCTIONS,
	DWFIND_REMEDY_LIST_MARKERS,
	DWFIND_REMEDY_LIST_EVENTS,
	DWFIND_REMEDY_LIST_RULES,
	DWFIND_REMEDY_CHECK,
	DWFIND_REMEDY_READ_STACKS, /* Open the subject with dwfind_stack_reader_open(). */
	DWFIND_REMEDY_ONLY_DEFINE, /* Define the probe, and add it on its own machine. */
	DWFIND_REMEDY_USE_TRACEFS, /* Take the probe's lines, not its bpftrace program. */
	DWFIND_REMEDY_SEE_DETAILS, /* The rest is in messages of the level DETAIL. */

	/* Ask again, with other inputs or settings. */
	DWFIND_REMEDY_NAME_PROGRAM, /* The subject, if there is one, is the file to open. */
	DWFIND_REMEDY_NAME_KERNEL,
	DWFIND_REMEDY_SET_SYSROOT,
	DWFIND_REMEDY_ADD_DEBUG_DIR,
	DWFIND_REMEDY_ADD_SOURCE_DIR, /* Or a source map. */
	DWFIND_REMEDY_GIVE_LOAD_ADDRESS,
	DWFIND_REMEDY_GIVE_KASLR_OFFSET,
	DWFIND_REMEDY_KEEP_INLINES,	/* Clear `no_inlines`. */
	DWFIND_REMEDY_ALLOW_MORE_SITES, /* Raise `max_sites`, or set `no_inlines`. */
	DWFIND_REMEDY_FORCE,	    /* Set `force`, which numbers an event whose name is taken. */
	DWFIND_REMEDY_USE_BRANCHES, /* Set DWFIND_SITES_WITH_BRANCHES, and test their conditions. */
	DWFIND_REMEDY_USE_BPFTRACE, /* dwfind_define_bpftrace() takes computed values. */
	DWFIND_REMEDY_USE_NEWER_BPFTRACE, /* Ask for its later dialect. */
	DWFIND_REMEDY_TRACE,		  /* dwfind_trace_add() takes the subject. */
	DWFIND_REMEDY_NAME_MODULE,	  /* The subject is a module that has the function. */
};

/* One of a list, which may be empty (NULL), and lasts as long as what carries it. */
struct dwfind_remedy {
	const struct dwfind_remedy *next;
	enum dwfind_remedy_kind kind;
	const char *subject; /* A point, a name or a path; NULL for a kind that names none. */
};

#endif
