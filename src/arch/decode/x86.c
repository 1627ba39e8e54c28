#include "arch/decode/engines.h"

#include <Zydis/Zydis.h>

enum {
	ARITHMETIC_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF |
			   ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF,
	LONGEST_SPELLING = 256,
};

static bool is_long_mode(const ZydisDecodedInstruction *decoded)
{
	return decoded->machine_mode == ZYDIS_MACHINE_MODE_LONG_64;
}

/* i386's DWARF numbers follow the encoding, and x86-64's first eight do not. */
static int16_t number_of(const ZydisDecodedInstruction *decoded, ZydisRegister name)
{
	static const int16_t long_numbers[] = {0, 2, 1,	 3,  7,	 6,  4,	 5,
					       8, 9, 10, 11, 12, 13, 14, 15};
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
	if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
		return NO_REGISTER;
	size_t encoded = whole - ZYDIS_REGISTER_RAX;
	if (is_long_mode(decoded))
		return long_numbers[encoded];
	return (int16_t)encoded;
}

static uint8_t prefix_of(uint8_t byte)
{
	switch (byte) {
	case 0xf0:
		return PREFIX_LOCK;
	case 0x26:
	case 0x2e:
	case 0x36:
	case 0x3e:
		return PREFIX_FLAT_SEGMENT;
	case 0x66:
		return PREFIX_OPERAND_SIZE;
	default:
		return 0;
	}
}

static struct x86_encoding encoding_of(const ZydisDecodedInstruction *decoded)
{
	struct x86_encoding encoding = {
		.map = (uint8_t)decoded->opcode_map,
		.opcode = decoded->opcode,
		.mod = decoded->raw.modrm.mod,
		.reg = decoded->raw.modrm.reg,
		.rm = decoded->raw.modrm.rm,
	};
	for (unsigned i = 0; i < decoded->raw.prefix_count; i++)
		encoding.prefixes |= prefix_of(decoded->raw.prefixes[i].value);
	if (decoded->attributes & ZYDIS_ATTRIB_HAS_VEX)
		encoding.prefixes |= PREFIX_VEX;
	if (decoded->attributes & (ZYDIS_ATTRIB_HAS_EVEX | ZYDIS_ATTRIB_HAS_MVEX))
		encoding.prefixes |= PREFIX_EVEX;
	if (decoded->attributes & ZYDIS_ATTRIB_HAS_XOP)
		encoding.prefixes |= PREFIX_XOP;
	if (decoded->attributes &
	    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
		encoding.prefixes |= PREFIX_REPEAT;
	return encoding;
}

/* jcc, cmovcc and setcc keep the condition in the opcode's low bits, in our order. */
static struct condition condition_of(const ZydisDecodedInstruction *decoded)
{
	enum {
		JCXZ = 0xe3,
	};
	unsigned row = decoded->opcode >> 4;
	bool is_escaped = decoded->opcode_map == ZYDIS_OPCODE_MAP_0F;
	bool is_one_byte = decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;
	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		return (struct condition){0};
	if (is_escaped ? row == 4 || row == 8 || row == 9 : is_one_byte && row == 7)
		return (struct condition){.code = CONDITION_OVERFLOW + (decoded->opcode & 0xf)};
	if (is_one_byte && decoded->opcode == JCXZ)
		return (struct condition){CONDITION_BITS_CLEAR,
					  number_of(decoded, ZYDIS_REGISTER_CX),
					  UINT64_MAX >> (64 - decoded->address_width)};
	return (struct condition){0};
}

static enum operation operation_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
		return OPERATION_MOVE;
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CWDE:
	case ZYDIS_MNEMONIC_CDQE:
		return OPERATION_SIGN_EXTEND;
	case ZYDIS_MNEMONIC_LEA:
		return OPERATION_ADDRESS;
	case ZYDIS_MNEMONIC_ADD:
		return OPERATION_ADD;
	case ZYDIS_MNEMONIC_SUB:
		return OPERATION_SUBTRACT;
	case ZYDIS_MNEMONIC_AND:
		return OPERATION_AND;
	case ZYDIS_MNEMONIC_OR:
		return OPERATION_OR;
	case ZYDIS_MNEMONIC_XOR:
		return OPERATION_XOR;
	case ZYDIS_MNEMONIC_CMP:
		return OPERATION_COMPARE;
	case ZYDIS_MNEMONIC_TEST:
		return OPERATION_TEST;
	case ZYDIS_MNEMONIC_ENDBR32:
	case ZYDIS_MNEMONIC_ENDBR64:
		return OPERATION_LANDING_PAD;
	default:
		return decoded->meta.category == ZYDIS_CATEGORY_CMOV	? OPERATION_SELECT
		       : decoded->meta.category == ZYDIS_CATEGORY_SETCC ? OPERATION_SET
									: OPERATION_OTHER;
	}
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
	bool is_direct = decoded->raw.imm[0].is_relative;
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT3:
		return FLOW_TRAP;
	case ZYDIS_MNEMONIC_NOP:
		return FLOW_NOP;
	case ZYDIS_MNEMONIC_CALL:
		return FLOW_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	default:
		if (decoded->meta.category == ZYDIS_CATEGORY_RET ||
		    decoded->meta.category == ZYDIS_CATEGORY_SYSRET)
			return FLOW_RETURN;
		return is_direct ? FLOW_BRANCH : FLOW_PLAIN;
	}
}

