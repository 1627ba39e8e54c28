/* The sites that together fire once for each run of a statement, and at no other time. */
#ifndef POINTS_PATHS_PLACEMENT_H
#define POINTS_PATHS_PLACEMENT_H

#include "points/paths/passages.h"

/* Start with all but the first two fields zeroed. */
struct placer {
	const struct labelled_copy *copy;
	const struct passages *passages;
	VECTOR(struct mention) mentions; /* Each run, by statement. */
	struct traffic *traffic;	 /* By the last node of a basic block. */
};

#define AUTO_PLACER CLEANUP(placer_release)

/* Appends the statement's sites, if the passages show any. They lack the line and the file.
 * `*is_whole` is false where it may also run where none of them fires. */
MUST_USE struct dwfind_error *place_statement(struct placer *placer, uint32_t statement,
					      site_list *sites, bool *is_whole);
void placer_release(struct placer *placer);

#endif
