/* A function's instances, grouped by the out-of-line function that holds them. */
#ifndef POINTS_ENTRY_HOSTS_H
#define POINTS_ENTRY_HOSTS_H

#include "functions/rows.h"
#include "points/site.h"

struct host {
	const struct definition *definition;
	const struct function_tree *tree;
	const struct function_die *die;
	struct range_span ranges;
	struct instance_span instances; /* In file order: outer ones come first. */
};

struct hosts {
	VECTOR(struct host) all; /* In file order. Code that has no DIE is in none. */
	VECTOR(const struct instance *) instances;
	VECTOR(size_t) unit_starts;
};

#define AUTO_HOSTS CLEANUP(hosts_release)

/* Fills `hosts`, which starts zeroed. */
MUST_USE struct dwfind_error *hosts_gather(const struct definition *definition,
					   struct hosts *hosts);
void hosts_release(struct hosts *hosts);
uint64_t host_size(const struct host *host);

/* Appends the rows that some lines of the function have in the host, in the line table's order. */
MUST_USE struct dwfind_error *host_rows(const struct host *host, struct line_bounds bounds,
					enum row_choice choice, owned_row_list *rows);

typedef struct dwfind_error *host_step(void *data, const struct host *host, size_t index);

/* Runs `step` for each host, on all cores. A unit that cannot be read gets a caveat. */
MUST_USE struct dwfind_error *hosts_visit(struct site_set *set, const struct hosts *hosts,
					  host_step *step, void *data);

#endif
