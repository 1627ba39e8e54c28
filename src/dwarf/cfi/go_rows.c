/* Go's frame sizes as CFI. The rows are those that Go's linker would write to .debug_frame. */
#include "dwarf/cfi/cfi_entries.h"

#include "go/steps.h"

static void set_rules(const struct arch *arch, const struct go_function *function,
		      int32_t frame_size, struct cfi_row *row)
{
	bool is_pushed = arch->link_register == NO_REGISTER;
	/* Where the return address is saved, it is at the stack pointer's deepest. */
	int64_t depth = is_pushed ? arch->address_size : frame_size;
	row->cfa = (struct cfi_rule){.kind = CFI_REGISTER,
				     .source = (uint16_t)arch->stack_pointer,
				     .offset = is_pushed ? depth + frame_size : depth};
	struct cfi_rule rule = {.kind = CFI_SAME_VALUE, .target = row->return_register};
	if (!is_pushed && function->is_outermost) {
		rule.kind = CFI_UNDEFINED;
	} else if (depth > 0) {
		rule.kind = CFI_OFFSET;
		rule.offset = -depth;
	}
	/* On s390x, C's CFA is not the caller's stack pointer, as Go's is. */
	struct cfi_rule stack = {.kind = CFI_VAL_OFFSET, .target = row->cfa.source};
	bool is_stack_first = !is_pushed && stack.target < rule.target;
	row->rules[0] = is_stack_first ? stack : rule;
	row->rules[1] = is_stack_first ? rule : stack;
	row->rule_count = is_pushed ? 1 : 2;
}

struct dwfind_error *cfi_walk_go_rows(const struct cfi_fde *fde, cfi_row_visitor *visit, void *data)
{
	const struct cfi_source *source = fde->cie->source;
	const struct arch *arch = image_arch(source->image);
	const struct go_function *function = go_function_at(source->go_tables, fde->low);
	struct cfi_row row = {.fde = fde, .return_register = (uint16_t)arch->return_address_column};
	struct go_stepper sizes = go_stepper_for(source->go_tables, function, GO_FRAME_SIZE);
	while (go_stepper_next(&sizes) && sizes.step.value >= 0) {
		row.low = fde->low + sizes.step.start;
		row.high = fde->low + sizes.step.end;
		set_rules(arch, function, sizes.step.value, &row);
		if (!visit(data, &row) || row.high == fde->high)
			return NULL;
	}
	return error_prefix(go_function_damaged(function, "its frame sizes cannot be decoded"),
			    "%s", image_path(source->image));
}
