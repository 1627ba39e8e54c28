/* The kernel decides by bit patterns, so these do too; Capstone would only cost time to start. */
#include "kernel/kernel_instructions.h"

static const char is_trap[] = "the instruction there is a trap, which the kernel does not probe";

enum {
	X86_ESCAPE = 0x0f,
	X86_POP_SS = 0x17,
	X86_MOVE_TO_SEGMENT = 0x8e,
	X86_FAR_CALL = 0x9a,
	X86_INT3 = 0xcc,
	X86_IRET = 0xcf,
	X86_FAR_JUMP = 0xea,
	X86_GROUP_5 = 0xff,
	X86_ESCAPED_GROUP_7 = 0x01,
	X86_ESCAPED_UD2 = 0x0b,
	X86_SEGMENT_SS = 2,
};

struct modrm {
	unsigned operation;
	bool is_register;
	bool is_fixed_address;
};

static struct modrm read_modrm(struct cursor *cursor)
{
	uint8_t byte = cursor_u8(cursor);
	return (struct modrm){byte >> 3 & 7, byte >> 6 == 3, (byte & 0xc7) == 0x05};
}

static bool is_x86_prefix(uint8_t byte, const struct arch *arch)
{
	static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
					 0x66, 0x67, 0xf0, 0xf2, 0xf3};
	bool is_rex = arch->elf_machine == EM_X86_64 && byte >> 4 == 4;
	return is_rex || memchr(legacy, byte, sizeof(legacy));
}

static const char *x86_indirect_refusal(struct modrm modrm)
{
	enum {
		CALL = 2,
		FAR_CALL,
		JUMP,
		FAR_JUMP
	};
	if (modrm.operation == FAR_CALL || modrm.operation == FAR_JUMP)
		return "the kernel cannot emulate the far call or jump there";
	/* A call through a fixed address is a paravirt hook, which is rewritten at boot. */
	if ((modrm.operation == CALL || modrm.operation == JUMP) && !modrm.is_register &&
	    !modrm.is_fixed_address)
		return "the kernel cannot emulate the call or jump through memory there";
	return NULL;
}

static const char *x86_escaped_refusal(struct cursor *cursor)
{
	uint8_t opcode = cursor_u8(cursor);
	struct modrm modrm = read_modrm(cursor);
	if (opcode == X86_ESCAPED_UD2)
		return is_trap;
	if (opcode == X86_ESCAPED_GROUP_7 && modrm.is_register && modrm.operation == 0)
		return "the kernel cannot step the virtual machine instruction there";
	return NULL;
}

static const char *x86_refusal(const struct image *image, uint64_t address)
{
	static const char loads_ss[] = "the instruction there loads %ss, so it cannot be stepped";
	struct cursor cursor = cursor_over(image_bytes_at(image, address), false);
	uint8_t opcode = cursor_u8(&cursor);
	while (is_x86_prefix(opcode, image_arch(image)))
		opcode = cursor_u8(&cursor);

	switch (opcode) {
	case X86_INT3:
		return is_trap;
	case X86_FAR_CALL:
	case X86_FAR_JUMP:
	case X86_IRET:
		return "the kernel cannot emulate the far call, jump or return there";
	case X86_POP_SS:
		return loads_ss;
	case X86_MOVE_TO_SEGMENT:
		return read_modrm(&cursor).operation == X86_SEGMENT_SS ? loads_ss : NULL;
	case X86_GROUP_5:
		return x86_indirect_refusal(read_modrm(&cursor));
	case X86_ESCAPE:
		return x86_escaped_refusal(&cursor);
	default:
		return NULL;
	}
}

enum {
	A64_SIZE = 4,
	A64_EXCLUSIVE_REACH = 128, /* How far back the kernel looks for an exclusive load. */
};

struct a64_pattern {
	uint32_t mask;
	uint32_t value;
	const char *refusal;
};

static const char a64_system[] = "the kernel cannot step the system instruction there";

