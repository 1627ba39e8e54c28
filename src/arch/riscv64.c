#include "arch/machines.h"

/* clang-format off */
enum { RA = 1, SP, S0 = 8, A0 = 10 };

#define SERIES_2_11(kind, prefix) \
	kind(prefix "2"), kind(prefix "3"), kind(prefix "4"), kind(prefix "5"), kind(prefix "6"), \
	kind(prefix "7"), kind(prefix "8"), kind(prefix "9"), kind(prefix "10"), kind(prefix "11")

static const struct arch_register registers[] = {
	SPECIAL("zero"), PLAIN("ra"), PLAIN("sp"), PLAIN("gp"), PLAIN("tp"),
	PLAIN("t0"), PLAIN("t1"), PLAIN("t2"), PLAIN("s0"), PLAIN("s1"),
	SERIES_0_7(PLAIN, "a"), SERIES_2_11(PLAIN, "s"),
	PLAIN("t3"), PLAIN("t4"), PLAIN("t5"), PLAIN("t6"),
	SERIES_0_7(WIDE, "ft"), WIDE("fs0"), WIDE("fs1"), SERIES_0_7(WIDE, "fa"),
	SERIES_2_11(WIDE, "fs"), WIDE("ft8"), WIDE("ft9"), WIDE("ft10"), WIDE("ft11"),
	[96] = SERIES_0_31(WIDE, "v"),
};
/* clang-format on */

/* The program counter stands where the zero register would. */
#define USER_REGISTERS                                                                             \
	REGISTER_LIST(LAYOUT_PC, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, NUMBERS_16_31)

static const struct arch_frames frames = {
	.core_layout = USER_REGISTERS,
	.perf_layout = USER_REGISTERS,
};

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.elf_machine = EM_RISCV,
	.address_size = 8,
	.instruction_alignment = 2,
	.registers = registers,
	.register_count = COUNT_OF(registers),
	.stack_pointer = SP,
	.frame_pointer = S0,
	.program_counter = NO_REGISTER,
	.link_register = RA,
	.return_address_column = RA,
	.return_value = A0,
	.arguments = REGISTER_LIST(A0, 11, 12, 13, 14, 15, 16, 17),
	.callee_saved = REGISTER_LIST(S0, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27),
	.frames = &frames,
};
