#include "arch/machines.h"

/* clang-format off */
enum { FP = 29, LR, SP, PC };

static const struct arch_register registers[] = {
	SERIES_0_15(PLAIN, "x"), SERIES_16_30(PLAIN, "x"), PLAIN("sp"), PLAIN("pc"), SPECIAL("elr"),
	[46] = SPECIAL("vg"), WIDE("ffr"), SERIES_0_15(WIDE, "p"),
	[64] = SERIES_0_31(WIDE, "v"), SERIES_0_31(WIDE, "z"),
};
/* clang-format on */

#define USER_REGISTERS REGISTER_LIST(NUMBERS_0_31, LAYOUT_PC)

static const struct signal_trampoline trampolines[] = {{
	.code = CODE("\x68\x11\x80\xd2\x01\0\0\xd4"), /* mov x8, #rt_sigreturn; svc #0 */
	.context_offset = 128 + 176 + 8, /* siginfo, head of ucontext, fault address. */
	.layout = USER_REGISTERS,
}};

enum {
	INSTRUCTION_SIZE = 4,
	LONGEST_PROLOGUE = 32, /* In instructions. */
	LONGEST_STUB = 5,
	ADRP_PAGE_SIZE = 4096,
};

static const uint32_t RET = 0xd65f03c0;

/* What holds once an instruction has run. Control may reach the next of a jump from anywhere. */
static const struct {
	uint32_t mask;
	uint32_t value;
	enum frame_phase phase;
} effects[] = {
	{0xfe407fff, 0xa8007bfd, PHASE_STORED},	 /* stp x29, x30, [sp ...] */
	{0xfe407fff, 0xa8407bfd, PHASE_POPPED},	 /* ldp x29, x30, [sp ...] */
	{0xffc003ff, 0x910003fd, PHASE_LINKED},	 /* add x29, sp, #N */
	{0x7c000000, 0x14000000, PHASE_UNKNOWN}, /* b, bl */
	{0xfe000000, 0xd6000000, PHASE_UNKNOWN}, /* br, blr, ret */
	{0xffe0001f, 0xd4200000, PHASE_UNKNOWN}, /* brk */
	{0xffff0000, 0x00000000, PHASE_UNKNOWN}, /* udf */
};

static uint32_t instruction_at(struct bytes code, size_t offset)
{
	struct cursor cursor = cursor_over(code, false);
	cursor_take(&cursor, offset);
	return cursor_u32(&cursor);
}

static enum frame_phase phase_at(struct bytes code, size_t offset)
{
	if (instruction_at(code, offset) == RET)
		return PHASE_NO_FRAME;
	for (size_t back = 1; back <= LONGEST_PROLOGUE && back * INSTRUCTION_SIZE <= offset;
	     back++) {
		uint32_t instruction = instruction_at(code, offset - back * INSTRUCTION_SIZE);
		for (size_t i = 0; i < COUNT_OF(effects); i++)
			if ((instruction & effects[i].mask) == effects[i].value)
				return effects[i].phase;
	}
	return PHASE_UNKNOWN;
}

static uint64_t bit_field(uint32_t instruction, unsigned lowest, unsigned width)
{
	return instruction >> lowest & ((UINT32_C(1) << width) - 1);
}

/* A stub starts with: adrp x16, page; ldr x17, [x16, #offset]. Its slot lies after it. */
static uint64_t plt_slot(struct bytes stubs, uint64_t start, size_t offset)
{
	const uint32_t adrp_mask = 0x9f00001f, adrp_x16 = 0x90000010;
	for (size_t back = 0; back < LONGEST_STUB && back * INSTRUCTION_SIZE <= offset; back++) {
		size_t at = offset - back * INSTRUCTION_SIZE;
		uint32_t adrp = instruction_at(stubs, at);
		if ((adrp & adrp_mask) != adrp_x16)
			continue;
		uint64_t pages = bit_field(adrp, 5, 19) << 2 | bit_field(adrp, 29, 2);
		uint64_t words = bit_field(instruction_at(stubs, at + INSTRUCTION_SIZE), 10, 12);
		return ((start + at) / ADRP_PAGE_SIZE + pages) * ADRP_PAGE_SIZE +
		       words * sizeof(uint64_t);
	}
	return 0;
}

static const struct arch_frames frames = {
	.core_layout = USER_REGISTERS,
	.core_vector_layout = {.first = 64, .count = 32, .callee_saved = 0xff00},
	.perf_layout = USER_REGISTERS,
	.trampolines = trampolines,
	.trampoline_count = COUNT_OF(trampolines),
	.records = RECORDS_USUAL,
	.phase_at = phase_at,
	.plt_header_size = 32,
	.plt_alignment = INSTRUCTION_SIZE,
	.plt_slot = plt_slot,
	.address_widths = REGISTER_LIST(48, 47, 42, 39),
};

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
	.frames = &frames,
};
