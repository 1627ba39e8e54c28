/* The kernel decides by encodings, so these do too. They follow arch/ of Linux 6.1 to 7.2. */
#include "kernel/instruction_rules.h"

#include "code/kernel_tables.h"
#include "code/reader.h"

static const char is_trap[] = "the instruction there is a trap, which the kernel does not probe";
static const char loads_ss[] = "the instruction there loads %ss, so it cannot be stepped";
static const char is_system[] = "the kernel cannot step the system instruction there";

struct place {
	struct image *image;
	const struct kernel_tables *tables; /* NULL for a uprobe. */
	uint64_t start;
	uint64_t address;
};

static bool is_listed(const struct place *place, enum kernel_table table, uint64_t address)
{
	return place->tables && address_set_has(&place->tables->places[table], address);
}

static bool is_opcode(struct x86_encoding x86, uint8_t first, uint8_t last)
{
	return x86.map == 0 && first <= x86.opcode && x86.opcode <= last;
}

static const char *x86_common_refusal(const struct instruction *instruction)
{
	enum {
		SEGMENT_SS = 2,
	};
	struct x86_encoding x86 = instruction->encoding.x86;
	if (is_opcode(x86, 0xcc, 0xce) || is_opcode(x86, 0xf1, 0xf1)) /* int3, int N, into, int1 */
		return is_trap;
	if (is_opcode(x86, 0x17, 0x17) || (is_opcode(x86, 0x8e, 0x8e) && x86.reg == SEGMENT_SS))
		return loads_ss;
	return NULL;
}

/* Under kCFI, `mov $-HASH, %r10d; add -4(%r11), %r10d; je` comes before a trap. */
static bool is_cfi_check(const struct place *place, struct x86_encoding x86)
{
	const uint64_t from_move = 12, from_add = 6;
	return (is_opcode(x86, 0xba, 0xba) &&
		is_listed(place, TABLE_CFI_TRAPS, place->address + from_move)) ||
	       (is_opcode(x86, 0x03, 0x03) &&
		is_listed(place, TABLE_CFI_TRAPS, place->address + from_add));
}

static const char *x86_kprobe_refusal(const struct place *place,
				      const struct instruction *instruction)
{
	enum {
		CALL = 2,
		FAR_CALL,
		JUMP,
		FAR_JUMP,
		MOD_REGISTER = 3,
		RM_FIXED_ADDRESS = 5,
	};
	struct x86_encoding x86 = instruction->encoding.x86;
	bool is_group_5 = is_opcode(x86, 0xff, 0xff);
	if (instruction->flow == FLOW_TRAP)
		return is_trap;
	if (is_opcode(x86, 0x9a, 0x9a) || is_opcode(x86, 0xea, 0xea) ||
	    is_opcode(x86, 0xcf, 0xcf) ||
	    (is_group_5 && (x86.reg == FAR_CALL || x86.reg == FAR_JUMP)))
		return "the kernel cannot emulate the far call, jump or return there";
	/* A call through a fixed address is a paravirt hook, which is rewritten at boot. */
	if (is_group_5 && (x86.reg == CALL || x86.reg == JUMP) && x86.mod != MOD_REGISTER &&
	    (x86.mod != 0 || x86.rm != RM_FIXED_ADDRESS))
		return "the kernel cannot emulate the call or jump through memory there";
	if (x86.map == 1 && x86.opcode == 0x01 && x86.mod == MOD_REGISTER && x86.reg == 0)
		return "the kernel cannot step the virtual machine instruction there";
	if (is_cfi_check(place, x86))
		return "it is the check of kCFI before an indirect call";
	return NULL;
}

/*
 * The kernel looks the opcode of an AVX instruction up among those of one byte. So it refuses some,
 * and emulates others as the jumps that they resemble, which corrupts the program.
 */
static const char *x86_uprobe_refusal(const struct instruction *instruction)
{
	struct x86_encoding x86 = instruction->encoding.x86;
	if (x86.prefixes & PREFIX_LOCK)
		return "the instruction there has a lock prefix, so a uprobe on it would never "
		       "fire";
	if (x86.prefixes & (PREFIX_VEX | PREFIX_EVEX | PREFIX_XOP))
		return "the instruction there is in AVX's encoding, which uprobes refuse or run "
		       "wrongly";
	if (x86.prefixes & PREFIX_FLAT_SEGMENT)
		return "the instruction there has a segment or notrack prefix, so a uprobe on it "
		       "would "
		       "never fire";
	if (x86.prefixes & PREFIX_OPERAND_SIZE &&
	    (instruction->has_target || instruction->is_via_thunk))
		return "the kernel cannot emulate the jump or call there, which has a size prefix";
	if (x86.prefixes & PREFIX_REPEAT)
		return "the instruction there repeats, and a uprobe on it would fire for each "
		       "round";
	/* pop %es and %ds; ins and outs; iret; in and out; hlt; cli and sti */
	if (is_opcode(x86, 0x07, 0x07) || is_opcode(x86, 0x1f, 0x1f) ||
	    is_opcode(x86, 0x6c, 0x6f) || is_opcode(x86, 0xcf, 0xcf) ||
	    is_opcode(x86, 0xe4, 0xe7) || is_opcode(x86, 0xec, 0xef) ||
	    is_opcode(x86, 0xf4, 0xf4) || is_opcode(x86, 0xfa, 0xfb))
		return is_system;
	return NULL;
}

