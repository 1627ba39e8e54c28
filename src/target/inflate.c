#include "target/inflate.h"

#include <libdeflate.h>
#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
	USUAL_RATIO = 8,
	/* A whole file has headers and code, which no real compressor shrinks so far. */
	MAX_FILE_RATIO = 4096,
};

enum outcome {
	INFLATED,
	NEEDS_ROOM,
	DAMAGED,
	NO_MEMORY,
};

/* `size` comes in as the room in `buffer`. */
typedef enum outcome decoder(struct bytes stream, void *buffer, size_t *size);

static enum outcome decode_deflate(__typeof__(libdeflate_zlib_decompress) *decompress,
				   struct bytes stream, void *buffer, size_t *size)
{
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
	if (!state)
		return NO_MEMORY;
	enum libdeflate_result result =
		decompress(state, stream.data, stream.size, buffer, *size, size);
	libdeflate_free_decompressor(state);
	if (result == LIBDEFLATE_SUCCESS)
		return INFLATED;
	return result == LIBDEFLATE_INSUFFICIENT_SPACE ? NEEDS_ROOM : DAMAGED;
}

static enum outcome decode_zlib(struct bytes stream, void *buffer, size_t *size)
{
	return decode_deflate(libdeflate_zlib_decompress, stream, buffer, size);
}

static enum outcome decode_gzip(struct bytes stream, void *buffer, size_t *size)
{
	return decode_deflate(libdeflate_gzip_decompress, stream, buffer, size);
}

static enum outcome decode_zstd(struct bytes stream, void *buffer, size_t *size)
{
	*size = ZSTD_decompress(buffer, *size, stream.data, stream.size);
	switch (ZSTD_getErrorCode(*size)) {
	case ZSTD_error_no_error:
		return INFLATED;
	case ZSTD_error_dstSize_tooSmall:
		return NEEDS_ROOM;
	case ZSTD_error_memory_allocation:
		return NO_MEMORY;
	default:
		return DAMAGED;
	}
}

static enum outcome decode_xz(struct bytes stream, void *buffer, size_t *size)
{
	uint64_t memory_limit = MAX_INFLATED_SIZE;
	size_t consumed = 0, room = *size;
	*size = 0;
	switch (lzma_stream_buffer_decode(&memory_limit, 0, NULL, stream.data, &consumed,
					  stream.size, buffer, size, room)) {
	case LZMA_OK:
		return INFLATED;
	case LZMA_BUF_ERROR:
		return NEEDS_ROOM;
	case LZMA_MEM_ERROR:
		return NO_MEMORY;
	default:
		return DAMAGED;
	}
}

static struct dwfind_error *failure(enum outcome outcome)
{
	if (outcome == NO_MEMORY)
		return error_no_memory();
	return error_new(DWFIND_ERROR_UNREADABLE, "the compressed data is damaged or truncated");
}

struct dwfind_error *inflate_exactly(enum compression compression, struct bytes stream,
				     void *buffer, size_t size)
{
	decoder *decode = compression == COMPRESSION_ZSTD ? decode_zstd : decode_zlib;
	size_t inflated = size;
	enum outcome outcome = decode(stream, buffer, &inflated);
	return outcome == INFLATED && inflated == size ? NULL : failure(outcome);
}

static decoder *decoder_for_file(struct bytes bytes)
{
	static const struct {
		const char *magic;
		decoder *decode;
	} formats[] = {
		{"\3757zXZ", decode_xz},
		{"\x28\xb5\x2f\xfd", decode_zstd},
		{"\x1f\x8b", decode_gzip},
	};
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		size_t length = strlen(formats[i].magic);
		if (bytes.size > length && memcmp(bytes.data, formats[i].magic, length) == 0)
			return formats[i].decode;
	}
	return NULL;
}

bool is_compressed_file(struct bytes bytes)
{
	return decoder_for_file(bytes) != NULL;
}

struct dwfind_error *inflate_file(struct bytes bytes, void **buffer, size_t *size)
{
	decoder *decode = decoder_for_file(bytes);
	if (!decode)
		return failure(DAMAGED);
	/* Room that is never touched costs nothing, so a generous guess rarely needs a retry. */
	for (uint64_t ratio = USUAL_RATIO; ratio <= MAX_FILE_RATIO; ratio *= 2) {
		uint64_t room = bytes.size * ratio;
		if (room > MAX_INFLATED_SIZE || room != (size_t)room)
			break;
		AUTO_FREE void *inflated = malloc(room);
		TRY_ALLOC(inflated);
		*size = room;
		enum outcome outcome = decode(bytes, inflated, size);
		if (outcome == NEEDS_ROOM)
			continue;
		if (outcome != INFLATED)
			return failure(outcome);
		*buffer = TAKE(inflated);
		return NULL;
	}
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "it inflates past the limit; decompress it first");
}
