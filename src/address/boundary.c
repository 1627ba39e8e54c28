#include "address/boundary.h"

#include "code/reader.h"
#include "dwarf/cfi/cfi.h"

enum {
	LONGEST_INSTRUCTION = 15,
};

static struct dwfind_error *decode_up_to(struct image *image, uint64_t address,
					 enum boundary *boundary)
{
	const struct symbols *symbols;
	const struct cfi_fde *fde = NULL;
	TRY(image_symbols(image, &symbols));
	const struct symbol *symbol = symbol_holding(symbols, address - 1);
	if (!symbol)
		TRY(cfi_fde_at(image, address - 1, &fde));
	if (!symbol && !fde)
		return NULL;
	struct range code = {symbol ? symbol->address : fde->low, address + LONGEST_INSTRUCTION};
	AUTO_CODE_READER struct code_reader reader = {0};
	TRY(code_reader_open(&reader, image, code, DECODE_FLOW));
	while (reader.at < address)
		if (!code_reader_next(&reader))
			return NULL;
	*boundary = reader.at > address			   ? BOUNDARY_NONE
		    : reader.instruction.flow == FLOW_CALL ? BOUNDARY_AFTER_CALL
							   : BOUNDARY_AFTER_OTHER;
	return NULL;
}

struct dwfind_error *boundary_at(struct image *image, uint64_t address, enum boundary *boundary)
{
	*boundary = BOUNDARY_UNKNOWN;
	AUTO_ERROR struct dwfind_error *error = decode_up_to(image, address, boundary);
	return take_if_fatal(&error);
}
