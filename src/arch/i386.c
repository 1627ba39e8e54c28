#include "arch/machines.h"

/* clang-format off */
enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP };

static const struct arch_register registers[] = {
	GENERAL("eax", "ax"), GENERAL("ecx", "cx"), GENERAL("edx", "dx"), GENERAL("ebx", "bx"),
	GENERAL("esp", "sp"), GENERAL("ebp", "bp"), GENERAL("esi", "si"), GENERAL("edi", "di"),
	GENERAL("eip", "ip"), GENERAL("eflags", "flags"),
	[11] = SERIES_0_7(WIDE, "st"),
	[21] = SERIES_0_7(WIDE, "xmm"), SERIES_0_7(WIDE, "mm"),
	[37] = SPECIAL("fcw"), SPECIAL("fsw"), SPECIAL("mxcsr"),
	SPECIAL("es"), PLAIN("cs"), PLAIN("ss"), SPECIAL("ds"), SPECIAL("fs"), SPECIAL("gs"),
	[48] = SPECIAL("tr"), SPECIAL("ldtr"),
	[93] = SERIES_0_7(WIDE, "k"),
};
/* clang-format on */

const struct arch arch_i386 = {
	.name = "i386",
	.elf_machine = EM_386,
	.address_size = 4,
	.instruction_alignment = 1,
	.registers = registers,
	.register_count = COUNT_OF(registers),
	.stack_pointer = ESP,
	.frame_pointer = EBP,
	.program_counter = EIP,
	.link_register = NO_REGISTER,
	.return_address_column = EIP,
	.return_value = EAX,
	.callee_saved = REGISTER_LIST(EBX, EBP, ESI, EDI),
	.entry_cfa_offset = 4,
};