/* The first match decides. */
static const struct a64_pattern a64_patterns[] = {
	{0xffffffff, 0xd503201f, NULL},	      /* nop */
	{0xffffffff, 0xd50320ff, NULL},	      /* xpaclri */
	{0xffffffbf, 0xd503211f, NULL},	      /* pacia1716, pacib1716 */
	{0xffffff9f, 0xd503231f, NULL},	      /* paciasp and its kin */
	{0xffffff3f, 0xd503241f, NULL},	      /* bti */
	{0xfffff01f, 0xd503201f, a64_system}, /* Other hints, such as autiasp and wfi. */
	{0xfff8f01f, 0xd500401f, a64_system}, /* msr with an immediate */
	{0xfff00000, 0xd5100000, a64_system}, /* msr */
	{0xffffffe0, 0xd53b4220, a64_system}, /* mrs of DAIF */
	{0xff000000, 0xd4000000, is_trap},    /* brk, svc, hvc and so on */
	{0xffffffff, 0xd69f03e0, a64_system}, /* eret */
	{0xfe1ff800, 0xd61f0800, "the kernel cannot emulate the authenticated branch there"},
	{0xff000000, 0xd8000000, "the kernel cannot emulate the PC-relative prefetch there"},
	{0x3f800000, 0x08000000, "the kernel cannot step the exclusive load or store there"},
};

static uint32_t word_at(const struct image *image, uint64_t address)
{
	struct cursor cursor = cursor_over(image_bytes_at(image, address), false);
	return cursor_u32(&cursor);
}

/* The kernel counts an acquiring load as the start of such a sequence, too. */
static bool follows_exclusive_load(const struct image *image, uint64_t start, uint64_t address)
{
	enum {
		KIND_MASK = 0x3f400000,
		LOAD = 0x08400000,
		STORE = 0x08000000
	};
	for (uint64_t back = A64_SIZE; back <= A64_EXCLUSIVE_REACH && back <= address - start;
	     back += A64_SIZE) {
		uint32_t kind = word_at(image, address - back) & KIND_MASK;
		if (kind == LOAD || kind == STORE)
			return kind == LOAD;
	}
	return false;
}

static const char *aarch64_refusal(const struct image *image, const struct kernel_tables *tables,
				   uint64_t start, uint64_t address)
{
	if (address % A64_SIZE != 0)
		return "it is inside an instruction";
	if (address_set_has(&tables->places[TABLE_FTRACE], address - A64_SIZE))
		return "ftrace patches the instruction there";
	if (address_set_has(&tables->places[TABLE_EXCEPTIONS], address))
		return "the instruction there may fault, and the kernel has a fix-up for it";
	if (follows_exclusive_load(image, start, address))
		return "it closely follows an exclusive or acquiring load, which a probe might "
		       "break";

	uint32_t word = word_at(image, address);
	for (size_t i = 0; i < COUNT_OF(a64_patterns); i++)
		if ((word & a64_patterns[i].mask) == a64_patterns[i].value)
			return a64_patterns[i].refusal;
	return NULL;
}

static uint16_t machine_of(const struct image *image)
{
	return image_arch(image) ? image_arch(image)->elf_machine : EM_NONE;
}

const char *kernel_instruction_refusal(const struct image *image,
				       const struct kernel_tables *tables, uint64_t start,
				       uint64_t address)
{
	switch (machine_of(image)) {
	case EM_386:
	case EM_X86_64:
		return x86_refusal(image, address);
	case EM_AARCH64:
		return aarch64_refusal(image, tables, start, address);
	default:
		return NULL;
	}
}

/* A plain load with an alternative is a device read, which becomes ldar to work round an erratum.
 */
const char *kernel_instruction_warning(const struct image *image,
				       const struct kernel_tables *tables, uint64_t start,
				       uint64_t address)
{
	enum {
		LOAD_MASK = 0x3ffffc00,
		LOAD_WITH_NO_OFFSET = 0x39400000
	};
	if (machine_of(image) != EM_AARCH64)
		return NULL;
	for (uint64_t back = 0; back <= A64_EXCLUSIVE_REACH && back <= address - start;
	     back += A64_SIZE)
		if ((word_at(image, address - back) & LOAD_MASK) == LOAD_WITH_NO_OFFSET &&
		    address_set_has(&tables->places[TABLE_ALTERNATIVES], address - back))
			return "it closely follows a device read, so the kernel may refuse it on a "
			       "Cortex-A57";
	return NULL;
}

bool kernel_sees_entry(const struct image *image, uint64_t start, uint64_t address)
{
	const uint32_t endbr64 = 0xfa1e0ff3;
	const uint64_t ppc64_local_entry = 8;
	switch (machine_of(image)) {
	case EM_X86_64:
		return address == start ||
		       (address == start + sizeof(endbr64) && word_at(image, start) == endbr64);
	case EM_PPC64:
		return address - start <= ppc64_local_entry;
	default:
		return address == start;
	}
}
