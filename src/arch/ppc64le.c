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

enum effect {
	PLAIN_STEP,
	PUSHES_FRAME,
	POPS_FRAME,
	READS_LINK,
	STORES_LINK,
	WRITES_LINK,
	CALLS,
	JUMPS,
	JUMPS_ANYWHERE,
	RETURNS,
	IS_DATA,
};

enum {
	INSTRUCTION_SIZE = 4,
	LONGEST_PROLOGUE = 32,
	LONGEST_LOOK_AHEAD = 512,
	LINK_SAVE_OFFSET = 16,
};

/* 0, which is no instruction, outside the code. */
static uint32_t instruction_at(struct bytes code, size_t offset)
{
	struct cursor cursor = cursor_over(bytes_part(code, offset, INSTRUCTION_SIZE), false);
	return cursor_u32(&cursor);
}

static enum effect effect_of(uint32_t instruction)
{
	static const struct {
		uint32_t mask;
		uint32_t value;
		enum effect effect;
	} effects[] = {
		{0xffff0003, 0xf8210001, PUSHES_FRAME},	  /* stdu r1, N(r1) */
		{0xffff07ff, 0x7c21016a, PUSHES_FRAME},	  /* stdux r1, r1, rN */
		{0xffe00000, 0x38200000, POPS_FRAME},	  /* addi r1, rN, N */
		{0xffe00003, 0xe8200000, POPS_FRAME},	  /* ld r1, N(rN) */
		{0xfc1f07ff, 0x7c010378, POPS_FRAME},	  /* mr r1, rN */
		{0xffffffff, 0x7c0802a6, READS_LINK},	  /* mflr r0 */
		{0xffff0003, 0xf8010000, STORES_LINK},	  /* std r0, N(r1) */
		{0xfc1fffff, 0x7c0803a6, WRITES_LINK},	  /* mtlr rN */
		{0xfc000001, 0x48000001, CALLS},	  /* bl */
		{0xffffffff, 0x4e800421, CALLS},	  /* bctrl */
		{0xfc000003, 0x48000000, JUMPS},	  /* b */
		{0xffffffff, 0x4e800420, JUMPS_ANYWHERE}, /* bctr */
		{0xfc0007ff, 0x4c000020, RETURNS},	  /* blr, also on a condition */
		{0xffffffff, 0x7fe00008, IS_DATA},	  /* trap */
		{0xfc000000, 0x00000000, IS_DATA},
	};
	for (size_t i = 0; i < COUNT_OF(effects); i++)
		if ((instruction & effects[i].mask) == effects[i].value)
			return effects[i].effect;
	return PLAIN_STEP;
}

static bool has_link_to_store(struct bytes code, size_t offset)
{
	for (size_t back = 1; back <= LONGEST_PROLOGUE; back++) {
		enum effect effect =
			effect_of(instruction_at(code, offset - back * INSTRUCTION_SIZE));
		if (effect != PLAIN_STEP && effect != PUSHES_FRAME)
			return effect == READS_LINK;
	}
	return false;
}

static enum frame_phase phase_of(bool has_frame, bool is_link_saved)
{
	if (has_frame)
		return is_link_saved ? PHASE_LINKED : PHASE_STORED;
	return is_link_saved ? PHASE_POPPED : PHASE_NO_FRAME;
}

/* Any way on from an instruction ends in a call or a return, and does first what is still undone.
 */
static enum frame_phase chain_phase_at(struct bytes code, size_t offset)
{
	bool will_save = has_link_to_store(code, offset), will_pop = false, will_load = false;
	for (size_t step = 0; step < LONGEST_LOOK_AHEAD; step++, offset += INSTRUCTION_SIZE) {
		uint32_t instruction = instruction_at(code, offset);
		enum effect effect = effect_of(instruction);
		will_save |= effect == READS_LINK && !will_load;
		will_pop |= effect == POPS_FRAME;
		will_load |= effect == WRITES_LINK;
		if (effect == CALLS)
			return phase_of(true, !will_save);
		/* A tail call ends at the prologue of its callee. */
		if (effect == RETURNS || effect == PUSHES_FRAME ||
		    (effect == JUMPS_ANYWHERE && (will_pop || will_load)))
			return phase_of(will_pop, will_load && !will_save);
		if (effect == JUMPS_ANYWHERE || effect == IS_DATA)
			break;
		if (effect == JUMPS)
			offset += (size_t)((int32_t)(instruction << 6) / 64 - INSTRUCTION_SIZE);
	}
	return PHASE_UNKNOWN;
}

static const struct arch_frames frames = {
	.chained_link_offset = LINK_SAVE_OFFSET,
	.chain_phase_at = chain_phase_at,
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