static struct dwfind_error *judge_x86(const struct place *place,
				      struct instruction_verdict *verdict)
{
	struct instruction instruction;
	TRY(code_read_at(place->image, place->address, &instruction));
	if (instruction.size == 0)
		verdict->warning =
			"the instruction there cannot be decoded, so the kernel may not take it";
	else
		verdict->refusal = x86_common_refusal(&instruction)
					   ?: place->tables
					      ? x86_kprobe_refusal(place, &instruction)
					      : x86_uprobe_refusal(&instruction);
	return NULL;
}

enum {
	A64_SIZE = 4,
	A64_EXCLUSIVE_REACH = 128, /* How far back the kernel looks for an exclusive load. */
};

/* Of an instruction's first word. In a list, the first match decides, and a mask of 0 ends it. */
struct pattern {
	uint32_t mask;
	uint32_t value;
	const char *refusal;
};

static const struct pattern aarch64_patterns[] = {
	{0xffffffff, 0xd503201f, NULL},	     /* nop */
	{0xffffffff, 0xd50320ff, NULL},	     /* xpaclri */
	{0xffffffbf, 0xd503211f, NULL},	     /* pacia1716, pacib1716 */
	{0xffffff9f, 0xd503231f, NULL},	     /* paciasp and its kin */
	{0xffffff3f, 0xd503241f, NULL},	     /* bti */
	{0xfffff01f, 0xd503201f, is_system}, /* Other hints, such as autiasp and wfi. */
	{0xfff8f01f, 0xd500401f, is_system}, /* msr with an immediate */
	{0xfff00000, 0xd5100000, is_system}, /* msr */
	{0xffffffe0, 0xd53b4220, is_system}, /* mrs of DAIF */
	{0xff000000, 0xd4000000, is_trap},   /* brk, svc, hvc and so on */
	{0xffffffff, 0xd69f03e0, is_system}, /* eret */
	{0xfe1ff800, 0xd61f0800, "the kernel cannot emulate the authenticated branch there"},
	{0xff000000, 0xd8000000, "the kernel cannot emulate the PC-relative prefetch there"},
	{0x3f800000, 0x08000000, "the kernel cannot step the exclusive load or store there"},
	{0x3b200c00, 0x19000400, "the kernel cannot step the memory copy or set there"},
	{0},
};

static const struct pattern ppc64_patterns[] = {
	{0xf8000000, 0x08000000, is_trap},   /* tdi, twi */
	{0xfc00077e, 0x7c000008, is_trap},   /* tw, td */
	{0xfc000000, 0x44000000, is_system}, /* sc, scv */
	{0xfc0007be, 0x7c000124, is_system}, /* mtmsr, mtmsrd */
	{0xfc00003e, 0x4c000024, is_system}, /* rfid, stop and their kin */
	{0},
};

static const struct pattern riscv64_patterns[] = {
	{0x0000007f, 0x00000073, is_system}, /* ecall, ebreak and the CSR instructions */
	{0x0000007f, 0x0000000f, "the kernel cannot step the fence there"},
	{0x0000ffff, 0x00009002, is_trap}, /* c.ebreak */
	{0},
};

static const struct pattern s390x_patterns[] = {
	{0xff000000, 0x44000000, is_system}, /* ex */
	{0xff0f0000, 0xc6000000, is_system}, /* exrl */
	{0xff000000, 0x0b000000, is_system}, /* bsm */
	{0xff000000, 0x0c000000, is_system}, /* bassm */
	{0xff000000, 0x83000000, is_system}, /* diag */
	{0xfe000000, 0xac000000, is_system}, /* stnsm, stosm */
	{0xffff0000, 0xb98d0000, is_system}, /* epsw */
	{0xfffe0000, 0xe5600000, is_system}, /* tbegin, tbeginc */
	{0xffff0000, 0xb2f80000, is_system}, /* tend */
	{0},
};

