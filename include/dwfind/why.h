/* How a probe point resolves, or why it does not, in plain words. */
#ifndef DWFIND_WHY_H
#define DWFIND_WHY_H

#include <dwfind/sites.h>

enum dwfind_topic {
	DWFIND_TOPIC_FILE,	 /* A file that was read, or is missing. */
	DWFIND_TOPIC_DEFINITION, /* A source function that has code, and the evidence for it. */
	DWFIND_TOPIC_DIE,	 /* DIEs that bear the name: taken, or passed over. */
	DWFIND_TOPIC_INSTANCE,	 /* A copy of the function, and where its entry comes from. */
	DWFIND_TOPIC_SITE,
	DWFIND_TOPIC_OMISSION, /* An instance or a site that is left out. */
	DWFIND_TOPIC_ARGUMENT,
	DWFIND_TOPIC_BUG, /* A known fault of a compiler that fits. */
};

/* One decision. An unknown string is NULL, and an unknown line is 0. */
struct dwfind_reason {
	enum dwfind_topic topic;
	const char *code; /* Stable; dwfind-checks(7) lists the codes. */
	const char *text; /* Complete by itself. The fields below repeat parts of it. */
	size_t count;	  /* How many DIEs or sites are alike. The rest describes the first. */
	const char *file;
	unsigned line;
	uint64_t die;
	uint64_t address; /* As linked; in a module, the offset in its section. */
	bool has_die;
	bool has_address;
	const struct dwfind_remedy *remedies;
};

/* Reasons are in the order of their topics. */
struct dwfind_explanation {
	const struct dwfind_reason *const *items;
	size_t count;
	size_t site_count;
	/* Why the point has no sites, or a probe with these arguments is refused; else NULL. */
	const char *failure;
	const struct dwfind_remedy *remedies; /* For `failure`. */
};

/*
 * Explains `text`: POINT [ARG...], in perf's grammar. `options` may be NULL. A point that does not
 * resolve has an explanation too, as does damaged debuginfo, so this fails only with USAGE or
 * NO_MEMORY. The caller frees the result, before closing the target. It never changes, so threads
 * may share it.
 */
DWFIND_API struct dwfind_error *dwfind_explain(struct dwfind_target *target, const char *text,
					       const struct dwfind_site_options *options,
					       struct dwfind_explanation **explanation);
DWFIND_API void dwfind_explanation_free(struct dwfind_explanation *explanation);

#endif
