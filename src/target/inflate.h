/* Decompression, of sections and of whole files. */
#ifndef TARGET_INFLATE_H
#define TARGET_INFLATE_H

#include "base/cursor.h"
#include "base/error.h"

/* For all the sections of one file together, and for a file that is compressed as a whole. */
#define MAX_INFLATED_SIZE (UINT64_C(16) << 30)

enum compression {
	COMPRESSION_ZLIB,
	COMPRESSION_ZSTD,
};

/* Fails unless the stream holds exactly `size` bytes. */
MUST_USE struct dwfind_error *inflate_exactly(enum compression compression, struct bytes stream,
					      void *buffer, size_t size);

/* By xz, zstd or gzip. */
bool is_compressed_file(struct bytes bytes);
/* The caller frees `buffer`. */
MUST_USE struct dwfind_error *inflate_file(struct bytes bytes, void **buffer, size_t *size);

#endif
