#include "stack/rules.h"

#include "base/symbol_spelling.h"
#include "base/text.h"
#include "stack/go_frames.h"
#include "stack/machine.h"

enum {
	/* The loader's entry code has no CFI, nor a symbol once stripped. It calls at once. */
	ENTRY_CODE_SIZE = 16,
};

static bool has_link_register(const struct arch *arch)
{
	return arch->link_register != NO_REGISTER;
}

static struct cfi_rule in_register(int number, int64_t offset)
{
	return (struct cfi_rule){
		.kind = CFI_REGISTER, .source = (uint16_t)number, .offset = offset};
}

struct rules rules_at_entry(const struct arch *arch)
{
	struct rules rules = {
		.cfa = in_register(arch->stack_pointer, arch->entry_cfa_offset),
		.lacks_record = true,
		.is_linked = has_link_register(arch),
	};
	if (rules.is_linked) {
		rules.method = DWFIND_METHOD_LINK_REGISTER;
		rules.return_address = in_register(arch->link_register, 0);
	} else {
		rules.method = DWFIND_METHOD_STACK_TOP;
		rules.return_address =
			(struct cfi_rule){.kind = CFI_OFFSET, .offset = -arch->address_size};
	}
	return rules;
}

/* For a frame that is partly built or partly taken down. */
static struct rules rules_in_phase(const struct arch *arch, enum frame_phase phase)
{
	struct rules rules = rules_at_entry(arch);
	if (phase == PHASE_NO_FRAME)
		return rules;
	if (has_link_register(arch))
		rules.cfa.kind = CFI_UNSPECIFIED;
	else
		rules.cfa.offset += arch->address_size;
	return rules;
}

const struct signal_trampoline *find_trampoline(const struct arch *arch, struct bytes code)
{
	for (size_t i = 0; i < arch->frames->trampoline_count; i++) {
		struct bytes wanted = arch->frames->trampolines[i].code;
		if (code.size >= wanted.size && memcmp(code.data, wanted.data, wanted.size) == 0)
			return &arch->frames->trampolines[i];
	}
	return NULL;
}

static const struct signal_trampoline *trampoline_at(const struct code_point *point)
{
	const struct arch *arch = image_arch(point->image);
	const struct signal_trampoline *found =
		find_trampoline(arch, image_bytes_at(point->image, point->address));
	if (found || point->is_return || arch->instruction_alignment == 1)
		return found;
	/* A thread may stop at the second instruction, which is the system call. */
	uint64_t previous = point->address - arch->instruction_alignment;
	return find_trampoline(arch, image_bytes_at(point->image, previous));
}

static bool is_in_plt(const struct code_point *point, const struct section *section)
{
	const struct arch_frames *frames = image_arch(point->image)->frames;
	uint64_t offset = point->address - section->address;
	bool has_header = strcmp(section->name, ".plt") == 0;
	if (!has_header)
		return starts_with(section->name, ".plt.") || strcmp(section->name, ".iplt") == 0;
	return frames->plt_alignment && offset >= frames->plt_header_size &&
	       offset % frames->plt_alignment == 0;
}

static bool is_function_start(const struct code_point *point)
{
	const struct symbol *symbol = point->symbol;
	return symbol && symbol->address == point->address && symbol->kind == SYMBOL_FUNCTION &&
	       !is_cold_symbol(symbol->name);
}

static enum frame_phase phase_at(const struct code_point *point, const struct cfi_fde *fde)
{
	const struct arch_frames *frames = image_arch(point->image)->frames;
	const struct section *section = image_section_at(point->image, point->address);
	if (point->is_return || !section)
		return PHASE_UNKNOWN;
	if (!fde && (is_function_start(point) || is_in_plt(point, section)))
		return PHASE_NO_FRAME;
	if (!frames->phase_at)
		return PHASE_UNKNOWN;
	uint64_t start = fde ? fde->low : point->symbol ? point->symbol->address : section->address;
	return frames->phase_at(image_bytes_at(point->image, start),
				(size_t)(point->address - start));
}

static bool is_entry_code(const struct code_point *point)
{
	uint64_t entry = image_header(point->image)->e_entry;
	if (!entry)
		return false;
	if (point->symbol && point->symbol->address == entry)
		return true;
	return !point->symbol && point->address - entry < ENTRY_CODE_SIZE;
}

