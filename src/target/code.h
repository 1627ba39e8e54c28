/* Decoding an image's instructions. */
#ifndef TARGET_CODE_H
#define TARGET_CODE_H

#include "arch/instructions.h"
#include "target/image.h"

/* For the instruction set of the code at `address`. Fails as decoder_open() does. */
MUST_USE struct dwfind_error *image_open_decoder(struct image *image, uint64_t address,
						 struct decoder **decoder);

static inline struct instruction image_instruction_at(const struct image *image,
						      struct decoder *decoder, uint64_t address)
{
	return decoder_read(decoder, image_bytes_at(image, address), address);
}

#endif
