/* One instruction, in the same terms on every machine. code/reader.h reads those of an image. */
#ifndef ARCH_INSTRUCTIONS_H
#define ARCH_INSTRUCTIONS_H

#include "arch/conditions.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"

enum flow {
	FLOW_UNDECODABLE, /* Data, cut short, or newer than the decoder. */
	FLOW_PLAIN,
	FLOW_NOP,
	FLOW_CALL,
	FLOW_JUMP,
	FLOW_BRANCH, /* A direct jump that may fall through. */
	FLOW_INDIRECT_JUMP,
	FLOW_RETURN,
	FLOW_TRAP, /* Also the int3 that pads x86 code. A system call is plain. */
};

enum operation {
	OPERATION_OTHER,
	OPERATION_MOVE, /* Also a load or a store of one register. A wider result gets zeros. */
	OPERATION_SIGN_EXTEND,
	OPERATION_ADDRESS, /* lea, adr, adrp. The memory operand is not accessed. */
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_AND,
	OPERATION_OR,
	OPERATION_XOR,
	OPERATION_COMPARE,
	OPERATION_TEST,
	/* Where the condition holds, the result is operand 1: cmovcc, csel, csinc, cneg... */
	OPERATION_SELECT,
	/* The result is 0 unless the condition holds: setcc, cset, csetm. */
	OPERATION_SET,
	/* Unless the condition holds, the flags get a constant: ccmp, ccmn, fccmp. */
	OPERATION_CONDITIONAL_COMPARE,
	/* For the integrity of control flow only: endbr, bti, paciasp. */
	OPERATION_LANDING_PAD,
};

enum operand_kind {
	OPERAND_OTHER, /* Such as a vector or a system register. */
	OPERAND_REGISTER,
	OPERAND_IMMEDIATE, /* Also aarch64's zero register. */
	OPERAND_MEMORY,
};

/*
 * A register stands for `base << shift`, and memory is at `base + (index << shift) + value`. An
 * address that is relative to the instruction is worked out, and has no base.
 */
struct operand {
	int64_t value;
	enum operand_kind kind : 8;
	int16_t base; /* Both are general registers, or NO_REGISTER. */
	int16_t index;
	uint8_t shift;
	uint8_t size;	      /* In bytes. */
	bool is_signed : 1;   /* aarch64 extends the register, or the index, with its sign. */
	bool has_segment : 1; /* %fs or %gs, whose base is added. */
	bool is_read : 1;
	bool is_written : 1;
};

enum prefix {
	PREFIX_LOCK = 1 << 0,
	PREFIX_FLAT_SEGMENT = 1 << 1, /* cs, ds, es or ss; also as notrack or as a hint. */
	PREFIX_OPERAND_SIZE = 1 << 2,
	PREFIX_VEX = 1 << 3,
	PREFIX_EVEX = 1 << 4,
	PREFIX_XOP = 1 << 5,
	PREFIX_REPEAT = 1 << 6, /* Only where it has that effect. */
};

/* The kernel judges an instruction by these fields, and not by what it does. */
struct x86_encoding {
	uint8_t prefixes; /* Of enum prefix. */
	uint8_t map;	  /* 0 for a one-byte opcode, 1 after 0f, 2 after 0f 38, 3 after 0f 3a. */
	uint8_t opcode;
	uint8_t mod, reg, rm;
};

enum {
	MOST_OPERANDS = 4,
};

enum decoding {
	DECODE_FLOW,
	DECODE_OPERANDS, /* Slower. Only x86 and aarch64 have more to give. */
};

struct instruction {
	uint64_t address;
	uint64_t target;
	/* Of an undecodable instruction, 0 unless the machine's encoding tells it. */
	uint8_t size;
	enum flow flow;
	bool has_target;      /* For a direct jump, branch or call. */
	bool is_conditional;  /* Every branch; on some machines also a call, a return and so on. */
	const char *mnemonic; /* Lasts until the decoder's next call. */
	enum operation operation;
	/* When a branch is taken; also of a select, a set and a conditional compare. */
	struct condition condition;
	union {
		struct x86_encoding x86;
		uint32_t aarch64;
	} encoding;

	/* Set by code/reader.h, which knows the image. */
	const char *callee; /* The symbol at the target, or the import that it stands for. */
	/* It is encoded as a direct jump or call, but `flow` and the operands are the thunk's. */
	bool is_via_thunk;
	bool awaits_relocation; /* In a module: a constant among its operands is a blank. */

	/* Without operands, it counts as reading and writing all registers, flags and memory. */
	bool has_operands;
	bool loads;
	bool stores;
	uint8_t operand_count;
	/* As the machine's manual orders them. x86 writes a result over operand 0. */
	struct operand operands[MOST_OPERANDS];
	/* Bit N is general register N. A system call writes its result; a callee is left out. */
	uint32_t registers_read;
	uint32_t registers_written;
	/* The arithmetic flags, at their places in the flags register. */
	uint32_t flags_read;
	uint32_t flags_written;
};

static inline uint32_t register_bit(int number)
{
	return number >= 0 && number < 32 ? UINT32_C(1) << number : 0;
}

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
void decoder_read(struct decoder *decoder, struct bytes code, uint64_t address, enum decoding depth,
		  struct instruction *instruction);
/* The instruction that it read last, in assembly. On x86, targets are relative to it. */
void decoder_spell(struct decoder *decoder, struct bytes code, struct text *text);

#endif
