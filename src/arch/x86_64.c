#include "arch/machines.h"

/* clang-format off */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };
enum { PLT_ENTRY_SIZE = 16 };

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

static const struct signal_trampoline trampolines[] = {{
	.code = CODE("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"), /* mov $rt_sigreturn, %rax; syscall */
	.context_offset = 40,				/* Of uc_mcontext in ucontext. */
	.layout = REGISTER_LIST(R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX,
				RCX, RSP, LAYOUT_PC),
}};

static bool has_code_at(struct bytes code, size_t offset, struct bytes wanted)
{
	return offset <= code.size && wanted.size <= code.size - offset &&
	       memcmp(code.data + offset, wanted.data, wanted.size) == 0;
}

enum frame_phase x86_phase_at(struct bytes code, size_t offset)
{
	static const struct bytes ret = CODE("\xc3");
	/* push %rbp; mov %rsp, %rbp, and the same in 32 bits. The push takes one byte. */
	static const struct bytes prologues[] = {CODE("\x55\x48\x89\xe5"), CODE("\x55\x89\xe5")};

	for (size_t i = 0; i < COUNT_OF(prologues); i++) {
		if (has_code_at(code, offset, prologues[i]))
			return PHASE_NO_FRAME;
		if (offset > 0 && has_code_at(code, offset - 1, prologues[i]))
			return PHASE_STORED;
	}
	return has_code_at(code, offset, ret) ? PHASE_NO_FRAME : PHASE_UNKNOWN;
}

static uint64_t plt_slot(struct bytes stubs, uint64_t start, size_t offset)
{
	/* jmp *slot(%rip): bare, after endbr64, and with a bnd prefix too. */
	static const struct bytes jumps[] = {CODE("\xff\x25"), CODE("\xf3\x0f\x1e\xfa\xff\x25"),
					     CODE("\xf3\x0f\x1e\xfa\xf2\xff\x25")};

	offset -= offset % PLT_ENTRY_SIZE;
	for (size_t i = 0; i < COUNT_OF(jumps); i++) {
		if (!has_code_at(stubs, offset, jumps[i]))
			continue;
		struct cursor cursor = cursor_over(stubs, false);
		cursor_take(&cursor, offset + jumps[i].size);
		int64_t distance = (int32_t)cursor_u32(&cursor);
		return start + (uint64_t)(cursor.at - stubs.data + distance);
	}
	return 0;
}

static const struct arch_frames frames = {
	.core_layout = REGISTER_LIST(R15, R14, R13, R12, RBP, RBX, R11, R10, R9, R8, RAX, RCX, RDX,
				     RSI, RDI, LAYOUT_SKIP, LAYOUT_PC, LAYOUT_SKIP, LAYOUT_SKIP,
				     RSP, LAYOUT_SKIP, LAYOUT_THREAD_POINTER),
	.core_vector_layout = {.first = RIP + 1, .count = 16, .offset = 160},
	.perf_layout = REGISTER_LIST(RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, LAYOUT_PC, SKIP_4,
				     LAYOUT_SKIP, LAYOUT_SKIP, LAYOUT_SKIP, R8, R9, R10, R11, R12,
				     R13, R14, R15),
	.trampolines = trampolines,
	.trampoline_count = COUNT_OF(trampolines),
	.records = RECORDS_OPTIONAL,
	.phase_at = x86_phase_at,
	.plt_header_size = PLT_ENTRY_SIZE,
	.plt_alignment = PLT_ENTRY_SIZE,
	.plt_slot = plt_slot,
};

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
	.frames = &frames,
};