/* On some machines glibc leaves the part of clone() that a new thread runs without CFI. */
static bool is_in_clone(const struct code_point *point)
{
	const char *name = point->symbol ? point->symbol->name : "";
	name += strspn(name, "_");
	return strcmp(name, "clone") == 0 || strcmp(name, "clone3") == 0;
}

/* On x86-64 that includes the system call, around which the stack is as the call left it. */
static bool is_at_clone_call(const struct code_point *point)
{
	return !point->is_return && image_arch(point->image)->elf_machine == EM_X86_64 &&
	       is_in_clone(point);
}

static struct rules rules_at_clone_call(const struct arch *arch)
{
	struct rules rules = rules_at_entry(arch);
	rules.is_outermost_in_child = true;
	return rules;
}

static struct dwfind_error *copy_saved(const struct arch *arch, const struct cfi_row *row,
				       struct arena *arena, struct rules *rules)
{
	struct cfi_rule saved[MAX_CFI_RULES];
	size_t count = 0;
	for (size_t i = 0; i < row->rule_count; i++) {
		uint16_t number = row->rules[i].target;
		if (number != row->return_register && slot_bit(arch, number))
			saved[count++] = row->rules[i];
	}
	if (count)
		TRY_ALLOC(rules->saved.items = arena_copy(arena, saved, count, sizeof(*saved)));
	rules->saved.count = count;
	return NULL;
}

static bool row_lacks_record(const struct arch *arch, const struct cfi_row *row)
{
	if (arch->frames->records == RECORDS_NONE || row->is_signal_frame)
		return false;
	/* With a record, x86 compilers base the CFA on it. GCC for arm64 does not. */
	if (!has_link_register(arch))
		return row->cfa.kind == CFI_REGISTER && row->cfa.source != arch->frame_pointer;
	return cfi_stated_rule(row, (unsigned)arch->frame_pointer).kind != CFI_OFFSET;
}

static struct rules rules_of_row(const struct arch *arch, const struct cfi_row *row)
{
	struct rules rules = {
		.method = row->is_signal_frame ? DWFIND_METHOD_SIGNAL : DWFIND_METHOD_CFI,
		.is_signal_frame = row->is_signal_frame,
		.lacks_record = row_lacks_record(arch, row),
		.cfa = row->cfa,
		.return_address = cfi_stated_rule(row, row->return_register),
	};
	enum cfi_rule_kind kind = rules.return_address.kind;
	bool is_unsaved = kind == CFI_UNSPECIFIED || kind == CFI_SAME_VALUE;
	rules.is_outermost = kind == CFI_UNDEFINED;
	if (row->cfa.kind == CFI_UNSPECIFIED || (is_unsaved && !has_link_register(arch))) {
		rules.trouble = DWFIND_STACK_BAD_CFI;
	} else if (is_unsaved) {
		rules.method = DWFIND_METHOD_LINK_REGISTER;
		rules.return_address = in_register(row->return_register, 0);
		rules.is_linked = true;
	}
	return rules;
}

/* Some compilers leave prologues and epilogues out of the CFI, and some assembly all changes. */
static bool phase_overrules(const struct arch *arch, const struct rules *rules,
			    enum frame_phase phase)
{
	if (!has_link_register(arch) || rules->is_outermost)
		return false;
	switch (phase) {
	case PHASE_NO_FRAME:
		return true;
	case PHASE_STORED:
		return rules->is_linked;
	case PHASE_POPPED:
		return !rules->is_linked || rules->cfa.offset == 0;
	default:
		return false;
	}
}

