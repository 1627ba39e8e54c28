/*
 * The sites of a function's lines, by its source. The source says which condition governs a
 * statement, the rows say which branches test it, and the flow graph says where those lead.
 */
#ifndef POINTS_PATHS_STATEMENT_SITES_H
#define POINTS_PATHS_STATEMENT_SITES_H

#include "points/entry/hosts.h"
#include "source/extent.h"

struct line_choice {
	struct line_bounds lines;
	uint32_t column; /* 0 stands for the first statement of each line. */
};

/* What is known of one line in one copy. */
enum line_verdict {
	LINE_UNTRIED, /* No statement starts on it, or the source does not fit the code. */
	LINE_PLACED,
	LINE_UNPLACED, /* No way through the code is shown to run it, whatever its rows say. */
};

struct line_verdicts {
	struct map by_copy_and_line;
	VECTOR(uint32_t) missed_lines; /* They may also run where they have no site. */
	bool has_source;	       /* One that fits the code. */
};

/* Appends the sites of the chosen statements in one host. Safe on any thread. */
MUST_USE struct dwfind_error *
host_statement_sites(const struct host *host, struct function_text text, struct line_choice choice,
		     struct line_verdicts *verdicts, site_list *sites);

enum line_verdict line_verdict(const struct line_verdicts *verdicts,
			       const struct function_die *copy, uint32_t line);
MUST_USE struct dwfind_error *line_verdict_set(struct line_verdicts *verdicts,
					       const struct function_die *copy, uint32_t line,
					       enum line_verdict verdict);
void line_verdicts_release(struct line_verdicts *verdicts);

#endif
