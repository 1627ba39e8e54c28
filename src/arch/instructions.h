/* Decoding machine code, as far as sizes and control flow go. */
#ifndef ARCH_INSTRUCTIONS_H
#define ARCH_INSTRUCTIONS_H

#include "arch/arch.h"
#include "base/cursor.h"
#include "base/error.h"

enum flow {
	FLOW_UNDECODABLE, /* Data, cut short, or newer than Capstone. */
	FLOW_PLAIN,
	FLOW_NOP,
	FLOW_CALL,
	FLOW_JUMP,
	FLOW_BRANCH, /* A direct jump that may fall through. */
	FLOW_INDIRECT_JUMP,
	FLOW_RETURN,
	FLOW_TRAP, /* Also the int3 that pads x86 code. A system call is plain. */
};

struct instruction {
	uint64_t address;
	uint64_t target; /* As encoded: a module's bytes may lack their relocations. */
	/* Of an undecodable instruction, 0 unless the machine's encoding tells it. */
	uint8_t size;
	enum flow flow;
	bool has_target;      /* For each jump and branch, and for a direct call. */
	bool is_conditional;  /* Every branch; on some machines also a call, a return and so on. */
	const char *mnemonic; /* Lasts until the decoder's next call. */
};

/* One thread at a time may use a decoder. */
struct decoder;

#define AUTO_DECODER CLEANUP(decoder_release)

/* Fails with REFUSED where `arch` is NULL, or where Capstone lacks the machine. */
MUST_USE struct dwfind_error *decoder_open(const struct arch *arch, bool big_endian, bool is_thumb,
					   struct decoder **decoder);
void decoder_release(struct decoder **decoder);
/* Its next release moves it to `*spare`, if that is empty then, instead of freeing it. */
void decoder_keep_in(struct decoder *decoder, struct decoder **spare);

/* The instruction at the start of `code`. Read Thumb code in order: IT blocks carry state. */
struct instruction decoder_read(struct decoder *decoder, struct bytes code, uint64_t address);

#endif
