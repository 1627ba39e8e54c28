/* Defects in debuginfo, and what they cost. */
#ifndef DWFIND_CHECK_H
#define DWFIND_CHECK_H

#include <dwfind/target.h>
#include <stddef.h>

enum dwfind_severity {
	DWFIND_SEVERITY_ERROR,	 /* The debuginfo is broken. */
	DWFIND_SEVERITY_WARNING, /* It is well formed, but misleads or leaves code out. */
	DWFIND_SEVERITY_NOTE,	 /* It is right, but limits what can be probed. */
};

/* "error", "warning" or "note". The string is static. */
DWFIND_API const char *dwfind_severity_name(enum dwfind_severity severity);

struct dwfind_rule {
	const char *code; /* Stable, such as "unmarked-declaration". */
	enum dwfind_severity severity;
	const char *summary;
	const char *cost; /* What the defect means for a user of the debuginfo. */
};

/* The rules by severity, from index 0; NULL past the last. They are static. */
DWFIND_API const struct dwfind_rule *dwfind_check_rule(size_t index);

/* An unknown string is NULL, and an unknown line is 0. */
struct dwfind_finding {
	const struct dwfind_rule *rule;
	const char *message;
	const char *function;
	const char *file; /* Where the function is declared. */
	unsigned line;
	const char *unit;
	const char *producer;
	uint64_t die;	  /* The offset that a dumper prints. */
	uint64_t address; /* As linked; in a module, the offset in its section. */
	bool has_die;
	bool has_address;
	const struct dwfind_remedy *remedies;
};

/* Parameters, counted once for each copy of their function, at its entry. */
struct dwfind_parameter_coverage {
	uint64_t total;
	uint64_t located;   /* A debugger can show them. */
	uint64_t fetchable; /* A probe can fetch them, too. */
};

struct dwfind_coverage {
	uint64_t functions;	    /* Pieces of out-of-line code, by symbols and by DIEs. */
	uint64_t located_functions; /* Those that the debuginfo ties to a source function. */
	const struct dwfind_parameter_coverage *parameters;
	const struct dwfind_parameter_coverage *inlined_parameters;
};

/* Findings are in the order of the rules, then of the file. */
struct dwfind_report {
	const char *target;
	const struct dwfind_finding *const *items;
	size_t count;
	const struct dwfind_coverage *coverage;
};

/* Start from DWFIND_CHECK_OPTIONS. A list holds codes, globs or severities, between commas. */
struct dwfind_check_options {
	size_t size;
	const char *only;    /* The rules to run. NULL is all. */
	const char *ignored; /* Those of them to leave out. NULL is none. */
};

/* clang-format off */
#define DWFIND_CHECK_OPTIONS {sizeof(struct dwfind_check_options), NULL, NULL}
/* clang-format on */

/* Gets either a report or an error. Both last only for the call. */
typedef void dwfind_report_handler(void *data, const struct dwfind_report *report,
				   const struct dwfind_error *error);

/*
 * Both calls read all the debuginfo of each file, and call `handler` once for each, in order and on
 * the calling thread. A file that cannot be read goes to the handler, and does not stop the rest.
 * `options` may be NULL. They fail with USAGE where an entry of a list matches no rule.
 */

/* The files of a target: a process has several. */
DWFIND_API struct dwfind_error *dwfind_check_target(struct dwfind_target *target,
						    const struct dwfind_check_options *options,
						    dwfind_report_handler *handler, void *data);
/* Files named as for dwfind_target_open(). Small ones are checked side by side. */
DWFIND_API struct dwfind_error *dwfind_check_files(struct dwfind_context *context,
						   const char *const *names, size_t count,
						   const struct dwfind_check_options *options,
						   dwfind_report_handler *handler, void *data);

#endif