static struct dwfind_error *rules_with_cfi(const struct code_point *point,
					   const struct cfi_row *row, struct arena *arena,
					   struct rules *rules)
{
	const struct arch *arch = image_arch(point->image);
	enum frame_phase phase = phase_at(point, row->fde);
	*rules = rules_of_row(arch, row);
	go_amend_rules(point, rules);
	if (phase_overrules(arch, rules, phase)) {
		*rules = rules_in_phase(arch, phase);
		return NULL;
	}
	/* A call overwrites the link register, so a caller must have saved it. */
	bool lost_link = rules->is_linked && (point->is_return || phase == PHASE_LINKED);
	enum go_switch change = go_switch_before(point);
	if (lost_link || change) {
		*rules = (struct rules){.trouble = DWFIND_STACK_BAD_CFI,
					.has_switched_stacks = change == GO_SWITCH_WAITS,
					.has_left_caller = change == GO_SWITCH_LEAVES};
		return NULL;
	}
	rules->saves_nothing = go_is_code(point, row);
	if (go_has_record(point, row))
		rules->lacks_record = false;
	if (has_link_register(arch) && (phase == PHASE_STORED || phase == PHASE_POPPED))
		rules->is_linked = rules->lacks_record = true;
	return copy_saved(arch, row, arena, rules);
}

/* Without CFI, nothing tells where a function keeps its caller's registers. */
static struct dwfind_error *lose_callee_saved(const struct arch *arch, struct arena *arena,
					      struct rules *rules)
{
	struct cfi_rule *lost;
	TRY_ALLOC(lost = ARENA_NEW(arena, struct cfi_rule, arch->callee_saved.count));
	for (size_t i = 0; i < arch->callee_saved.count; i++)
		lost[i] = (struct cfi_rule){.kind = CFI_UNDEFINED,
					    .target = arch->callee_saved.items[i]};
	rules->saved.items = lost;
	rules->saved.count = arch->callee_saved.count;
	return NULL;
}

static struct dwfind_error *rules_of_back_chain(const struct code_point *point, struct arena *arena,
						struct rules *rules)
{
	const struct arch *arch = image_arch(point->image);
	const struct section *section = image_section_at(point->image, point->address);
	enum frame_phase phase = point->is_return ? PHASE_LINKED : phase_at(point, NULL);
	if (phase == PHASE_UNKNOWN && section)
		phase = arch->frames->chain_phase_at(image_bytes_at(point->image, section->address),
						     (size_t)(point->address - section->address));
	if (phase == PHASE_UNKNOWN) {
		*rules = (struct rules){.trouble = DWFIND_STACK_NO_CFI};
		return NULL;
	}
	*rules = rules_at_entry(arch);
	if (phase == PHASE_STORED || phase == PHASE_LINKED)
		rules->cfa.kind = CFI_UNSPECIFIED;
	if (phase == PHASE_LINKED || phase == PHASE_POPPED) {
		rules->method = DWFIND_METHOD_FRAME_POINTER;
		rules->return_address = (struct cfi_rule){
			.kind = CFI_OFFSET, .offset = arch->frames->chained_link_offset};
		rules->is_linked = false;
	}
	rules->lacks_record = phase != PHASE_LINKED;
	return lose_callee_saved(arch, arena, rules);
}

static struct rules rules_without_cfi(const struct code_point *point)
{
	enum frame_phase phase = phase_at(point, NULL);
	if (phase == PHASE_UNKNOWN || phase == PHASE_LINKED)
		return (struct rules){.trouble = DWFIND_STACK_NO_CFI};
	return rules_in_phase(image_arch(point->image), phase);
}

struct dwfind_error *rules_at(const struct code_point *point, struct arena *arena,
			      struct rules *rules)
{
	*rules = (struct rules){.trampoline = trampoline_at(point)};
	if (rules->trampoline)
		return NULL;

	struct cfi_row row;
	AUTO_ERROR struct dwfind_error *error =
		cfi_row_at(point->image, lookup_address(point), &row);
	TRY(take_if_fatal(&error));
	if (error)
		rules->trouble = DWFIND_STACK_BAD_CFI;
	else if (row.fde)
		TRY(rules_with_cfi(point, &row, arena, rules));
	else if (is_at_clone_call(point))
		*rules = rules_at_clone_call(image_arch(point->image));
	else if (image_arch(point->image)->frames->chained_link_offset)
		TRY(rules_of_back_chain(point, arena, rules));
	else
		*rules = rules_without_cfi(point);
	rules->fde = error ? NULL : row.fde;
	rules->is_injected = go_is_injected(point);
	if ((rules->trouble || !rules->fde) &&
	    (is_entry_code(point) || (point->is_return && is_in_clone(point))))
		rules->is_outermost = true;
	return NULL;
}
