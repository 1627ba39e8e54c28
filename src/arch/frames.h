/* How a machine lays out its stack frames, and how its kernel hands registers over. */
#ifndef ARCH_FRAMES_H
#define ARCH_FRAMES_H

#include "arch/arch.h"
#include "base/cursor.h"

/* A layout lists the register in each of a run of words. These stand beside the DWARF numbers. */
enum {
	/* Only where the program's thread-local block ends at it. */
	LAYOUT_THREAD_POINTER = UINT16_MAX - 2,
	LAYOUT_PC = UINT16_MAX - 1,
	LAYOUT_SKIP = UINT16_MAX,
};

/* The code that a signal handler returns to. */
struct signal_trampoline {
	struct bytes code;
	/* From the stack pointer at the code's start to the interrupted registers. */
	uint16_t context_offset;
	struct register_list layout;
};

/*
 * What the nearby instructions prove about the frame record: the pair of the caller's frame
 * pointer and the return address.
 */
enum frame_phase {
	PHASE_UNKNOWN,
	PHASE_NO_FRAME, /* The stack is as the call left it. */
	PHASE_STORED,	/* The record is on the stack, but the frame pointer is the caller's. */
	PHASE_LINKED,	/* The frame pointer leads to the record. */
	PHASE_POPPED,	/* The record is back in its registers. */
};

enum frame_records {
	RECORDS_NONE,
	RECORDS_OPTIONAL, /* Optimised code may keep anything in the frame pointer. */
	RECORDS_USUAL,
};

/* Where NT_FPREGSET has the vector registers, which take 16 bytes each. */
struct vector_layout {
	uint16_t first; /* Its DWARF number. */
	uint16_t count;
	uint16_t offset;
	uint32_t callee_saved; /* A bit for each whose low half a call keeps. */
};

struct arch_frames {
	struct register_list core_layout; /* NT_PRSTATUS */
	/* NT_FPREGSET, where a leaf may save general registers in floating-point ones. */
	struct register_list core_float_layout;
	struct vector_layout core_vector_layout;
	struct register_list perf_layout; /* By bit of sample_regs_user. */

	const struct signal_trampoline *trampolines;
	size_t trampoline_count;

	enum frame_records records;
	/* For the instruction at `offset` in `code`. NULL where there are no records. */
	enum frame_phase (*phase_at)(struct bytes code, size_t offset);
	/*
	 * Where the word at the stack pointer is always the caller's stack pointer: how far above
	 * that one the return address is saved, and else 0. The phases there are STORED once the
	 * frame exists, LINKED once the address is saved, and POPPED until it is loaded again.
	 */
	uint8_t chained_link_offset;
	enum frame_phase (*chain_phase_at)(struct bytes code, size_t offset);
	/* A linker's stub leaves the stack alone if it is this far into .plt, and so aligned. */
	uint8_t plt_header_size;
	uint8_t plt_alignment;
	/* Where the stub at `offset` reads its target, or 0. The stubs are at `start`. May be NULL.
	 */
	uint64_t (*plt_slot)(struct bytes stubs, uint64_t start, size_t offset);
	/* Where the bits above an address may hold a signature: the widths that addresses have. */
	struct register_list address_widths;
};

/* For a process on a kernel whose `uname -m` is `machine`. NULL where there is no descriptor. */
const struct arch *arch_for_kernel(const char *machine, uint8_t address_size);

#endif
