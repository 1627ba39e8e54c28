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

#define SIGCONTEXT                                                                                 \
	REGISTER_LIST(SKIP_4, EDI, ESI, EBP, ESP, EBX, EDX, ECX, EAX, LAYOUT_SKIP, LAYOUT_SKIP,    \
		      LAYOUT_PC)

static const struct signal_trampoline trampolines[] = {
	{
		.code = CODE("\x58\xb8\x77\0\0\0\xcd\x80"), /* pop; mov $sigreturn; int $0x80 */
		.context_offset = 4,			    /* After the handler's argument. */
		.layout = SIGCONTEXT,
	},
	{
		.code = CODE("\xb8\xad\0\0\0\xcd\x80"), /* mov $rt_sigreturn; int $0x80 */
		.context_offset = 12 + 128 + 20,	/* Arguments, siginfo, head of ucontext. */
		.layout = SIGCONTEXT,
	},
};

static const struct arch_frames frames = {
	.core_layout = REGISTER_LIST(EBX, ECX, EDX, ESI, EDI, EBP, EAX, SKIP_4, LAYOUT_SKIP,
				     LAYOUT_PC, LAYOUT_SKIP, LAYOUT_SKIP, ESP),
	.perf_layout = REGISTER_LIST(EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, LAYOUT_PC),
	.trampolines = trampolines,
	.trampoline_count = COUNT_OF(trampolines),
	.records = RECORDS_OPTIONAL,
	.phase_at = x86_phase_at,
	.plt_header_size = 16,
	.plt_alignment = 16,
};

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
	.frames = &frames,
};
