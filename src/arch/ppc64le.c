#include "arch/machines.h"

/* clang-format off */
enum { SP = 1, FP = 31, LR = 65 };

#define GPR(number) GENERAL("r" number, "gpr" number)

static const struct arch_register registers[] = {
	SERIES_0_31(GPR, ""), SERIES_0_31(WIDE, "f"),
	[LR] = GENERAL("lr", "link"), PLAIN("ctr"),
	[68] = SERIES_0_7(SPECIAL, "cr"), PLAIN("xer"),
	[77] = SERIES_0_31(WIDE, "v"),
};
/* clang-format on */

#define USER_REGISTERS                                                                             \
	REGISTER_LIST(NUMBERS_0_31, LAYOUT_PC, LAYOUT_SKIP, LAYOUT_SKIP, LAYOUT_SKIP, LR)

enum {
	DUMMY_FRAME_SIZE = 128,
	REGISTERS_IN_UCONTEXT = 232,
};

static const struct signal_trampoline trampolines[] = {
	{
		/* In the vDSO: addi r1, r1, 128; li r0, rt_sigreturn; sc */
		.code = CODE("\x80\0\x21\x38\xac\0\0\x38\x02\0\0\x44"),
		.context_offset = DUMMY_FRAME_SIZE + REGISTERS_IN_UCONTEXT,
		.layout = USER_REGISTERS,
	},
	{
		/* qemu-user had no vDSO before 8.2, and no addi. */
		.code = CODE("\xac\0\0\x38\x02\0\0\x44"),
		.context_offset = DUMMY_FRAME_SIZE + 16 + REGISTERS_IN_UCONTEXT,
		.layout = USER_REGISTERS,
	},
};

static const struct arch_frames frames = {
	.trampolines = trampolines,
	.trampoline_count = COUNT_OF(trampolines),
	.core_layout = USER_REGISTERS,
	.perf_layout = USER_REGISTERS,
};

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.elf_machine = EM_PPC64,
	.address_size = 8,
	.instruction_alignment = 4,
	.registers = registers,
	.register_count = COUNT_OF(registers),
	.stack_pointer = SP,
	.frame_pointer = FP,
	.program_counter = NO_REGISTER,
	.link_register = LR,
	.return_address_column = LR,
	.return_value = 3,
	.arguments = REGISTER_LIST(3, 4, 5, 6, 7, 8, 9, 10),
	.callee_saved = REGISTER_LIST(14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
				      29, 30, FP),
	.frames = &frames,
};
