#include "target/code.h"

#include "target/symbols.h"

struct dwfind_error *image_open_decoder(struct image *image, uint64_t address,
					struct decoder **decoder)
{
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	return decoder_open(image_arch(image), image_is_big_endian(image),
			    symbols_is_thumb(symbols, address), decoder);
}
