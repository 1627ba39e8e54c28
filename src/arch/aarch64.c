#include "arch/machines.h"

/* clang-format off */
enum { FP = 29, LR, SP, PC };

static const struct arch_register registers[] = {
	SERIES_0_15(PLAIN, "x"), SERIES_16_30(PLAIN, "x"), PLAIN("sp"), PLAIN("pc"), SPECIAL("elr"),
	[46] = SPECIAL("vg"), WIDE("ffr"), SERIES_0_15(WIDE, "p"),
	[64] = SERIES_0_31(WIDE, "v"), SERIES_0_31(WIDE, "z"),
};
/* clang-format on */

const struct arch arch_aarch64 = {
	.name = "aarch64",
	.elf_machine = EM_AARCH64,
	.address_size = 8,
	.instruction_alignment = 4,
	.registers = registers,
	.register_count = COUNT_OF(registers),
	.stack_pointer = SP,
	.frame_pointer = FP,
	.program_counter = PC,
	.link_register = LR,
	.return_address_column = LR,
	.return_value = 0,
	.arguments = REGISTER_LIST(0, 1, 2, 3, 4, 5, 6, 7),
	.callee_saved = REGISTER_LIST(19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FP),
};
