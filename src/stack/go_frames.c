#include "stack/go_frames.h"

#include "base/symbol_spelling.h"
#include "functions/identity.h"

enum {
	/* After the stack pointer is lowered, and before it is raised. In bytes of code. */
	LONGEST_SETUP = 16,
	LONGEST_TEARDOWN = 7,

	AARCH64_STACK_ALIGNMENT = 16,
	PPC64_SMALLEST_FRAME = 32,
};

static const struct {
	const char *name;
	enum go_switch kind;
} stack_switchers[] = {
	{"runtime.systemstack", GO_SWITCH_WAITS},
	{"runtime.asmcgocall", GO_SWITCH_WAITS},
	{"runtime.mcall", GO_SWITCH_LEAVES},
	{"runtime.morestack", GO_SWITCH_MAY_LEAVE},
};

static bool is_in(const struct code_point *point, const char *function)
{
	return point->symbol && is_made_from(point->symbol->name, function);
}

/* The C code of a Go program has its CFI in .eh_frame. */
bool go_is_code(const struct code_point *point, const struct cfi_row *row)
{
	return row->fde->section != CFI_EH_FRAME && code_is_go(point->image, NULL);
}

bool go_has_record(const struct code_point *point, const struct cfi_row *row)
{
	const struct arch *arch = image_arch(point->image);
	if (arch->elf_machine != EM_X86_64 || !go_is_code(point, row) ||
	    row->cfa.offset <= arch->entry_cfa_offset)
		return false;
	return point->is_return || (point->address - row->low >= LONGEST_SETUP &&
				    row->high - point->address > LONGEST_TEARDOWN);
}

enum go_switch go_switch_before(const struct code_point *point)
{
	for (size_t i = 0; point->is_return && i < COUNT_OF(stack_switchers); i++)
		if (is_in(point, stack_switchers[i].name))
			return stack_switchers[i].kind;
	return GO_SWITCH_NONE;
}

bool go_is_injected(const struct code_point *point)
{
	return is_in(point, "runtime.sigpanic") || is_in(point, "runtime.asyncPreempt");
}

unsigned go_injection_size(const struct arch *arch)
{
	return arch->elf_machine == EM_AARCH64 ? AARCH64_STACK_ALIGNMENT
	       : arch->elf_machine == EM_PPC64 ? PPC64_SMALLEST_FRAME
					       : arch->address_size;
}

void go_amend_rules(const struct code_point *point, struct rules *rules)
{
	if (!rules->is_outermost || !is_in(point, "runtime.sigtramp"))
		return;
	rules->is_outermost = false;
	rules->return_address = (struct cfi_rule){.kind = CFI_OFFSET, .offset = -rules->cfa.offset};
	if (rules->cfa.offset == 0)
		*rules = rules_at_entry(image_arch(point->image));
}
