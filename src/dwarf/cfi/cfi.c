/* The interpreter that turns an FDE's instructions into rows. */
#include "dwarf/cfi/cfi_entries.h"

#include "target/addresses.h"

#include <dwarf.h>
#include <elf.h>
#include <inttypes.h>

enum {
	MAX_REMEMBERED_ROWS = 256,
	OPCODE_BITS = 0xc0, /* Three instructions keep an operand in the other bits. */
};

struct machine {
	const struct cfi_cie *cie;
	struct cursor code;
	struct cfi_row row;
	struct cfi_row initial; /* After the CIE's instructions. */
	VECTOR(struct cfi_row) remembered;
	uint64_t next_address;
};

static void machine_release(struct machine *machine)
{
	vector_release(&machine->remembered);
}

/* Most of a row is unused room for rules. */
static void copy_row(struct cfi_row *to, const struct cfi_row *from)
{
	memcpy(to, from, offsetof(struct cfi_row, rules) + from->rule_count * sizeof(*from->rules));
}

static size_t rule_position(const struct cfi_row *row, unsigned number)
{
	return PARTITION_POINT(i, row->rule_count, row->rules[i].target < number);
}

struct cfi_rule cfi_stated_rule(const struct cfi_row *row, unsigned number)
{
	size_t at = rule_position(row, number);
	if (at < row->rule_count && row->rules[at].target == number)
		return row->rules[at];
	return (struct cfi_rule){.kind = CFI_UNSPECIFIED, .target = (uint16_t)number};
}

static void set_rule(struct machine *machine, struct cfi_rule rule)
{
	struct cfi_row *row = &machine->row;
	size_t at = rule_position(row, rule.target);
	size_t old = at < row->rule_count && row->rules[at].target == rule.target;
	size_t new = rule.kind != CFI_UNSPECIFIED;
	if (row->rule_count - old + new > MAX_CFI_RULES) {
		cursor_fail(&machine->code);
		return;
	}
	memmove(row->rules + at + new, row->rules + at + old,
		(row->rule_count - at - old) * sizeof(rule));
	row->rule_count += new - old;
	if (new)
		row->rules[at] = rule;
}

static uint16_t read_register(struct machine *machine)
{
	uint64_t number = cursor_uleb(&machine->code);
	if (number > UINT16_MAX)
		cursor_fail(&machine->code);
	return (uint16_t)number;
}

/* In unsigned arithmetic, where a damaged operand can only wrap around. */
static int64_t scale(const struct machine *machine, uint64_t factored)
{
	return (int64_t)(factored * (uint64_t)machine->cie->data_factor);
}

static int64_t read_factored(struct machine *machine, bool is_signed)
{
	return scale(machine, cursor_leb128(&machine->code, is_signed));
}

static struct bytes read_block(struct machine *machine)
{
	return cursor_bytes(&machine->code, cursor_uleb(&machine->code));
}

/* The instructions whose first operand is the register that they give a rule for. */
static void run_register_rule(struct machine *machine, uint8_t opcode)
{
	struct cfi_rule rule = {.target = read_register(machine)};
	switch (opcode) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		rule.kind = CFI_OFFSET;
		rule.offset = read_factored(machine, opcode == DW_CFA_offset_extended_sf);
		break;
	case DW_CFA_GNU_negative_offset_extended:
		rule.kind = CFI_OFFSET;
		rule.offset = scale(machine, -cursor_uleb(&machine->code));
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		rule.kind = CFI_VAL_OFFSET;
		rule.offset = read_factored(machine, opcode == DW_CFA_val_offset_sf);
		break;
	case DW_CFA_restore_extended:
		rule = cfi_stated_rule(&machine->initial, rule.target);
		break;
	case DW_CFA_undefined:
		rule.kind = CFI_UNDEFINED;
		break;
	case DW_CFA_same_value:
		rule.kind = CFI_SAME_VALUE;
		break;
	case DW_CFA_register:
		rule.kind = CFI_REGISTER;
		rule.source = read_register(machine);
		break;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		rule.kind = opcode == DW_CFA_expression ? CFI_EXPRESSION : CFI_VAL_EXPRESSION;
		rule.expression = read_block(machine);
		break;
	default:
		cursor_fail(&machine->code);
		return;
	}
	set_rule(machine, rule);
}

static void advance(struct machine *machine, uint64_t delta)
{
	uint64_t distance;
	if (__builtin_mul_overflow(delta, machine->cie->code_factor, &distance) ||
	    __builtin_add_overflow(machine->next_address, distance, &machine->next_address))
		cursor_fail(&machine->code);
}

static struct dwfind_error *remember_row(struct machine *machine)
{
	if (machine->remembered.count == MAX_REMEMBERED_ROWS) {
		cursor_fail(&machine->code);
		return NULL;
	}
	TRY(VECTOR_RESERVE(&machine->remembered, 1));
	copy_row(&machine->remembered.items[machine->remembered.count++], &machine->row);
	return NULL;
}

static void restore_row(struct machine *machine)
{
	uint64_t address = machine->row.low;
	if (machine->remembered.count == 0)
		cursor_fail(&machine->code);
	else
		copy_row(&machine->row, &machine->remembered.items[--machine->remembered.count]);
	machine->row.low = address;
}

