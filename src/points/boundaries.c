#include "points/boundaries.h"

#include "code/reader.h"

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
	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error =
		code_reader_open(&reader, image, (struct range){start, address}, DECODE_FLOW);
	TRY(take_if_fatal(&error));
	if (error || image_bytes_at(image, start).size == 0) {
		*unchecked = error			? "this machine's code cannot be decoded"
			     : image_is_stand_in(image) ? "no file of its code is here"
							: "the file holds debuginfo but no code";
		return NULL;
	}
	while (code_reader_next(&reader))
		continue;
	uint64_t before = reader.instruction.address, at = reader.at;
	if (code_reader_is_stuck(&reader))
		return error_new(
			DWFIND_ERROR_REFUSED,
			"cannot tell whether %s+%" PRIu64
			" is an instruction boundary: the instruction at +%" PRIu64
			" cannot be decoded\nProbe a line instead, or an offset up to that one.",
			name, address - start, at - start);
	if (at == address)
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 "%s+%" PRIu64 " is not an instruction boundary, and a probe there would "
			 "corrupt the code\nThe nearest are +%" PRIu64 " and +%" PRIu64 ".",
			 name, address - start, before - start, at - start);
}
