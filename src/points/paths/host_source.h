/* A function's source, set against the copies of it that one host holds. */
#ifndef POINTS_PATHS_HOST_SOURCE_H
#define POINTS_PATHS_HOST_SOURCE_H

#include "points/paths/passages.h"
#include "source/extent.h"

struct host_source {
	const struct host *host;
	owned_row_list rows;
	node_list code_lines;
	struct statement_graph graph; /* Empty where there is no source that fits the rows. */
	struct entries entries;
	struct labelled_copy copy;
};

/* Release `read` either way. It must not move in between. */
MUST_USE struct dwfind_error *host_source_read(const struct host *host, struct function_text text,
					       struct host_source *read);
/* For one that has statements. `copy.code` stays NULL where the code cannot be decoded. */
MUST_USE struct dwfind_error *host_source_open_code(struct host_source *read);
/* Turns `copy` to one instance, and fills `passages`, which starts zeroed. */
MUST_USE struct dwfind_error *host_source_passages(struct host_source *read,
						   const struct instance *instance,
						   struct passages *passages);
void host_source_release(struct host_source *read);

bool statement_has_effect(const struct host_source *read, const struct statement *statement);
/* Whether it is a piece that was split off and inlined again, and so is read with its parent. */
bool is_part_of_another(const struct host *host, const struct instance *instance);

#endif
