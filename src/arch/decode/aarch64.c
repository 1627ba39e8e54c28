/*
 * Capstone 4 misreports which operands an instruction writes, and lacks the authenticated branches.
 * So it gives the operands, and the word and the mnemonic give the rest.
 */
#include "arch/decode/engines.h"

#include <capstone.h>

enum {
	FRAME_POINTER = 29,
	LINK_REGISTER,
	STACK_POINTER,
	ZERO_REGISTER = STACK_POINTER, /* In most fields of a word. */
};

static const uint32_t all_flags = 0xf0000000;

static uint32_t field(uint32_t word, unsigned lowest, unsigned width)
{
	return word >> lowest & ((UINT32_C(1) << width) - 1);
}

static uint64_t target_in(uint32_t word, unsigned lowest, unsigned width, uint64_t address)
{
	int32_t words = (int32_t)(field(word, lowest, width) << (32 - width)) >> (32 - width);
	return address + (uint64_t)words * sizeof(word);
}

static struct condition flag_condition(uint32_t encoded)
{
	static const enum condition_code codes[] = {
		CONDITION_EQUAL, CONDITION_ABOVE_OR_EQUAL,   CONDITION_NEGATIVE, CONDITION_OVERFLOW,
		CONDITION_ABOVE, CONDITION_GREATER_OR_EQUAL, CONDITION_GREATER,	 CONDITION_NONE,
	};
	struct condition condition = {.code = codes[encoded >> 1]};
	return encoded & 1 ? condition_opposite(condition) : condition;
}

static struct condition register_condition(uint32_t word, uint64_t bits)
{
	int tested = (int)field(word, 0, 5);
	return (struct condition){field(word, 24, 1) ? CONDITION_ANY_BIT_SET : CONDITION_BITS_CLEAR,
				  tested, tested == ZERO_REGISTER ? 0 : bits};
}

static void set_branch(struct instruction *instruction, struct condition condition, uint64_t target)
{
	instruction->condition = condition;
	instruction->is_conditional = condition.code != CONDITION_NONE;
	set_transfer(instruction, FLOW_JUMP, target);
}

static void classify_flow(uint32_t word, struct instruction *instruction)
{
	static const enum flow via_register[] = {FLOW_INDIRECT_JUMP, FLOW_CALL,	  FLOW_RETURN,
						 FLOW_UNDECODABLE,   FLOW_RETURN, FLOW_RETURN};
	uint64_t address = instruction->address;
	uint32_t top = field(word, 31, 1);
	if ((word & 0x7c000000) == 0x14000000) /* b, bl */
		set_transfer(instruction, top ? FLOW_CALL : FLOW_JUMP,
			     target_in(word, 0, 26, address));
	else if ((word & 0xff000000) == 0x54000000) /* b.cond */
		set_branch(instruction, flag_condition(field(word, 0, 4)),
			   target_in(word, 5, 19, address));
	else if ((word & 0x7e000000) == 0x34000000) /* cbz, cbnz */
		set_branch(instruction, register_condition(word, top ? UINT64_MAX : UINT32_MAX),
			   target_in(word, 5, 19, address));
	else if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
		set_branch(instruction,
			   register_condition(word, UINT64_C(1) << (top << 5 | field(word, 19, 5))),
			   target_in(word, 5, 14, address));
	else if ((word & 0xfe1f0000) == 0xd61f0000 && field(word, 21, 3) < COUNT_OF(via_register))
		instruction->flow = via_register[field(word, 21, 3)];
	else if (word >> 16 == 0 || IS_ONE_OF(instruction->mnemonic, "brk", "hlt")) /* udf */
		instruction->flow = FLOW_TRAP;
	else if (word == 0xd503201f)
		instruction->flow = FLOW_NOP;
}

static bool is_load_or_store(uint32_t word)
{
	return (word & 0x0a000000) == 0x08000000;
}

