/* The parts of a perf.data file that is not in pipe mode, which are found by seeking. */
#ifndef STACK_PERF_PERF_LAYOUT_H
#define STACK_PERF_PERF_LAYOUT_H

#include "stack/perf/perf_header.h"

struct file_range {
	uint64_t offset;
	uint64_t size;
};

/*
 * Fills the header, whose byte order is set, and finds the records. Their size is 0 where perf
 * never finished the file.
 */
MUST_USE struct dwfind_error *perf_read_layout(int fd, struct perf_header *header,
					       struct file_range *records, bool *is_cut_off);

#endif
