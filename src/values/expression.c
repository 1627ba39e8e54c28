#include "values/expression.h"

#include <dwarf.h>

enum {
	MAX_STACK = 16,
	WORD_BITS = 64,
};

struct operand {
	struct term term;
	uint8_t true_bits; /* A mask or a narrow load makes the term right only in its low bits. */
	uint8_t load_size; /* Of its last load. */
};

/* Runs the operations of one piece. */
struct machine {
	const struct frame *frame;
	const struct expression *expression;
	struct part part;
	struct operand stack[MAX_STACK];
	size_t depth;
	struct location result;
	bool is_done;
};

static bool is_big_endian(const struct machine *machine)
{
	return machine->frame->arch->big_endian;
}

static void finish(struct machine *machine, struct location result)
{
	if (!machine->is_done)
		machine->result = result;
	machine->is_done = true;
}

static void lose(struct machine *machine, enum loss loss)
{
	finish(machine, location_lost(loss));
}

static void push(struct machine *machine, struct term term)
{
	if (machine->depth == MAX_STACK)
		lose(machine, LOSS_COMPUTED);
	else
		machine->stack[machine->depth++] = (struct operand){term, WORD_BITS, 0};
}

/* An empty stack ends the run, and gives an operand that nothing will read. */
static struct operand *top(struct machine *machine)
{
	if (machine->depth == 0) {
		lose(machine, LOSS_DAMAGED);
		push(machine, (struct term){0});
	}
	return &machine->stack[machine->depth - 1];
}

static struct operand pop(struct machine *machine)
{
	struct operand operand = *top(machine);
	machine->depth--;
	return operand;
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
	const struct arch_register *reg = arch_register(machine->frame->arch, number);
	struct term term = {.base = TERM_REGISTER,
			    .reg = number < UINT16_MAX ? (uint16_t)number : UINT16_MAX,
			    .offsets = {offset}};
	if (!reg || !reg->tracefs)
		finish(machine, (struct location){.loss = LOSS_REGISTER, .term = term});
	push(machine, term);
}

static void push_indexed(struct machine *machine, enum term_base base, uint64_t index)
{
	struct term term = {.base = base};
	if (!location_unit_address(machine->expression->unit, index, &term.offsets[0]))
		lose(machine, LOSS_DAMAGED);
	push(machine, term);
}

static struct dwfind_error *
push_base(struct machine *machine,
	  struct dwfind_error *(*find)(const struct frame *, struct location *), uint64_t offset)
{
	struct location base = location_lost(LOSS_DAMAGED);
	if (find)
		TRY(find(machine->frame, &base));
	if (base.kind != LOCATION_MEMORY)
		finish(machine, base);
	term_add(&base.term, offset);
	push(machine, base.term);
	return NULL;
}

static void push_entry_value(struct machine *machine, struct bytes inner)
{
	struct cursor cursor = cursor_over(inner, is_big_endian(machine));
	struct operation op = operation_read(&cursor, machine->expression->unit->sizes);
	bool is_register = op.code == DW_OP_regx || op.code == DW_OP_regval_type ||
			   op.code == DW_OP_GNU_regval_type;
	if (!is_register || cursor.failed || cursor_left(&cursor) ||
	    !frame_is_at_entry(machine->frame))
		lose(machine, LOSS_ENTRY_VALUE);
	else
		push_register(machine, op.first, 0);
}

static void load(struct machine *machine, uint64_t size)
{
	struct operand *operand = top(machine);
	uint8_t word = machine->frame->arch->address_size;
	if (size == 0 || size > word || operand->true_bits < 8 * word)
		lose(machine, LOSS_COMPUTED);
	else if (!term_load(&operand->term))
		lose(machine, LOSS_TOO_DEEP);
	operand->load_size = (uint8_t)size;
	operand->true_bits = (uint8_t)(8 * size);
}

static bool is_number(const struct operand *operand)
{
	return operand->term.base == TERM_CONSTANT && operand->term.loads == 0;
}

static bool fold(uint8_t code, uint64_t *left, uint64_t right)
{
	if (code == DW_OP_and)
		*left &= right;
	else if (code == DW_OP_or)
		*left |= right;
	else if (code == DW_OP_mul)
		*left *= right;
	else if (code == DW_OP_shl && right < WORD_BITS)
		*left <<= right;
	else
		return false;
	return true;
}