static uint16_t machine_of(const struct image *image)
{
	return image_arch(image) ? image_arch(image)->elf_machine : EM_NONE;
}

/* A short instruction may end its section. */
static uint32_t word_at(const struct image *image, uint64_t address)
{
	uint8_t word[sizeof(uint32_t)] = {0};
	struct bytes code = image_bytes_at(image, address);
	for (size_t i = 0; i < sizeof(word) && i < code.size; i++)
		word[i] = code.data[i];
	struct cursor cursor =
		cursor_over((struct bytes){word, sizeof(word)},
			    image_is_big_endian(image) && machine_of(image) != EM_AARCH64);
	return cursor_u32(&cursor);
}

static const char *pattern_refusal(const struct place *place, const struct pattern *pattern)
{
	uint32_t word = word_at(place->image, place->address);
	while ((word & pattern->mask) != pattern->value)
		pattern++;
	return pattern->refusal;
}

/* The kernel counts an acquiring load as the start of such a sequence, too. */
static bool follows_exclusive_load(const struct place *place)
{
	const uint32_t load = 0x08400000, store = 0x08000000, branch = 0x14000000;
	const uint32_t kind_mask = place->tables ? 0x3f400000 : 0x3fc00000;
	for (uint64_t back = A64_SIZE;
	     back <= A64_EXCLUSIVE_REACH && back <= place->address - place->start;
	     back += A64_SIZE) {
		uint32_t word = word_at(place->image, place->address - back);
		if ((word & kind_mask) == load)
			return true;
		if ((word & kind_mask) == store ||
		    (!place->tables && (word & 0x7c000000) == branch))
			break;
	}
	return false;
}

static const char *aarch64_refusal(const struct place *place)
{
	const uint32_t literal_mask = 0x3b000000, literal_load = 0x18000000;
	if (place->address % A64_SIZE != 0)
		return "it is inside an instruction";
	if (is_listed(place, TABLE_FTRACE, place->address - A64_SIZE))
		return "ftrace patches the instruction there";
	if (is_listed(place, TABLE_EXCEPTIONS, place->address))
		return "the instruction there may fault, and the kernel has a fix-up for it";
	if (follows_exclusive_load(place))
		return "it closely follows an exclusive or acquiring load, which a probe might "
		       "break";
	if (!place->tables &&
	    (word_at(place->image, place->address) & literal_mask) == literal_load)
		return "a uprobe cannot emulate the PC-relative load there";
	return pattern_refusal(place, aarch64_patterns);
}

/* A plain load with an alternative is a device read, which becomes ldar for an erratum. */
static const char *aarch64_warning(const struct place *place)
{
	const uint32_t load_mask = 0x3ffffc00, load_with_no_offset = 0x39400000;
	for (uint64_t back = 0;
	     back <= A64_EXCLUSIVE_REACH && back <= place->address - place->start; back += A64_SIZE)
		if (is_listed(place, TABLE_ALTERNATIVES, place->address - back) &&
		    (word_at(place->image, place->address - back) & load_mask) ==
			    load_with_no_offset)
			return "it closely follows a device read, so the kernel may refuse it on a "
			       "Cortex-A57";
	return NULL;
}

struct dwfind_error *judge_instruction(struct image *image, uint64_t start, uint64_t address,
				       struct instruction_verdict *verdict)
{
	struct place place = {image, NULL, start, address};
	const struct symbols *symbols;
	*verdict = (struct instruction_verdict){0};
	if (image_bytes_at(image, address).size == 0)
		return NULL;
	if (image_kind(image) != IMAGE_PROGRAM)
		TRY(image_kernel_tables(image, &place.tables));
	switch (machine_of(image)) {
	case EM_386:
	case EM_X86_64:
		return judge_x86(&place, verdict);
	case EM_AARCH64:
		*verdict = (struct instruction_verdict){aarch64_refusal(&place),
							aarch64_warning(&place)};
		break;
	case EM_PPC64:
		verdict->refusal = pattern_refusal(&place, ppc64_patterns);
		break;
	case EM_RISCV:
		verdict->refusal = pattern_refusal(&place, riscv64_patterns);
		break;
	case EM_S390:
		verdict->refusal = pattern_refusal(&place, s390x_patterns);
		break;
	case EM_ARM:
		TRY(image_symbols(image, &symbols));
		if (!place.tables && symbols_is_thumb(symbols, address))
			verdict->warning =
				"it is Thumb code, which Linux's uprobes take for Arm code "
				"and corrupt; build it with -marm";
		break;
	default:
		break;
	}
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
