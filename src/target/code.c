#include "target/code.h"

#include "base/parallel.h"
#include "target/symbols.h"

/* Capstone builds tables for each decoder, which costs more than decoding a small function. */
struct spare_decoders {
	struct decoder *by_worker[MAX_WORKERS];
};

static struct dwfind_error *create_spares(struct image *image, void **value)
{
	(void)image;
	TRY_ALLOC(*value = calloc(1, sizeof(struct spare_decoders)));
	return NULL;
}

static void destroy_spares(void *value)
{
	struct spare_decoders *spares = value;
	for (size_t i = 0; i < MAX_WORKERS; i++)
		decoder_release(&spares->by_worker[i]);
	free(spares);
}

struct dwfind_error *image_open_decoder(struct image *image, uint64_t address,
					struct decoder **decoder)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	/* A Thumb decoder remembers an open IT block, so it cannot serve again. */
	if (symbols_is_thumb(symbols, address))
		return decoder_open(image_arch(image), image_is_big_endian(image), true, decoder);

	static const struct image_extra kind = {create_spares, destroy_spares};
	void *value;
	TRY(image_extra(image, &kind, &value));
	struct decoder **spare = &((struct spare_decoders *)value)->by_worker[parallel_worker()];
	*decoder = TAKE(*spare);
	if (!*decoder)
		TRY(decoder_open(image_arch(image), image_is_big_endian(image), false, decoder));
	decoder_keep_in(*decoder, spare);
	return NULL;
}