static enum operation operation_of(uint32_t word, const char *name)
{
	if ((word & 0xffffff3f) == 0xd503241f || (word & 0xffffffbf) == 0xd503233f)
		return OPERATION_LANDING_PAD;
	if (is_load_or_store(word)) {
		if (starts_with(name, "ldrs") || starts_with(name, "ldurs"))
			return OPERATION_SIGN_EXTEND;
		bool is_single = starts_with(name, "ldr") || starts_with(name, "ldur") ||
				 starts_with(name, "str") || starts_with(name, "stur");
		return is_single ? OPERATION_MOVE : OPERATION_OTHER;
	}
	static const struct {
		const char *names[8];
		enum operation operation;
	} known[] = {
		{{"mov", "movz", "uxtb", "uxth"}, OPERATION_MOVE},
		{{"add", "adds"}, OPERATION_ADD},
		{{"cmp"}, OPERATION_COMPARE},
		{{"adr", "adrp"}, OPERATION_ADDRESS},
		{{"sub", "subs"}, OPERATION_SUBTRACT},
		{{"and", "ands"}, OPERATION_AND},
		{{"orr"}, OPERATION_OR},
		{{"eor"}, OPERATION_XOR},
		{{"tst"}, OPERATION_TEST},
		{{"sxtb", "sxth", "sxtw"}, OPERATION_SIGN_EXTEND},
		{{"cset", "csetm"}, OPERATION_SET},
	};
	if ((word & 0x1fe00000) == 0x1a400000 || (word & 0xff200c00) == 0x1e200400)
		return OPERATION_CONDITIONAL_COMPARE;
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (is_one_of(name, known[i].names))
			return known[i].operation;
	bool selects = (word & 0x3fe00800) == 0x1a800000 || (word & 0xff200c00) == 0x1e200c00;
	return selects ? OPERATION_SELECT : OPERATION_OTHER;
}

static int16_t number_of(arm64_reg name, uint8_t *size)
{
	bool is_word = (name >= ARM64_REG_W0 && name <= ARM64_REG_W30) || name == ARM64_REG_WSP ||
		       name == ARM64_REG_WZR;
	*size = is_word ? sizeof(uint32_t) : sizeof(uint64_t);
	if (name == ARM64_REG_SP || name == ARM64_REG_WSP)
		return STACK_POINTER;
	if (name == ARM64_REG_X29 || name == ARM64_REG_X30)
		return name == ARM64_REG_X29 ? FRAME_POINTER : LINK_REGISTER;
	if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28)
		return (int16_t)(name - ARM64_REG_X0);
	if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30)
		return (int16_t)(name - ARM64_REG_W0);
	return NO_REGISTER;
}

static struct operand operand_of(const cs_arm64_op *given)
{
	struct operand operand = {.base = NO_REGISTER,
				  .index = NO_REGISTER,
				  .is_signed = given->ext >= ARM64_EXT_SXTB,
				  .is_read = true};
	bool is_plain = given->shift.type <= ARM64_SFT_LSL;
	if (given->type == ARM64_OP_IMM && is_plain) {
		operand.kind = OPERAND_IMMEDIATE;
		operand.value = (int64_t)((uint64_t)given->imm << given->shift.value % 64);
		return operand;
	}
	operand.shift = (uint8_t)given->shift.value;
	if (given->type == ARM64_OP_MEM) {
		operand.kind = OPERAND_MEMORY;
		operand.base = number_of(given->mem.base, &operand.size);
		operand.index = number_of(given->mem.index, &operand.size);
		operand.value = given->mem.disp;
	} else if (given->type == ARM64_OP_REG) {
		operand.base = number_of(given->reg, &operand.size);
		if (given->reg == ARM64_REG_XZR || given->reg == ARM64_REG_WZR)
			operand.kind = OPERAND_IMMEDIATE;
		else if (operand.base != NO_REGISTER && is_plain)
			operand.kind = OPERAND_REGISTER;
		if (given->ext != ARM64_EXT_INVALID)
			operand.size = (uint8_t)(1 << (given->ext - ARM64_EXT_UXTB) % 4);
	}
	return operand;
}

/* How many operands, from the first, receive a result. */
static unsigned result_count(uint32_t word, const struct instruction *instruction)
{
	const char *name = instruction->mnemonic;
	if (is_load_or_store(word) && name[0] == 'l')
		return strchr(name, 'p') && !starts_with(name, "ldap") ? 2 : 1;
	if (is_load_or_store(word))
		return strchr(name, 'x') ? 1 : 0;
	return instruction->flow == FLOW_PLAIN &&
	       !IS_ONE_OF(name, "cmp", "cmn", "tst", "ccmp", "ccmn", "sys", "hint");
}

/* 0 for a vector's. */
static uint8_t access_size(const char *name, const struct operand *first, unsigned results)
{
	switch (name[strlen(name) - 1]) {
	case 'b':
		return 1;
	case 'h':
		return 2;
	case 'w':
		return results == 2 ? 8 : 4;
	default:
		return first->kind == OPERAND_OTHER ? 0
						    : (uint8_t)(first->size << (name[2] == 'p'));
	}
}

