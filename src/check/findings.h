/* Collecting findings on many threads, and making one report of them. */
#ifndef CHECK_FINDINGS_H
#define CHECK_FINDINGS_H

#include "check/rule.h"

struct stored_finding {
	struct dwfind_finding shown;
	struct subject subject;
	size_t rank; /* Of its rule. */
};

enum {
	RECENT_LABELS = 1021,
};

/* How findings name a function. */
struct label {
	die_id die;
	const char *function;
	const char *file;
	uint32_t line;
};

/* Those of one thread. */
struct finding_store {
	VECTOR(struct stored_finding) list;
	struct label recent_labels[RECENT_LABELS];
	struct arena arena;
};

/* It holds all its strings, so it outlives the image. A zeroed report is empty. */
struct report {
	struct dwfind_report shown;
	struct dwfind_coverage coverage;
	struct dwfind_parameter_coverage parameters;
	struct dwfind_parameter_coverage inlined_parameters;
	struct finding_store *by_worker; /* One for each job of the context. */
	unsigned workers;
	struct arena arena;
};

MUST_USE struct dwfind_error *report_start(struct report *report, struct image *image);
/* Names the function and unit of each finding, and sorts them. */
MUST_USE struct dwfind_error *report_finish(struct report *report);
void report_release(struct report *report);

#endif
