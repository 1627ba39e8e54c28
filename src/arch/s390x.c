#include "arch/machines.h"

/* clang-format off */
enum { FP = 11, LR = 14, SP, PSW_ADDRESS = 65 };
enum { REGISTER_SAVE_AREA = 160 };

static const struct arch_register registers[] = {
	SERIES_0_15(PLAIN, "r"),
	WIDE("f0"), WIDE("f2"), WIDE("f4"), WIDE("f6"), WIDE("f1"), WIDE("f3"), WIDE("f5"), WIDE("f7"),
	WIDE("f8"), WIDE("f10"), WIDE("f12"), WIDE("f14"),
	WIDE("f9"), WIDE("f11"), WIDE("f13"), WIDE("f15"),
	SERIES_0_15(SPECIAL, "cr"), SERIES_0_15(SPECIAL, "a"), SPECIAL("pswm"), SPECIAL("pswa"),
	[68] = WIDE("v16"), WIDE("v18"), WIDE("v20"), WIDE("v22"),
	WIDE("v17"), WIDE("v19"), WIDE("v21"), WIDE("v23"),
	WIDE("v24"), WIDE("v26"), WIDE("v28"), WIDE("v30"),
	WIDE("v25"), WIDE("v27"), WIDE("v29"), WIDE("v31"),
};
/* clang-format on */

#define USER_REGISTERS REGISTER_LIST(LAYOUT_SKIP, LAYOUT_PC, NUMBERS_0_14, SP)
#define F0_TO_F15 16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31

static const struct signal_trampoline trampolines[] = {
	{
		.code = CODE("\x0a\x77"),		   /* svc sigreturn */
		.context_offset = REGISTER_SAVE_AREA + 16, /* After sigcontext. */
		.layout = USER_REGISTERS,
	},
	{
		.code = CODE("\x0a\xad"), /* svc rt_sigreturn */
		/* After room for this code, siginfo and the head of ucontext. */
		.context_offset = REGISTER_SAVE_AREA + 8 + 128 + 40,
		.layout = USER_REGISTERS,
	},
};

static const struct arch_frames frames = {
	.core_layout = USER_REGISTERS,
	.core_float_layout = REGISTER_LIST(LAYOUT_SKIP, F0_TO_F15),
	.perf_layout = REGISTER_LIST(NUMBERS_0_14, SP, F0_TO_F15, LAYOUT_SKIP, LAYOUT_PC),
	.trampolines = trampolines,
	.trampoline_count = COUNT_OF(trampolines),
};

const struct arch arch_s390x = {
	.name = "s390x",
	.elf_machine = EM_S390,
	.address_size = 8,
	.big_endian = true,
	.instruction_alignment = 2,
	.registers = registers,
	.register_count = COUNT_OF(registers),
	.stack_pointer = SP,
	.frame_pointer = FP,
	.program_counter = PSW_ADDRESS,
	.link_register = LR,
	.return_address_column = LR,
	.return_value = 2,
	.arguments = REGISTER_LIST(2, 3, 4, 5, 6),
	.callee_saved = REGISTER_LIST(6, 7, 8, 9, 10, FP, 12, 13),
	.entry_cfa_offset = REGISTER_SAVE_AREA,
	.frames = &frames,
};