static void combine(struct machine *machine, uint8_t code)
{
	struct operand right = pop(machine);
	struct operand *left = top(machine);
	if (code == DW_OP_plus && is_number(left)) {
		struct operand number = *left;
		*left = right;
		right = number;
	}
	uint64_t number = right.term.offsets[0];
	bool is_mask = code == DW_OP_and && (number & (number + 1)) == 0;
	bool is_known = is_number(&right);
	if (code == DW_OP_plus || code == DW_OP_minus)
		term_add(&left->term, code == DW_OP_plus ? number : -number);
	else if (is_number(left))
		is_known &= fold(code, &left->term.offsets[0], number);
	else if (is_mask && __builtin_popcountll(number) < left->true_bits)
		left->true_bits = (uint8_t)__builtin_popcountll(number);
	else
		is_known &= is_mask;
	if (!is_known)
		lose(machine, LOSS_COMPUTED);
}

struct location location_in_value(struct term value, bool big_endian, struct part part)
{
	uint64_t shift = big_endian ? part.whole_size - part.offset - part.size : part.offset;
	if (shift >= WORD_BITS || part.size > WORD_BITS - shift)
		return location_lost(LOSS_SPLIT);
	return (struct location){.kind = LOCATION_VALUE, .term = value, .bit_offset = shift};
}

struct location location_in_bytes(struct bytes bytes, bool big_endian, struct part part)
{
	struct cursor cursor = cursor_over(bytes, big_endian);
	cursor_take(&cursor, part.offset / 8);
	part.offset %= 8;
	if (part.size > WORD_BITS - part.offset)
		return location_lost(LOSS_SPLIT);
	unsigned size = (unsigned)(part.offset + part.size + 7) / 8;
	struct term number = {.base = TERM_CONSTANT, .offsets = {cursor_uint(&cursor, size)}};
	part.whole_size = UINT64_C(8) * size;
	return cursor.failed ? location_lost(LOSS_OPTIMISED_OUT)
			     : location_in_value(number, big_endian, part);
}

/* A value that was only loaded is as good as the memory that it came from. */
static struct location value_on_top(struct machine *machine)
{
	struct operand operand = *top(machine);
	struct part part = machine->part;
	struct location value = location_in_value(operand.term, is_big_endian(machine), part);
	if (value.kind != LOCATION_VALUE || is_number(&operand))
		return value;
	uint64_t word_bits = UINT64_C(8) * machine->frame->arch->address_size;
	if (value.bit_offset + part.size > word_bits)
		return location_lost(LOSS_SPLIT);
	if (value.bit_offset + part.size > operand.true_bits)
		return location_lost(LOSS_COMPUTED);
	if (operand.term.loads == 0 || operand.term.offsets[operand.term.loads] != 0)
		return value;
	value.kind = LOCATION_MEMORY;
	value.term.loads--;
	if (is_big_endian(machine))
		value.bit_offset = UINT64_C(8) * operand.load_size - value.bit_offset - part.size;
	return value;
}

static struct location memory_on_top(struct machine *machine)
{
	const struct operand *operand = top(machine);
	if (operand->true_bits < 8 * machine->frame->arch->address_size)
		return location_lost(LOSS_COMPUTED);
	return (struct location){
		.kind = LOCATION_MEMORY, .term = operand->term, .bit_offset = machine->part.offset};
}

static struct location implicit_pointer(const struct machine *machine, struct operation op)
{
	const struct location_unit *unit = machine->expression->unit;
	struct location pointer = {.kind = LOCATION_IMPLICIT_POINTER, .term.offsets = {op.second}};
	if (!dwarf_offdie(dwarf_cu_getdwarf(unit->cu), op.first, &pointer.pointee))
		return location_lost(LOSS_DAMAGED);
	return pointer;
}

