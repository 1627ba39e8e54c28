/* Decompression bit by bit, for files that may be far bigger than memory. */
#ifndef TARGET_INFLATE_STREAM_H
#define TARGET_INFLATE_STREAM_H

#include "base/cursor.h"
#include "base/error.h"

struct inflater;

#define AUTO_INFLATER CLEANUP(inflater_release)

/* By its first bytes: whether a file is compressed by zstd, lz4, xz or gzip. */
bool is_inflatable(struct bytes head);
/* For such a file. It may hold several streams, one after another. */
MUST_USE struct dwfind_error *inflater_open(struct bytes head, struct inflater **inflater);
void inflater_release(struct inflater **inflater);

/*
 * Takes bytes from the start of `input`, and writes to `buffer`, whose room comes in as `size`.
 * Where it neither takes nor writes, it needs more input.
 */
MUST_USE struct dwfind_error *inflater_run(struct inflater *inflater, struct bytes *input,
					   void *buffer, size_t *size);

#endif
