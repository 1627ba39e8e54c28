/*
 * Reading an image's instructions in order. Jumps and calls are given as they will run: a module's
 * are relocated, and one through a thunk against speculation is the return or the indirect jump
 * that the thunk makes.
 */
#ifndef CODE_READER_H
#define CODE_READER_H

#include "arch/instructions.h"
#include "base/range.h"
#include "code/links.h"
#include "target/symbols.h"

/* Start with it zeroed. */
struct code_reader {
	struct instruction instruction; /* The latest. Its mnemonic lasts until the next. */
	uint64_t at;			/* Where the next starts. */

	struct range range;
	struct bytes code; /* From `at` on. */
	enum decoding depth;
	struct image *image;
	struct decoder *decoder;
	const struct symbols *symbols;
	const struct code_links *links;
};

#define AUTO_CODE_READER CLEANUP(code_reader_release)

/* Fails with REFUSED for a machine whose code cannot be decoded. It may be opened again. */
MUST_USE struct dwfind_error *code_reader_open(struct code_reader *reader, struct image *image,
					       struct range range, enum decoding depth);
/* False at the end of the range, and at an instruction whose size is unknown. */
bool code_reader_next(struct code_reader *reader);
void code_reader_release(struct code_reader *reader);

/* After the last instruction: whether `at` is one that cannot be decoded. */
static inline bool code_reader_is_stuck(const struct code_reader *reader)
{
	return reader->at < reader->range.high;
}

/* One instruction with its operands, but no mnemonic. Undecodable also for want of a decoder. */
MUST_USE struct dwfind_error *code_read_at(struct image *image, uint64_t address,
					   struct instruction *instruction);

#endif
