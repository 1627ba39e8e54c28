#include "arch/decode/engines.h"
#include "base/parallel.h"

#include <capstone.h>
#include <elf.h>
#include <stdlib.h>

struct capstone {
	const struct machine *machine;
	csh handle;
	cs_insn *decoded;
	bool big_endian;
	bool is_thumb;
	bool knows_last;
};

struct machine {
	uint16_t elf_machine;
	uint8_t address_size;
	uint8_t fixed_size; /* 0 where instructions vary in size. */
	bool code_follows_data_order;
	cs_arch arch;
	cs_mode mode;
	/* Capstone's groups are uneven between machines and versions, so each has its own. */
	void (*classify)(const struct capstone *capstone, struct instruction *instruction);
};

static bool arm_has_register(const cs_arm *arm, arm_reg wanted, cs_ac_type access)
{
	for (unsigned i = 0; i < arm->op_count; i++) {
		const cs_arm_op *operand = &arm->operands[i];
		if (operand->type == ARM_OP_REG && operand->reg == (int)wanted &&
		    (operand->access & access))
			return true;
	}
	return false;
}

static void classify_arm(const struct capstone *capstone, struct instruction *instruction)
{
	const cs_arm *arm = &capstone->decoded->detail->arm;
	const cs_arm_op *last = &arm->operands[arm->op_count ? arm->op_count - 1 : 0];
	unsigned id = capstone->decoded->id;
	bool tests_register = id == ARM_INS_CBZ || id == ARM_INS_CBNZ;
	bool has_condition = arm->cc != ARM_CC_AL && arm->cc != ARM_CC_INVALID;

	if (id == ARM_INS_B || tests_register) {
		instruction->is_conditional = has_condition || tests_register;
		set_transfer(instruction, FLOW_JUMP, (uint32_t)last->imm);
		return;
	}
	if (id == ARM_INS_BL || id == ARM_INS_BLX) {
		instruction->flow = FLOW_CALL;
		if (last->type == ARM_OP_IMM)
			set_transfer(instruction, FLOW_CALL, (uint32_t)last->imm);
	} else if (id == ARM_INS_BX) {
		instruction->flow = last->reg == ARM_REG_LR ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
	} else if (id == ARM_INS_TBB || id == ARM_INS_TBH) {
		instruction->flow = FLOW_INDIRECT_JUMP;
	} else if (arm_has_register(arm, ARM_REG_PC, CS_AC_WRITE)) {
		bool pops = id == ARM_INS_POP ||
			    (last->type == ARM_OP_REG && last->reg == ARM_REG_LR) ||
			    (id == ARM_INS_LDR && arm->operands[1].mem.base == ARM_REG_SP);
		instruction->flow = pops ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
	} else if (id == ARM_INS_UDF || id == ARM_INS_BKPT || id == ARM_INS_TRAP) {
		instruction->flow = FLOW_TRAP;
	} else if (starts_with(instruction->mnemonic, "nop")) {
		instruction->flow = FLOW_NOP;
	}
	instruction->is_conditional = has_condition && instruction->flow > FLOW_NOP;
}

/* PowerPC's four branches go by hundreds of names, so the fields of the word tell more. */
static void classify_ppc64(const struct capstone *capstone, struct instruction *instruction)
{
	enum {
		BC = 16,
		B = 18,
		VIA_REGISTER = 19,
		VIA_LR = 16,
		VIA_CTR = 528
	};
	enum {
		LINKS = 1,
		IS_ABSOLUTE = 2,
		ALWAYS = 0x14
	};
	struct cursor cursor = cursor_over(
		(struct bytes){capstone->decoded->bytes, sizeof(uint32_t)}, capstone->big_endian);
	uint32_t word = cursor_u32(&cursor);
	uint32_t opcode = word >> 26, condition = word >> 21, extended = word >> 1 & 0x3ff;
	uint64_t base = word & IS_ABSOLUTE ? 0 : instruction->address;
	enum flow direct = word & LINKS ? FLOW_CALL : FLOW_JUMP;

	if (opcode == B) {
		set_transfer(instruction, direct,
			     base + (uint64_t)((int32_t)(word >> 2 << 8) >> 6));
	} else if (opcode == BC) {
		instruction->is_conditional = (condition & ALWAYS) != ALWAYS;
		set_transfer(instruction, direct, base + (uint64_t)(int16_t)(word >> 2 << 2));
	} else if (opcode == VIA_REGISTER && (extended == VIA_LR || extended == VIA_CTR)) {
		instruction->is_conditional = (condition & ALWAYS) != ALWAYS;
		instruction->flow = word & LINKS	 ? FLOW_CALL
				    : extended == VIA_LR ? FLOW_RETURN
							 : FLOW_INDIRECT_JUMP;
	} else if (IS_ONE_OF(instruction->mnemonic, "trap")) {
		instruction->flow = FLOW_TRAP;
	} else if (IS_ONE_OF(instruction->mnemonic, "nop")) {
		instruction->flow = FLOW_NOP;
	}
}

