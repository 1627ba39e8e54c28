/* Finding the files that a report names. Each is looked for once. */
#ifndef ADDRESS_LOGS_REPORT_FILES_H
#define ADDRESS_LOGS_REPORT_FILES_H

#include "address/logs/report_frames.h"
#include "target/target.h"

/* Start with only the context set. */
struct report_files {
	struct dwfind_context *context;
	VECTOR(struct dwfind_target *) named; /* By the caller. */
	VECTOR(struct report_file *) sought;
	struct map by_key;
	struct arena arena;
};

MUST_USE struct dwfind_error *report_files_add(struct report_files *files, const char *name);
/* The files own the image. */
MUST_USE struct dwfind_error *report_files_find(struct report_files *files,
						const struct report_frame *frame,
						struct image **image);
void report_files_release(struct report_files *files);

#endif
