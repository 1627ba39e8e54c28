#include "target/inflate_stream.h"

#include <lz4frame.h>
#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
	MAX_WINDOW_LOG = 30, /* Of the memory that a stream may ask for. */
	GZIP_WRAPPER = 16,
};

struct inflater {
	const struct format *format;
	ZSTD_DCtx *zstd;
	LZ4F_dctx *lz4;
	lzma_stream xz;
	z_stream gzip;
};

/* Each size comes in as what there is, and goes out as what was used. */
struct step {
	const uint8_t *input;
	size_t input_size;
	uint8_t *output;
	size_t output_size;
};

static bool open_zstd(struct inflater *inflater)
{
	inflater->zstd = ZSTD_createDCtx();
	return inflater->zstd && !ZSTD_isError(ZSTD_DCtx_setParameter(
					 inflater->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG));
}

static bool run_zstd(struct inflater *inflater, struct step *step)
{
	ZSTD_inBuffer input = {step->input, step->input_size, 0};
	ZSTD_outBuffer output = {step->output, step->output_size, 0};
	size_t result = ZSTD_decompressStream(inflater->zstd, &output, &input);
	step->input_size = input.pos;
	step->output_size = output.pos;
	return !ZSTD_isError(result);
}

static bool open_lz4(struct inflater *inflater)
{
	return !LZ4F_isError(LZ4F_createDecompressionContext(&inflater->lz4, LZ4F_VERSION));
}

static bool run_lz4(struct inflater *inflater, struct step *step)
{
	return !LZ4F_isError(LZ4F_decompress(inflater->lz4, step->output, &step->output_size,
					     step->input, &step->input_size, NULL));
}

static bool open_xz(struct inflater *inflater)
{
	return lzma_stream_decoder(&inflater->xz, UINT64_C(1) << MAX_WINDOW_LOG,
				   LZMA_CONCATENATED) == LZMA_OK;
}

static bool run_xz(struct inflater *inflater, struct step *step)
{
	lzma_stream *stream = &inflater->xz;
	stream->next_in = step->input;
	stream->avail_in = step->input_size;
	stream->next_out = step->output;
	stream->avail_out = step->output_size;
	lzma_ret result = lzma_code(stream, LZMA_RUN);
	step->input_size -= stream->avail_in;
	step->output_size -= stream->avail_out;
	return result == LZMA_OK || result == LZMA_BUF_ERROR;
}

static bool open_gzip(struct inflater *inflater)
{
	return inflateInit2(&inflater->gzip, GZIP_WRAPPER + MAX_WBITS) == Z_OK;
}

static bool run_gzip(struct inflater *inflater, struct step *step)
{
	z_stream *stream = &inflater->gzip;
	stream->next_in = step->input;
	stream->avail_in = (uInt)step->input_size;
	stream->next_out = step->output;
	stream->avail_out = (uInt)step->output_size;
	int result = inflate(stream, Z_NO_FLUSH);
	step->input_size -= stream->avail_in;
	step->output_size -= stream->avail_out;
	if (result == Z_STREAM_END)
		result = inflateReset(stream);
	return result == Z_OK || result == Z_BUF_ERROR;
}

static const struct format {
	const char *name;
	const char *magic;
	bool (*open)(struct inflater *inflater);
	bool (*run)(struct inflater *inflater, struct step *step);
} formats[] = {
	{"zstd", "\x28\xb5\x2f\xfd", open_zstd, run_zstd},
	{"lz4", "\x04\x22\x4d\x18", open_lz4, run_lz4},
	{"xz", "\3757zXZ", open_xz, run_xz},
	{"gzip", "\x1f\x8b", open_gzip, run_gzip},
};

static const struct format *format_of(struct bytes head)
{
	for (const struct format *each = formats; each < formats + COUNT_OF(formats); each++)
		if (head.size > strlen(each->magic) &&
		    memcmp(head.data, each->magic, strlen(each->magic)) == 0)
			return each;
	return NULL;
}

bool is_inflatable(struct bytes head)
{
	return format_of(head) != NULL;
}

struct dwfind_error *inflater_open(struct bytes head, struct inflater **inflater)
{
	AUTO_INFLATER struct inflater *made = calloc(1, sizeof(*made));
	TRY_ALLOC(made);
	made->format = format_of(head);
	TRY_ALLOC(made->format && made->format->open(made));
	*inflater = TAKE(made);
	return NULL;
}

/* Each library lets a state be ended that was never started. */
void inflater_release(struct inflater **inflater)
{
	if (!*inflater)
		return;
	ZSTD_freeDCtx((*inflater)->zstd);
	LZ4F_freeDecompressionContext((*inflater)->lz4);
	lzma_end(&(*inflater)->xz);
	inflateEnd(&(*inflater)->gzip);
	free(TAKE(*inflater));
}

struct dwfind_error *inflater_run(struct inflater *inflater, struct bytes *input, void *buffer,
				  size_t *size)
{
	struct step step = {input->data, input->size, buffer, *size};
	errno = 0;
	if (!inflater->format->run(inflater, &step))
		return errno == ENOMEM
			       ? error_no_memory()
			       : error_new(DWFIND_ERROR_UNREADABLE, "its %s data is damaged",
					   inflater->format->name);
	*input = (struct bytes){input->data + step.input_size, input->size - step.input_size};
	*size = step.output_size;
	return NULL;
}