/* The same holds for s390x, where a mask of conditions follows a branch's first byte. */
static void classify_s390x(const struct capstone *capstone, struct instruction *instruction)
{
	enum {
		BCR = 0x07,
		BC = 0x47,
		NEVER = 0,
		ALWAYS = 0xf,
		LINK_REGISTER = 14
	};
	const cs_insn *decoded = capstone->decoded;
	const cs_sysz *sysz = &decoded->detail->sysz;
	const char *name = instruction->mnemonic;
	uint64_t target = sysz->op_count ? (uint64_t)sysz->operands[sysz->op_count - 1].imm : 0;
	unsigned opcode = decoded->bytes[0], mask = decoded->bytes[1] >> 4;
	unsigned base = decoded->bytes[1] & 0xf;

	if (opcode == BCR || opcode == BC) {
		if (mask == NEVER)
			instruction->flow = FLOW_NOP;
		else if (opcode == BC || base != 0)
			instruction->flow = opcode == BCR && base == LINK_REGISTER
						    ? FLOW_RETURN
						    : FLOW_INDIRECT_JUMP;
		instruction->is_conditional = instruction->flow > FLOW_NOP && mask != ALWAYS;
	} else if (IS_ONE_OF(name, "bras", "brasl")) {
		set_transfer(instruction, FLOW_CALL, target);
	} else if (IS_ONE_OF(name, "bas") || (IS_ONE_OF(name, "basr") && base != 0)) {
		/* With %r0 for its target, basr only saves its own address. */
		instruction->flow = FLOW_CALL;
	} else if (IS_ONE_OF(name, "brc", "brcl") && mask == NEVER) {
		instruction->flow = FLOW_NOP;
	} else if (strchr(name, 'j') || starts_with(name, "brc") || starts_with(name, "brx")) {
		bool is_always = IS_ONE_OF(name, "j", "jg");
		/* Compilers trap by a jump into its own distance, which is no valid instruction. */
		if (target == instruction->address + 2) {
			instruction->flow = is_always ? FLOW_TRAP : instruction->flow;
			return;
		}
		instruction->is_conditional = !is_always;
		set_transfer(instruction, FLOW_JUMP, target);
	}
}

#if CS_API_MAJOR >= 5
/* Capstone gives a RISC-V target as a distance. */
static void classify_riscv64(const struct capstone *capstone, struct instruction *instruction)
{
	const cs_riscv *riscv = &capstone->decoded->detail->riscv;
	const char *name =
		instruction->mnemonic + (starts_with(instruction->mnemonic, "c.") ? 2 : 0);
	const cs_riscv_op *last = &riscv->operands[riscv->op_count ? riscv->op_count - 1 : 0];
	uint64_t target = instruction->address + (uint64_t)last->imm;

	instruction->is_conditional = name[0] == 'b';
	if (instruction->is_conditional || IS_ONE_OF(name, "j"))
		set_transfer(instruction, FLOW_JUMP, target);
	else if (IS_ONE_OF(name, "jal"))
		set_transfer(instruction, FLOW_CALL, target);
	else if (IS_ONE_OF(name, "jalr"))
		instruction->flow = FLOW_CALL;
	else if (IS_ONE_OF(name, "jr"))
		instruction->flow = last->type == RISCV_OP_REG && last->reg == RISCV_REG_RA
					    ? FLOW_RETURN
					    : FLOW_INDIRECT_JUMP;
	else if (IS_ONE_OF(name, "ret", "sret", "mret"))
		instruction->flow = FLOW_RETURN;
	else if (IS_ONE_OF(name, "ebreak", "unimp"))
		instruction->flow = FLOW_TRAP;
	else if (IS_ONE_OF(name, "nop"))
		instruction->flow = FLOW_NOP;
}
#endif

