#include "dwarf/values/operations.h"

#include <dwarf.h>

static uint64_t read_signed(struct cursor *cursor, unsigned size)
{
	uint64_t sign = UINT64_C(1) << (8 * size - 1);
	return (cursor_uint(cursor, size) ^ sign) - sign;
}

static bool has_no_operand(uint8_t code)
{
	return code == DW_OP_deref || (code >= DW_OP_dup && code <= DW_OP_ne) ||
	       code == DW_OP_nop || code == DW_OP_push_object_address ||
	       code == DW_OP_form_tls_address || code == DW_OP_call_frame_cfa ||
	       code == DW_OP_stack_value || code == DW_OP_GNU_push_tls_address ||
	       code == DW_OP_GNU_uninit;
}

static void read_operands(struct cursor *cursor, struct operand_sizes sizes, struct operation *op)
{
	switch (op->code) {
	case DW_OP_addr:
		op->first = cursor_uint(cursor, sizes.address);
		break;
	case DW_OP_const1u:
	case DW_OP_const2u:
	case DW_OP_const4u:
	case DW_OP_const8u:
		op->first = cursor_uint(cursor, 1U << (op->code - DW_OP_const1u) / 2);
		op->code = DW_OP_constu;
		break;
	case DW_OP_const1s:
	case DW_OP_const2s:
	case DW_OP_const4s:
	case DW_OP_const8s:
		op->first = read_signed(cursor, 1U << (op->code - DW_OP_const1s) / 2);
		op->code = DW_OP_constu;
		break;
	case DW_OP_consts:
		op->first = (uint64_t)cursor_sleb(cursor);
		op->code = DW_OP_constu;
		break;
	case DW_OP_pick:
	case DW_OP_deref_size:
	case DW_OP_xderef_size:
		op->first = cursor_u8(cursor);
		break;
	case DW_OP_bra:
	case DW_OP_skip:
	case DW_OP_call2:
		op->first = cursor_u16(cursor);
		break;
	case DW_OP_call4:
	case DW_OP_GNU_parameter_ref:
		op->first = cursor_u32(cursor);
		break;
	case DW_OP_call_ref:
	case DW_OP_GNU_variable_value:
		op->first = cursor_uint(cursor, sizes.reference);
		break;
	case DW_OP_constu:
	case DW_OP_plus_uconst:
	case DW_OP_regx:
	case DW_OP_piece:
	case DW_OP_addrx:
	case DW_OP_constx:
	case DW_OP_convert:
	case DW_OP_reinterpret:
	case DW_OP_GNU_addr_index:
	case DW_OP_GNU_const_index:
	case DW_OP_GNU_convert:
	case DW_OP_GNU_reinterpret:
		op->first = cursor_uleb(cursor);
		break;
	case DW_OP_fbreg:
		op->first = (uint64_t)cursor_sleb(cursor);
		break;
	case DW_OP_bregx:
		op->first = cursor_uleb(cursor);
		op->second = (uint64_t)cursor_sleb(cursor);
		break;
	case DW_OP_bit_piece:
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		op->first = cursor_uleb(cursor);
		op->second = cursor_uleb(cursor);
		break;
	case DW_OP_deref_type:
	case DW_OP_xderef_type:
	case DW_OP_GNU_deref_type:
		op->first = cursor_u8(cursor);
		op->second = cursor_uleb(cursor);
		break;
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		op->first = cursor_uint(cursor, sizes.reference);
		op->second = (uint64_t)cursor_sleb(cursor);
		break;
	case DW_OP_implicit_value:
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		op->block = cursor_bytes(cursor, cursor_uleb(cursor));
		break;
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		op->first = cursor_uleb(cursor);
		op->block = cursor_bytes(cursor, cursor_u8(cursor));
		break;
	default:
		if (!has_no_operand(op->code))
			cursor_fail(cursor);
	}
}

struct operation operation_read(struct cursor *cursor, struct operand_sizes sizes)
{
	uint8_t code = cursor_u8(cursor);
	if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
		return (struct operation){.code = DW_OP_constu, .first = code - DW_OP_lit0};
	if (code >= DW_OP_reg0 && code <= DW_OP_reg31)
		return (struct operation){.code = DW_OP_regx, .first = code - DW_OP_reg0};
	if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
		return (struct operation){.code = DW_OP_bregx,
					  .first = code - DW_OP_breg0,
					  .second = (uint64_t)cursor_sleb(cursor)};
	struct operation op = {.code = code};
	read_operands(cursor, sizes, &op);
	return op;
}