static struct dwfind_error *run_extended(struct machine *machine, uint8_t opcode)
{
	struct cursor *code = &machine->code;
	struct cfi_rule *cfa = &machine->row.cfa;
	switch (opcode) {
	case DW_CFA_nop:
		break;
	case DW_CFA_set_loc:
		machine->next_address = cfi_read_address(machine->cie, code);
		break;
	case DW_CFA_advance_loc1:
		advance(machine, cursor_u8(code));
		break;
	case DW_CFA_advance_loc2:
		advance(machine, cursor_u16(code));
		break;
	case DW_CFA_advance_loc4:
		advance(machine, cursor_u32(code));
		break;
	case DW_CFA_remember_state:
		return remember_row(machine);
	case DW_CFA_restore_state:
		restore_row(machine);
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
		cfa->kind = CFI_REGISTER;
		cfa->source = read_register(machine);
		if (opcode == DW_CFA_def_cfa)
			cfa->offset = (int64_t)cursor_uleb(code);
		else if (opcode == DW_CFA_def_cfa_sf)
			cfa->offset = read_factored(machine, true);
		break;
	case DW_CFA_def_cfa_offset:
		cfa->offset = (int64_t)cursor_uleb(code);
		break;
	case DW_CFA_def_cfa_offset_sf:
		cfa->offset = read_factored(machine, true);
		break;
	case DW_CFA_def_cfa_expression:
		cfa->kind = CFI_VAL_EXPRESSION;
		cfa->expression = read_block(machine);
		break;
	case DW_CFA_GNU_args_size:
		cursor_uleb(code);
		break;
	case DW_CFA_AARCH64_negate_ra_state:
		/* On SPARC the same number moves a register window, which is not supported. */
		if (machine->cie->source->machine != EM_AARCH64)
			cursor_fail(code);
		machine->row.is_return_signed = !machine->row.is_return_signed;
		break;
	default:
		run_register_rule(machine, opcode);
	}
	return NULL;
}

static struct dwfind_error *run_instruction(struct machine *machine)
{
	uint8_t opcode = cursor_u8(&machine->code);
	uint8_t operand = opcode & ~OPCODE_BITS;
	switch (opcode & OPCODE_BITS) {
	case DW_CFA_advance_loc:
		advance(machine, operand);
		return NULL;
	case DW_CFA_offset:
		set_rule(machine, (struct cfi_rule){.kind = CFI_OFFSET,
						    .target = operand,
						    .offset = read_factored(machine, false)});
		return NULL;
	case DW_CFA_restore:
		set_rule(machine, cfi_stated_rule(&machine->initial, operand));
		return NULL;
	default:
		return run_extended(machine, opcode);
	}
}

/* Runs instructions until the row is complete: the address moves, or they end. */
static struct dwfind_error *run_row(struct machine *machine)
{
	const struct cfi_fde *fde = machine->row.fde;
	while (cursor_left(&machine->code) > 0 && machine->next_address == machine->row.low)
		TRY(run_instruction(machine));
	if (!machine->code.failed && machine->next_address >= machine->row.low)
		return NULL;
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "%s: the CFI in %s for the code at 0x%" PRIx64
			 " is damaged, or uses an unknown instruction",
			 image_path(fde->cie->source->image), cfi_section_name(fde->section),
			 address_for_display(fde->cie->source->image, fde->low));
}

/* Runs the CIE's instructions, and makes ready for the FDE's. */
static struct dwfind_error *start(struct machine *machine, const struct cfi_fde *fde)
{
	const struct cfi_cie *cie = fde->cie;
	machine->cie = cie;
	machine->row.low = machine->next_address = fde->low;
	machine->row.fde = fde;
	machine->row.return_register = cie->return_register;
	machine->row.is_signal_frame = cie->is_signal_frame;
	machine->code = cursor_over(cie->instructions, cie->source->big_endian);
	TRY(run_row(machine));
	copy_row(&machine->initial, &machine->row);
	machine->code = cursor_over(fde->instructions, cie->source->big_endian);
	return NULL;
}

struct dwfind_error *cfi_walk_rows(const struct cfi_fde *fde, cfi_row_visitor *visit, void *data)
{
	if (fde->section == CFI_GO_TABLES)
		return cfi_walk_go_rows(fde, visit, data);
	CLEANUP(machine_release) struct machine machine = {0};
	struct cfi_row *row = &machine.row;
	TRY(start(&machine, fde));
	for (; row->low < fde->high; row->low = row->high) {
		TRY(run_row(&machine));
		bool is_last = machine.next_address == row->low || machine.next_address > fde->high;
		row->high = is_last ? fde->high : machine.next_address;
		if (!visit(data, row))
			break;
	}
	return NULL;
}

struct row_search {
	uint64_t address;
	struct cfi_row *found;
};

static bool keep_searching(void *data, const struct cfi_row *row)
{
	const struct row_search *search = data;
	if (row->high <= search->address)
		return true;
	copy_row(search->found, row);
	return false;
}

struct dwfind_error *cfi_row_at(struct image *image, uint64_t address, struct cfi_row *row)
{
	memset(row, 0, offsetof(struct cfi_row, rules));
	TRY(cfi_fde_at(image, address, &row->fde));
	struct row_search search = {address, row};
	return row->fde ? cfi_walk_rows(row->fde, keep_searching, &search) : NULL;
}
