#include "arch/machines.h"

/* clang-format off */
enum { FP = 11, IP, SP, LR, PC };

static const struct arch_register registers[] = {
	SERIES_0_7(PLAIN, "r"), PLAIN("r8"), PLAIN("r9"), PLAIN("r10"), GENERAL("r11", "fp"),
	GENERAL("r12", "ip"), GENERAL("r13", "sp"), GENERAL("r14", "lr"), GENERAL("r15", "pc"),
	[64] = SERIES_0_31(WIDE, "s"),
	[256] = SERIES_0_31(WIDE, "d"),
};
/* clang-format on */

static const struct arch_frames frames = {
	.core_layout = REGISTER_LIST(NUMBERS_0_14, LAYOUT_PC),
	.perf_layout = REGISTER_LIST(NUMBERS_0_14, LAYOUT_PC),
};

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.address_size = 4,
	.instruction_alignment = 2,
	.registers = registers,
	.register_count = COUNT_OF(registers),
	.stack_pointer = SP,
	.frame_pointer = FP,
	.program_counter = PC,
	.link_register = LR,
	.return_address_column = LR,
	.return_value = 0,
	.arguments = REGISTER_LIST(0, 1, 2, 3),
	.callee_saved = REGISTER_LIST(4, 5, 6, 7, 8, 9, 10, FP),
	.frames = &frames,
};
