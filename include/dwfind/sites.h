/* The addresses at which a probe point takes effect. */
#ifndef DWFIND_SITES_H
#define DWFIND_SITES_H

#include <dwfind/target.h>
#include <stddef.h>

enum dwfind_site_kind {
	DWFIND_SITE_ENTRY,  /* The entry of an out-of-line copy. */
	DWFIND_SITE_INLINE, /* The entry of an inlined copy. */
	DWFIND_SITE_LINE,   /* A line, an offset or a marker. */
	DWFIND_SITE_RETURN, /* The entry of a copy whose return is probed. */
	DWFIND_SITE_EXIT,   /* A place where a call of the function ends. */
	DWFIND_SITE_CALL,   /* A call that the function makes. */
};

/* How a call ends at an exit. */
enum dwfind_exit {
	DWFIND_EXIT_NONE,
	DWFIND_EXIT_RETURN,
	DWFIND_EXIT_INLINE, /* The end of an inlined copy. */
	/* At these, the last of the work is still to be done: by a callee, or by shared code. */
	DWFIND_EXIT_TAIL_CALL,
	DWFIND_EXIT_SHARED_TAIL,
};

enum dwfind_call {
	DWFIND_CALL_NONE,
	DWFIND_CALL_PLAIN,
	DWFIND_CALL_TAIL,
	DWFIND_CALL_INLINE,
};

/*
 * A line or an exit may have no instruction of its own, and be only one way out of a conditional
 * jump. A conditional move or select counts as a jump that is taken when its condition holds.
 */
enum dwfind_branch {
	DWFIND_BRANCH_NONE, /* A plain site, where every hit counts. */
	DWFIND_BRANCH_TAKEN,
	DWFIND_BRANCH_NOT_TAKEN,
};

/* A function that a site is inlined into, and the place of the call in it. */
struct dwfind_caller {
	const struct dwfind_caller *next; /* Outwards. */
	const char *function;
	const char *file;
	unsigned line;
};

/* Something to know before trusting a site. dwfind-points(7) lists the codes. */
struct dwfind_note {
	const struct dwfind_note *next;
	const char *code;
	const char *message;
	const struct dwfind_remedy *remedies;
};

/* An unknown string is NULL, and an unknown line is 0. */
struct dwfind_site {
	const char *function;
	const char *target; /* The file that holds the code. */
	uint64_t address;   /* As linked; in a module, the offset in `section`. */
	const char *section;
	const char *symbol;
	uint64_t offset; /* From `symbol`. */
	uint64_t file_offset;
	bool has_file_offset;
	uint64_t runtime_address;
	bool has_runtime_address; /* Only in a process. */
	enum dwfind_site_kind kind;
	const char *file;
	unsigned line;
	const struct dwfind_caller *callers;
	const struct dwfind_note *notes;
	const struct dwfind_note *caveats; /* The warnings that a probe here calls for. */
	enum dwfind_branch branch;
	enum dwfind_exit exit;
	enum dwfind_call call;
	const char *callee; /* Of a call that is not indirect. */
};

/* A place that belongs to the point, and gets no probe. dwfind-json(7) lists the codes. */
struct dwfind_skipped_site {
	const struct dwfind_skipped_site *next;
	const struct dwfind_site *site;
	const char *code;
	const char *message;
};

/* In address order. */
struct dwfind_sites {
	const struct dwfind_site *const *items;
	size_t count;
	const struct dwfind_note *caveats; /* Those of the point as a whole. */
	const struct dwfind_skipped_site *skipped;
};

enum dwfind_site_flag {
	/* Give branch sites too. Otherwise they are skipped, and the other sites have a note. */
	DWFIND_SITES_WITH_BRANCHES = 1 << 0,
};

/* Start from DWFIND_SITE_OPTIONS; `size` lets the struct grow. */
struct dwfind_site_options {
	size_t size;
	size_t max_sites; /* With more than this many, refuse. 0 is no limit. */
	bool no_inlines;
	uint64_t flags; /* Of enum dwfind_site_flag. */
};

/* clang-format off */
#define DWFIND_SITE_OPTIONS {sizeof(struct dwfind_site_options), 0, false, 0}
/* clang-format on */

/*
 * Resolves `point`, in perf's grammar. `options` may be NULL. Fails with USAGE for bad grammar,
 * and with NOT_FOUND, REFUSED or MISSING_FILE where there is no site. The caller frees the
 * result, before closing the target. It never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_find_sites(struct dwfind_target *target, const char *point,
						  const struct dwfind_site_options *options,
						  struct dwfind_sites **sites);
DWFIND_API void dwfind_sites_free(struct dwfind_sites *sites);

#endif