/* Capstone gives an address that is relative to the instruction as an immediate. */
static void describe_access(uint32_t word, unsigned results, struct instruction *instruction)
{
	const char *name = instruction->mnemonic;
	bool is_literal = (word & 0x3b000000) == 0x18000000;
	struct operand *operands = instruction->operands;
	if (is_literal || instruction->operation == OPERATION_ADDRESS)
		operands[1].kind = OPERAND_MEMORY;
	for (unsigned i = 0; i < instruction->operand_count; i++) {
		if (operands[i].kind != OPERAND_MEMORY)
			continue;
		operands[i].is_read = name[0] == 'l';
		operands[i].is_written = name[0] == 's';
		operands[i].size = access_size(name, &operands[0], results);
	}
	if (IS_ONE_OF(name, "sxtb", "sxth", "uxtb", "uxth"))
		operands[1].size = access_size(name, &operands[0], results);
}

static void add_operands(uint32_t word, const cs_arm64 *given, struct instruction *instruction)
{
	const char *name = instruction->mnemonic;
	unsigned results = result_count(word, instruction);
	for (unsigned i = 0; i < given->op_count; i++) {
		struct operand operand = operand_of(&given->operands[i]);
		if (i < results && operand.kind != OPERAND_MEMORY) {
			operand.is_written = true;
			operand.is_read = IS_ONE_OF(name, "movk", "bfi", "bfxil", "bfm");
		}
		if (operand.kind == OPERAND_MEMORY && given->writeback)
			instruction->registers_written |= register_bit(operand.base);
		/* Only a list of vectors is longer, and what follows it matters more. */
		if (instruction->operand_count == MOST_OPERANDS)
			memmove(instruction->operands, instruction->operands + 1,
				--instruction->operand_count * sizeof(operand));
		instruction->operands[instruction->operand_count++] = operand;
	}
	describe_access(word, results, instruction);
	for (unsigned i = 0; i < instruction->operand_count; i++)
		add_operand_effects(instruction, &instruction->operands[i]);

	bool is_hint = (word & 0xfffff01f) == 0xd503201f;
	bool signs_return = is_hint && (field(word, 8, 4) == 3 || field(word, 5, 7) == 7);
	if (instruction->flow == FLOW_CALL || signs_return)
		instruction->registers_written |= register_bit(LINK_REGISTER);
	if ((instruction->flow == FLOW_RETURN && given->op_count == 0) || signs_return)
		instruction->registers_read |= register_bit(LINK_REGISTER);
	if (IS_ONE_OF(name, "svc", "hvc", "smc"))
		instruction->registers_written |= register_bit(0);
	bool tests_flags = condition_is_known(instruction->condition) &&
			   !condition_tests_register(instruction->condition);
	if (tests_flags || (word & 0x1fe0fc00) == 0x1a000000) /* adc, sbc */
		instruction->flags_read = all_flags;
	if (instruction->operation == OPERATION_CONDITIONAL_COMPARE ||
	    (word & 0xffffffe0) == 0xd51b4200 || /* msr nzcv */
	    IS_ONE_OF(name, "cmp", "cmn", "tst", "adds", "subs", "ands", "bics", "adcs", "sbcs",
		      "negs", "ngcs", "fcmp", "fcmpe"))
		instruction->flags_written = all_flags;
	instruction->has_operands = true;
}

/* Newer versions of Capstone decode these, but their names do not tell what they write. */
static bool has_irregular_operands(uint32_t word)
{
	return (word & 0x3b200c00) == 0x38200000 || /* ldadd, swp and their kin */
	       (word & 0x3f207c00) == 0x08207c00 || /* cas */
	       (word & 0x3b200c00) == 0x19000400 || /* cpy, set */
	       (word & 0x1e000000) == 0x04000000;   /* SVE */
}

void aarch64_describe(uint32_t word, const cs_insn *decoded, enum decoding depth,
		      struct instruction *instruction)
{
	instruction->encoding.aarch64 = word;
	classify_flow(word, instruction);
	if (!decoded)
		return;
	enum operation operation = operation_of(word, instruction->mnemonic);
	instruction->operation = operation;
	if (operation == OPERATION_SELECT || operation == OPERATION_CONDITIONAL_COMPARE)
		instruction->condition = flag_condition(field(word, 12, 4));
	else if (operation == OPERATION_SET)
		instruction->condition = condition_opposite(flag_condition(field(word, 12, 4)));
	if (depth == DECODE_OPERANDS && !has_irregular_operands(word))
		add_operands(word, &decoded->detail->arm64, instruction);
}