static const struct machine machines[] = {
	{EM_AARCH64, 8, 4, false, CS_ARCH_ARM64, CS_MODE_ARM, NULL},
	{EM_ARM, 4, 4, false, CS_ARCH_ARM, CS_MODE_ARM, classify_arm},
	{EM_PPC64, 8, 4, true, CS_ARCH_PPC, CS_MODE_64, classify_ppc64},
	{EM_S390, 8, 0, true, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, classify_s390x},
#if CS_API_MAJOR >= 5
	{EM_RISCV, 8, 0, false, CS_ARCH_RISCV, CS_MODE_RISCV64 | CS_MODE_RISCVC, classify_riscv64},
#endif
};

static const struct machine *machine_of(const struct arch *arch)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (machines[i].elf_machine == arch->elf_machine &&
		    machines[i].address_size == arch->address_size)
			return &machines[i];
	return NULL;
}

/* Capstone fills global tables with no lock as it opens a handle. */
static cs_err start_capstone(struct capstone *capstone)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	HOLD_LOCK(&lock);
	cs_mode mode = capstone->machine->mode | (capstone->is_thumb ? CS_MODE_THUMB : 0) |
		       (capstone->big_endian ? CS_MODE_BIG_ENDIAN : 0);
	cs_err status = cs_open(capstone->machine->arch, mode, &capstone->handle);
	if (status != CS_ERR_OK)
		return status;
	cs_option(capstone->handle, CS_OPT_DETAIL, CS_OPT_ON);
	capstone->decoded = cs_malloc(capstone->handle);
	return capstone->decoded ? CS_ERR_OK : CS_ERR_MEM;
}

struct dwfind_error *capstone_open(const struct arch *arch, bool big_endian, bool is_thumb,
				   struct capstone **capstone)
{
	const struct machine *machine = machine_of(arch);
	if (!machine)
		return error_new(DWFIND_ERROR_REFUSED, "Capstone %d cannot decode code for %s",
				 CS_API_MAJOR, arch->name);
	CLEANUP(capstone_release) struct capstone *opened = calloc(1, sizeof(*opened));
	TRY_ALLOC(opened);
	opened->machine = machine;
	opened->big_endian = big_endian && machine->code_follows_data_order;
	opened->is_thumb = is_thumb && machine->elf_machine == EM_ARM;

	cs_err status = start_capstone(opened);
	if (status == CS_ERR_MEM)
		return error_no_memory();
	if (status != CS_ERR_OK)
		return error_new(DWFIND_ERROR_REFUSED, "Capstone cannot decode code for %s: %s",
				 arch->name, cs_strerror(status));
	*capstone = TAKE(opened);
	return NULL;
}

void capstone_release(struct capstone **capstone)
{
	if (!*capstone)
		return;
	if ((*capstone)->decoded)
		cs_free((*capstone)->decoded, 1);
	if ((*capstone)->handle)
		cs_close(&(*capstone)->handle);
	free(TAKE(*capstone));
}

void capstone_read(struct capstone *capstone, struct bytes code, enum decoding depth,
		   struct instruction *instruction)
{
	instruction->size = capstone->is_thumb ? 0 : capstone->machine->fixed_size;
	/* On s390x, the first two bits tell the size. */
	if (capstone->machine->elf_machine == EM_S390)
		instruction->size = (uint8_t[]){2, 4, 4, 6}[code.data[0] >> 6];
	if (code.size < instruction->size) {
		instruction->size = 0;
		return;
	}
	struct cursor word = cursor_over(code, false);
	uint64_t address = instruction->address;
	bool is_known = cs_disasm_iter(capstone->handle, &code.data, &code.size, &address,
				       capstone->decoded);
	capstone->knows_last = is_known;
	if (is_known) {
		instruction->size = (uint8_t)capstone->decoded->size;
		instruction->mnemonic = capstone->decoded->mnemonic;
		instruction->flow = FLOW_PLAIN;
	}
	if (capstone->machine->elf_machine == EM_AARCH64)
		aarch64_describe(cursor_u32(&word), is_known ? capstone->decoded : NULL, depth,
				 instruction);
	else if (is_known)
		capstone->machine->classify(capstone, instruction);
}

void capstone_spell(const struct capstone *capstone, struct text *text)
{
	const cs_insn *decoded = capstone->decoded;
	if (capstone->knows_last)
		text_printf(text, "%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "",
			    decoded->op_str);
}
