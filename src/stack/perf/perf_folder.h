/*
 * perf writes a folder for `--kcore` and for `--threads`. Its file "data" is a recording, and with
 * `--threads` the kernel's records are in "data.0" and so on, one file for each buffer.
 */
#ifndef STACK_PERF_PERF_FOLDER_H
#define STACK_PERF_PERF_FOLDER_H

#include "stack/perf/perf_file.h"

#define PERF_FOLDER_RECORDING "data"
#define PERF_FOLDER_KALLSYMS "kcore_dir/kallsyms"

/* The caller closes `*fd`. */
MUST_USE struct dwfind_error *perf_folder_open_file(int folder, const char *name, int *fd);
/* Appends the further files that the header calls for. `folder` is -1 where none was given. */
MUST_USE struct dwfind_error *perf_folder_add_parts(int folder, struct perf_header *header,
						    perf_file_list *files);

#endif
