/* Downloads from the servers in DEBUGINFOD_URLS. */
#ifndef TARGET_DEBUGINFOD_H
#define TARGET_DEBUGINFOD_H

#include "base/context.h"
#include "base/cursor.h"

enum debuginfod_file {
	FETCH_DEBUGINFO,
	FETCH_EXECUTABLE,
	FETCH_SOURCE,
};

bool debuginfod_is_enabled(void);
/*
 * Gives the path of a local copy, to free. `name` is the recorded path of a source file; for the
 * other kinds it only labels the progress. The error is one line.
 */
MUST_USE struct dwfind_error *debuginfod_fetch(struct dwfind_context *context,
					       enum debuginfod_file kind, struct bytes build_id,
					       const char *name, char **path);

#endif