static struct dwfind_error *execute(struct machine *machine, struct operation op)
{
	const struct frame_bases *bases = &machine->expression->bases;
	switch (op.code) {
	case DW_OP_nop:
		break;
	case DW_OP_constu:
		push(machine, (struct term){.base = TERM_CONSTANT, .offsets = {op.first}});
		break;
	case DW_OP_addr:
		push(machine, (struct term){.base = TERM_ADDRESS, .offsets = {op.first}});
		break;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		push_indexed(machine, TERM_ADDRESS, op.first);
		break;
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		push_indexed(machine, TERM_CONSTANT, op.first);
		break;
	case DW_OP_regx:
		push_register(machine, op.first, 0);
		finish(machine, value_on_top(machine));
		break;
	case DW_OP_bregx:
		push_register(machine, op.first, op.second);
		break;
	case DW_OP_fbreg:
		return push_base(machine, bases->frame_base, op.first);
	case DW_OP_call_frame_cfa:
		return push_base(machine, bases->cfa, 0);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		push_entry_value(machine, op.block);
		break;
	case DW_OP_deref:
		load(machine, machine->frame->arch->address_size);
		break;
	case DW_OP_deref_size:
		load(machine, op.first);
		break;
	case DW_OP_plus_uconst:
		term_add(&top(machine)->term, op.first);
		break;
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_and:
	case DW_OP_or:
	case DW_OP_mul:
	case DW_OP_shl:
		combine(machine, op.code);
		break;
	case DW_OP_stack_value:
		finish(machine, value_on_top(machine));
		break;
	case DW_OP_implicit_value:
		finish(machine, location_in_bytes(op.block, is_big_endian(machine), machine->part));
		break;
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		finish(machine, implicit_pointer(machine, op));
		break;
	case DW_OP_GNU_parameter_ref:
		lose(machine, LOSS_DROPPED);
		break;
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		lose(machine, LOSS_THREAD_LOCAL);
		break;
	default:
		lose(machine, LOSS_COMPUTED);
	}
	return NULL;
}

static struct dwfind_error *run_piece(const struct frame *frame,
				      const struct expression *expression, struct cursor piece,
				      struct part part, struct location *location)
{
	struct machine machine = {.frame = frame, .expression = expression, .part = part};
	if (cursor_left(&piece) == 0)
		lose(&machine, LOSS_NOT_HERE);
	while (cursor_left(&piece)) {
		struct operation op = operation_read(&piece, expression->unit->sizes);
		if (op.code == DW_OP_GNU_uninit) {
			*location = location_lost(LOSS_UNINITIALISED);
			return NULL;
		}
		if (!machine.is_done)
			TRY(execute(&machine, op));
		else if (machine.result.kind != LOCATION_LOST)
			machine.result = location_lost(LOSS_COMPUTED);
	}
	*location = machine.is_done ? machine.result : memory_on_top(&machine);
	return NULL;
}

/* Steps over one piece. Gives its operations, and the one that ends it or a zeroed one. */
static struct cursor next_piece(struct cursor *cursor, struct operand_sizes sizes,
				struct operation *end)
{
	struct cursor piece = *cursor;
	while (cursor_left(cursor)) {
		const uint8_t *start = cursor->at;
		*end = operation_read(cursor, sizes);
		if (end->code == DW_OP_piece || end->code == DW_OP_bit_piece) {
			piece.end = start;
			return piece;
		}
	}
	*end = (struct operation){0};
	return piece;
}

/* DW_OP_bit_piece may take its bits from the middle of a register. */
static void skip_bits(const struct frame *frame, uint64_t bits, struct part part,
		      struct location *location)
{
	uint64_t word_bits = UINT64_C(8) * frame->arch->address_size;
	if (bits == 0 || location->kind == LOCATION_LOST)
		return;
	location->bit_offset += bits;
	if (location->kind != LOCATION_VALUE || location->term.base != TERM_REGISTER ||
	    bits >= word_bits || location->bit_offset + part.size > word_bits)
		*location = location_lost(LOSS_COMPUTED);
}

struct dwfind_error *expression_locate(const struct frame *frame,
				       const struct expression *expression, struct part part,
				       struct location *location)
{
	struct cursor cursor = cursor_over(expression->bytes, frame->arch->big_endian);
	*location = location_lost(LOSS_NOT_HERE);
	for (bool is_first = true; cursor_left(&cursor); is_first = false) {
		struct operation end;
		struct cursor piece = next_piece(&cursor, expression->unit->sizes, &end);
		if (cursor.failed) {
			*location = location_lost(LOSS_DAMAGED);
			break;
		}
		if (!end.code)
			return is_first ? run_piece(frame, expression, piece, part, location)
					: NULL;

		part.whole_size = end.code == DW_OP_piece ? 8 * end.first : end.first;
		if (part.offset >= part.whole_size) {
			part.offset -= part.whole_size;
		} else if (part.size > part.whole_size - part.offset) {
			*location = location_lost(LOSS_SPLIT);
			break;
		} else {
			TRY(run_piece(frame, expression, piece, part, location));
			skip_bits(frame, end.second, part, location);
			break;
		}
	}
	return NULL;
}
