#include "arch/machines.h"

/* clang-format off */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

static const struct arch_register registers[] = {
	GENERAL("rax", "ax"), GENERAL("rdx", "dx"), GENERAL("rcx", "cx"), GENERAL("rbx", "bx"),
	GENERAL("rsi", "si"), GENERAL("rdi", "di"), GENERAL("rbp", "bp"), GENERAL("rsp", "sp"),
	SERIES_8_15(PLAIN, "r"), GENERAL("rip", "ip"),
	SERIES_0_15(WIDE, "xmm"), SERIES_0_7(WIDE, "st"), SERIES_0_7(WIDE, "mm"),
	[49] = GENERAL("rflags", "flags"),
	SPECIAL("es"), PLAIN("cs"), PLAIN("ss"), SPECIAL("ds"), SPECIAL("fs"), SPECIAL("gs"),
	[58] = SPECIAL("fs.base"), SPECIAL("gs.base"),
	[62] = SPECIAL("tr"), SPECIAL("ldtr"), SPECIAL("mxcsr"), SPECIAL("fcw"), SPECIAL("fsw"),
	[67] = SERIES_16_31(WIDE, "xmm"),
	[118] = SERIES_0_7(WIDE, "k"),
};
/* clang-format on */

const struct arch arch_x86_64 = {
	.name = "x86-64",
	.elf_machine = EM_X86_64,
	.address_size = 8,
	.instruction_alignment = 1,
	.registers = registers,
	.register_count = COUNT_OF(registers),
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.program_counter = RIP,
	.link_register = NO_REGISTER,
	.return_address_column = RIP,
	.return_value = RAX,
	.arguments = REGISTER_LIST(RDI, RSI, RDX, RCX, R8, R9),
	.callee_saved = REGISTER_LIST(RBX, RBP, R12, R13, R14, R15),
	.entry_cfa_offset = 8,
};
