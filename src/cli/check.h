/* What the files behind --check and --die share. */
#ifndef CLI_CHECK_H
#define CLI_CHECK_H

#include "command.h"

#include <dwfind/check.h>

/* Sums over the files of one run. */
struct check_totals {
	size_t files;
	size_t by_severity[DWFIND_SEVERITY_NOTE + 1];
	uint64_t functions;
	uint64_t located_functions;
	struct dwfind_parameter_coverage parameters;
	struct dwfind_parameter_coverage inlined_parameters;
};

void check_totals_add(struct check_totals *totals, const struct dwfind_report *report);

void print_check_report(const struct dwfind_report *report, bool with_findings,
			enum verbosity verbosity);
void print_check_totals(const struct check_totals *totals);
void print_check_rules(void);

enum exit_status run_die(struct command *command);

#endif