static void describe_memory(const ZydisDecodedInstruction *decoded,
			    const ZydisDecodedOperandMem *memory, uint64_t address,
			    struct operand *operand)
{
	operand->kind = OPERAND_MEMORY;
	operand->base = number_of(decoded, memory->base);
	operand->index = number_of(decoded, memory->index);
	operand->shift = memory->scale ? (uint8_t)__builtin_ctz(memory->scale) : 0;
	operand->value = memory->disp.value;
	operand->has_segment =
		memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS;
	if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP)
		operand->value = (int64_t)(address + decoded->length + (uint64_t)operand->value);
	else if (!is_long_mode(decoded) && operand->base == NO_REGISTER)
		operand->value = (uint32_t)operand->value;
}

static struct operand operand_of(const ZydisDecodedInstruction *decoded,
				 const ZydisDecodedOperand *given,
				 const struct instruction *instruction)
{
	struct operand operand = {
		.base = NO_REGISTER,
		.index = NO_REGISTER,
		.size = (uint8_t)(given->size / 8),
		/* What a conditional move leaves alone is part of its result. */
		.is_read = given->actions &
			   (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE),
		.is_written = given->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
	};
	if (given->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		operand.base = number_of(decoded, given->reg.value);
		operand.kind = operand.base == NO_REGISTER ? OPERAND_OTHER : OPERAND_REGISTER;
	} else if (given->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		operand.kind = OPERAND_IMMEDIATE;
		operand.value =
			given->imm.is_relative ? (int64_t)instruction->target : given->imm.value.s;
	} else if (given->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		describe_memory(decoded, &given->mem, instruction->address, &operand);
		operand.is_read = given->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	}
	return operand;
}

static void add_operands(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *given,
			 struct instruction *instruction)
{
	/* cltq names no operand, but has the two of any other move. */
	unsigned shown = instruction->operation == OPERATION_SIGN_EXTEND
				 ? 2
				 : decoded->operand_count_visible;
	for (unsigned i = 0; i < decoded->operand_count; i++) {
		struct operand operand = operand_of(decoded, &given[i], instruction);
		add_operand_effects(instruction, &operand);
		if (i < shown && i < MOST_OPERANDS)
			instruction->operands[instruction->operand_count++] = operand;
	}
	if (decoded->meta.category == ZYDIS_CATEGORY_SYSCALL ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_INT)
		instruction->registers_written |=
			register_bit(number_of(decoded, ZYDIS_REGISTER_AX));
	const ZydisAccessedFlags *flags = decoded->cpu_flags;
	if (!flags)
		return;
	instruction->flags_read = flags->tested & ARITHMETIC_FLAGS;
	instruction->flags_written =
		(flags->modified | flags->set_0 | flags->set_1 | flags->undefined) &
		ARITHMETIC_FLAGS;
}

static void start_zydis(bool is_64_bit, ZydisDecoder *zydis)
{
	ZydisDecoderInit(zydis,
			 is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
}

void x86_read(bool is_64_bit, struct bytes code, enum decoding depth,
	      struct instruction *instruction)
{
	ZydisDecoder zydis;
	ZydisDecoderContext context;
	ZydisDecodedInstruction decoded;
	start_zydis(is_64_bit, &zydis);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&zydis, &context, code.data, code.size,
						      &decoded)))
		return;
	instruction->size = decoded.length;
	instruction->mnemonic = ZydisMnemonicGetString(decoded.mnemonic);
	instruction->flow = flow_of(&decoded);
	instruction->is_conditional = instruction->flow == FLOW_BRANCH;
	instruction->operation = operation_of(&decoded);
	instruction->condition = condition_of(&decoded);
	instruction->encoding.x86 = encoding_of(&decoded);
	if (decoded.raw.imm[0].is_relative) {
		uint64_t target =
			instruction->address + decoded.length + decoded.raw.imm[0].value.u;
		set_transfer(instruction, instruction->flow, is_64_bit ? target : (uint32_t)target);
	}
	if (depth == DECODE_FLOW)
		return;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	instruction->has_operands = ZYAN_SUCCESS(ZydisDecoderDecodeOperands(
		&zydis, &context, &decoded, operands, ZYDIS_MAX_OPERAND_COUNT));
	if (instruction->has_operands && instruction->flow != FLOW_NOP)
		add_operands(&decoded, operands, instruction);
}

void x86_spell(bool is_64_bit, struct bytes code, struct text *text)
{
	ZydisDecoder zydis;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	start_zydis(is_64_bit, &zydis);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&zydis, code.data, code.size, &decoded, operands)))
		return;
	/* Zydis gives a long nop a register too, which no assembler writes. */
	if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP && decoded.operand_count_visible > 1)
		decoded.operand_count_visible = 1;
	ZydisFormatter formatter;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	formatter.force_memory_size = true;
	formatter.hex_uppercase = false;
	formatter.disp_padding = formatter.imm_padding = ZYDIS_PADDING_DISABLED;
	formatter.addr_padding_relative = formatter.addr_padding_absolute = ZYDIS_PADDING_DISABLED;
	char spelt[LONGEST_SPELLING];
	if (ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
		    &formatter, &decoded, operands, decoded.operand_count_visible, spelt,
		    sizeof(spelt), ZYDIS_RUNTIME_ADDRESS_NONE, NULL)))
		text_append(text, spelt);
}
