/* The records of a perf.data file or pipe, in the order written, inflated where need be. */
#ifndef STACK_PERF_PERF_FILE_H
#define STACK_PERF_PERF_FILE_H

#include "stack/perf/perf_layout.h"

#include <zstd.h>

enum {
	/* The magic number and the header's size, which is all the header that a pipe has. */
	PERF_HEAD_SIZE = 16,
	RECORD_FINISHED_ROUND = 68,
};

/* Bytes that have come in, of which those from `start` on are unread. */
struct window {
	uint8_t *data;
	size_t start;
	size_t end;
};

struct perf_file {
	int fd;
	bool owns_fd;
	struct perf_header *header;
	uint64_t size; /* Of all records; 0 where it is unknown. */
	uint64_t position;
	bool is_cut_off;
	bool is_damaged; /* So that no further record can be found. */

	struct window raw;
	struct window inflated;
	ZSTD_DStream *inflater;
	ZSTD_inBuffer compressed; /* In `raw`. */
	bool may_inflate_more;

	/* Kept by whoever puts the records in order. */
	uint64_t newest_time;
	bool has_ended;
};

typedef VECTOR(struct perf_file) perf_file_list;

bool is_perf_head(const uint8_t head[PERF_HEAD_SIZE]);
bool is_perf_pipe_head(const uint8_t head[PERF_HEAD_SIZE]);

/* Both fill `file`, to be released also after a failure. `head` was just read from `fd`. */
MUST_USE struct dwfind_error *perf_file_open(int fd, const uint8_t head[PERF_HEAD_SIZE],
					     struct perf_header *header, struct perf_file *file);
/* For a file of nothing but records. It takes `fd` over. */
MUST_USE struct dwfind_error *perf_file_open_part(int fd, struct perf_header *header,
						  struct perf_file *file);
void perf_file_release(struct perf_file *file);

/* The next of the kernel's records, or the end of a round. It lasts until the next call. */
MUST_USE struct dwfind_error *perf_file_next(struct perf_file *file, struct perf_record *record);

#endif
