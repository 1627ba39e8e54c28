#include "points/boundaries.h"

#include "target/code.h"

#include <inttypes.h>

struct dwfind_error *boundary_check(struct image *image, const char *name, uint64_t start,
				    uint64_t address, const char **unchecked)
{
	*unchecked = NULL;
	const struct arch *arch = image_arch(image);
	if (address == start)
		return NULL;
	if (arch && address % arch->instruction_alignment != 0)
		return error_new(
			DWFIND_ERROR_REFUSED,
			"%s+%" PRIu64
			" is not an instruction boundary: %s instructions start at multiples of %u",
			name, address - start, arch->name, arch->instruction_alignment);
	AUTO_DECODER struct decoder *decoder = NULL;
	AUTO_ERROR struct dwfind_error *error = image_open_decoder(image, start, &decoder);
	TRY(take_if_fatal(&error));
	if (error || image_bytes_at(image, start).size == 0) {
		*unchecked = error ? "Capstone cannot decode this machine's code"
				   : "the file holds debuginfo but no code";
		return NULL;
	}
	uint64_t before = start;
	uint64_t at = start;
	while (at < address) {
		uint8_t size = image_instruction_at(image, decoder, at).size;
		if (size == 0)
			return error_new(DWFIND_ERROR_REFUSED,
					 "cannot tell whether %s+%" PRIu64
					 " is an instruction boundary: Capstone cannot decode the "
					 "instruction at +%" PRIu64
					 "\nProbe a line instead, or an offset up to that one.",
					 name, address - start, at - start);
		before = at;
		at += size;
	}
	if (at == address)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 "%s+%" PRIu64 " is not an instruction boundary, and a probe there would "
			 "corrupt the code\nThe nearest are +%" PRIu64 " and +%" PRIu64 ".",
			 name, address - start, before - start, at - start);
}
