#include "values/expression.h"

#include "dwarf/dies.h"
#include "types/dwarf_types.h"

enum {
	MAX_STACK = 64,
	MAX_OPERATIONS = 1024, /* Of one piece. A branch may lead backwards. */
	MAX_FORKS = 16,
	MAX_PIECES = 512,
};

enum arithmetic {
	GENERIC, /* A word, which each operation takes as signed or not. */
	SIGNED,
	UNSIGNED,
	OPAQUE, /* Floating-point or very wide, so it can only be passed on. */
};

/* Only the low `bits` bits of the term count. */
struct operand {
	const struct dwfind_term *term;
	unsigned bits;
	enum arithmetic arithmetic;
};

/* Runs the operations of one piece along one path. */
struct machine {
	const struct term_maker *maker;
	const struct expression *expression;
	struct bytes piece;
	struct cursor code;
	uint64_t bits; /* Of the object. */
	unsigned *operations_left;
	unsigned forks;
	bool is_entry_value;
	const struct dwfind_term *result; /* Ends the run. */
	size_t depth;
	struct operand stack[MAX_STACK];
};

static void finish(struct machine *machine, const struct dwfind_term *result)
{
	machine->result = machine->result ?: result;
}

static struct operand generic(const struct machine *machine, const struct dwfind_term *term)
{
	return (struct operand){term, word_bits(machine->maker->arch), GENERIC};
}

static void push(struct machine *machine, struct operand operand)
{
	const struct expression *expression = machine->expression;
	uint64_t number;
	if (expression->read && !machine->result) {
		if (dwfind_term_evaluate(operand.term, expression->read, expression->data, &number))
			operand.term = term_constant(machine->maker, number);
		else
			finish(machine, term_missing(LOSS_DAMAGED));
	}
	if (machine->depth == MAX_STACK)
		finish(machine, term_missing(LOSS_UNSUPPORTED));
	else
		machine->stack[machine->depth++] = operand;
}

static void push_word(struct machine *machine, const struct dwfind_term *term)
{
	push(machine, generic(machine, term));
}

static struct operand peek(struct machine *machine, uint64_t below_top)
{
	if (below_top < machine->depth)
		return machine->stack[machine->depth - 1 - below_top];
	finish(machine, term_missing(LOSS_DAMAGED));
	return generic(machine, machine->result);
}

static struct operand pop(struct machine *machine)
{
	struct operand operand = peek(machine, 0);
	machine->depth -= machine->depth > 0;
	return operand;
}

/* Moves the top entry down, below `count` - 1 others. */
static void rotate(struct machine *machine, size_t count)
{
	struct operand top = peek(machine, 0);
	peek(machine, count - 1);
	if (machine->result)
		return;
	struct operand *first = &machine->stack[machine->depth - count];
	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
}

/* For an operation whose low bits depend on no higher ones. */
static const struct dwfind_term *loose(struct operand operand)
{
	return operand.arithmetic == OPAQUE && !term_first_loss(operand.term)
		       ? term_missing(LOSS_UNSUPPORTED)
		       : operand.term;
}

static const struct dwfind_term *exact(const struct machine *machine, struct operand operand,
				       bool is_signed)
{
	return term_extend(machine->maker, loose(operand), operand.bits, is_signed);
}

/* LLVM tells a width such as 1 only in the name, "DW_ATE_unsigned_1". */
static unsigned base_type_bits(Dwarf_Die *die, uint64_t size)
{
	uint64_t bits = 8 * size;
	const char *name = dwarf_diename(die);
	if (!die_unsigned(die, DW_AT_bit_size, &bits) && name && starts_with(name, "DW_ATE_"))
		bits = strtoull(strrchr(name, '_') + 1, NULL, 10);
	return bits <= NUMBER_BITS ? (unsigned)bits : 0;
}

/* Gives `term` the base type at an offset in the unit; 0 is the generic type. */
static struct operand typed(struct machine *machine, const struct dwfind_term *term,
			    uint64_t offset)
{
	const struct location_unit *unit = machine->expression->unit;
	if (offset == 0)
		return generic(machine, term);
	Dwarf_Die die = unit ? unit->root : (Dwarf_Die){0};
	if (!unit || !dwarf_offdie(dwarf_cu_getdwarf(unit->cu),
				   dwarf_dieoffset(&die) - dwarf_cuoffset(&die) + offset, &die))
		return generic(machine, term_missing(LOSS_DAMAGED));
	struct type type = type_from(die);
	unsigned bits = type_is_integer(&type) ? base_type_bits(&die, type.size) : 0;
	return bits ? (struct operand){term, bits, type.is_signed ? SIGNED : UNSIGNED}
		    : (struct operand){term, NUMBER_BITS, OPAQUE};
}

static void convert(struct machine *machine, uint64_t type)
{
	struct operand from = pop(machine), to = typed(machine, loose(from), type);
	if (to.arithmetic == OPAQUE)
		to.term = loose(to);
	else if (to.bits > from.bits && !term_is_missing(to.term))
		to.term = exact(machine, from, from.arithmetic == SIGNED);
	push(machine, to);
}

static const struct dwfind_term *load(struct machine *machine, uint64_t size)
{
	return size ? term_load(machine->maker, loose(pop(machine)), 8 * size, false)
		    : term_missing(LOSS_DAMAGED);
}

static const struct dwfind_term *constant_in(const struct machine *machine, struct bytes block)
{
	struct cursor cursor = cursor_over(block, machine->maker->arch->big_endian);
	return block.size > sizeof(uint64_t)
		       ? term_bytes(machine->maker, block)
		       : term_constant(machine->maker, cursor_uint(&cursor, (unsigned)block.size));
}

static const struct dwfind_term *indexed(const struct machine *machine, uint64_t index,
					 enum dwfind_term_kind kind)
{
	const struct location_unit *unit = machine->expression->unit;
	struct dwfind_term term = {.kind = kind};
	return unit && location_unit_address(unit, index, &term.number)
		       ? term_make(machine->maker, term)
		       : term_missing(LOSS_DAMAGED);
}

static const struct dwfind_term *ask_frame(const struct machine *machine, struct operation op)
{
	const struct expression *expression = machine->expression;
	return expression->ask_frame ? expression->ask_frame(expression->data, expression, op)
				     : term_missing(LOSS_DAMAGED);
}

static const struct dwfind_term *wrap(const struct machine *machine, enum dwfind_term_kind kind,
				      const struct dwfind_term *operand)
{
	return term_make(machine->maker, (struct dwfind_term){.kind = kind, .operands = {operand}});
}

/* All six comparisons are made of two. */
static const struct dwfind_term *compare(const struct machine *machine, uint8_t code,
					 struct operand a, struct operand b)
{
	bool is_equality = code == DW_OP_eq || code == DW_OP_ne;
	bool is_signed = !is_equality && a.arithmetic != UNSIGNED;
	bool is_swapped = code == DW_OP_gt || code == DW_OP_le;
	const struct dwfind_term *truth =
		term_operate(machine->maker,
			     is_equality ? DWFIND_TERM_EQUAL
			     : is_signed ? DWFIND_TERM_LESS_SIGNED
					 : DWFIND_TERM_LESS,
			     exact(machine, is_swapped ? b : a, is_signed),
			     exact(machine, is_swapped ? a : b, is_signed));
	return term_with_constant(machine->maker, DWFIND_TERM_XOR, truth,
				  code == DW_OP_ne || code == DW_OP_le || code == DW_OP_ge);
}

static const struct dwfind_term *combine(const struct machine *machine, uint8_t code,
					 struct operand a, struct operand b)
{
	static const enum dwfind_term_kind plain_kinds[] = {
		[DW_OP_and] = DWFIND_TERM_AND,	      [DW_OP_or] = DWFIND_TERM_OR,
		[DW_OP_xor] = DWFIND_TERM_XOR,	      [DW_OP_plus] = DWFIND_TERM_ADD,
		[DW_OP_minus] = DWFIND_TERM_SUBTRACT, [DW_OP_mul] = DWFIND_TERM_MULTIPLY,
	};
	const struct term_maker *maker = machine->maker;
	bool is_signed = code == DW_OP_div ? a.arithmetic != UNSIGNED : a.arithmetic == SIGNED;
	switch (code) {
	case DW_OP_div:
		return term_operate(maker,
				    is_signed ? DWFIND_TERM_DIVIDE_SIGNED : DWFIND_TERM_DIVIDE,
				    exact(machine, a, is_signed), exact(machine, b, is_signed));
	case DW_OP_mod:
		return term_operate(
			maker, is_signed ? DWFIND_TERM_REMAINDER_SIGNED : DWFIND_TERM_REMAINDER,
			exact(machine, a, is_signed), exact(machine, b, is_signed));
	case DW_OP_shl:
		return term_operate(maker, DWFIND_TERM_SHIFT_LEFT, loose(a),
				    exact(machine, b, false));
	case DW_OP_shr:
		return term_operate(maker, DWFIND_TERM_SHIFT_RIGHT, exact(machine, a, false),
				    exact(machine, b, false));
	case DW_OP_shra:
		return term_operate(maker, DWFIND_TERM_SHIFT_RIGHT_SIGNED, exact(machine, a, true),
				    exact(machine, b, false));
	default:
		return term_operate(maker, plain_kinds[code], loose(a), loose(b));
	}
}

static void operate_on_two(struct machine *machine, uint8_t code)
{
	struct operand b = pop(machine), a = pop(machine);
	if (code >= DW_OP_eq) {
		push_word(machine, compare(machine, code, a, b));
		return;
	}
	a.term = combine(machine, code, a, b);
	push(machine, a);
}

static void operate_on_one(struct machine *machine, struct operation op)
{
	const struct term_maker *maker = machine->maker;
	struct operand a = pop(machine), zero = {term_constant(maker, 0), a.bits, SIGNED};
	if (op.code == DW_OP_plus_uconst)
		a.term = term_add(maker, loose(a), op.first);
	else if (op.code == DW_OP_not)
		a.term = term_with_constant(maker, DWFIND_TERM_XOR, loose(a), UINT64_MAX);
	else if (op.code == DW_OP_neg)
		a.term = combine(machine, DW_OP_minus, zero, a);
	else
		a.term = term_select(machine->maker, compare(machine, DW_OP_lt, a, zero),
				     combine(machine, DW_OP_minus, zero, a), loose(a));
	push(machine, a);
}

static void jump(struct machine *machine, uint64_t distance)
{
	ptrdiff_t target = machine->code.at - machine->piece.data + (int16_t)distance;
	machine->code = cursor_over(machine->piece, machine->code.big_endian);
	cursor_take(&machine->code, (uint64_t)target);
}

static const struct dwfind_term *run(struct machine *machine);

/* NOLINTBEGIN(misc-no-recursion): MAX_FORKS bounds it. */

/* Where only the program knows the condition, both ways are run to the end. */
static void branch(struct machine *machine, uint64_t distance)
{
	const struct dwfind_term *condition = exact(machine, pop(machine), false);
	if (condition->kind == DWFIND_TERM_CONSTANT) {
		jump(machine, condition->number ? distance : 0);
	} else if (term_is_missing(condition) || ++machine->forks > MAX_FORKS) {
		finish(machine,
		       term_is_missing(condition) ? condition : term_missing(LOSS_UNSUPPORTED));
	} else {
		struct machine taken = *machine;
		jump(&taken, distance);
		const struct dwfind_term *other = run(&taken);
		machine->result = term_select(machine->maker, condition, other, run(machine));
		machine->code.at = machine->code.end;
	}
}

/* It names a register, or computes a number. */
static void push_entry_value(struct machine *machine, struct bytes block)
{
	struct machine inner = *machine;
	inner.piece = block;
	inner.code = cursor_over(block, machine->code.big_endian);
	inner.depth = 0;
	inner.is_entry_value = true;
	const struct dwfind_term *term =
		machine->is_entry_value ? term_missing(LOSS_DAMAGED) : run(&inner);
	struct operand operand = inner.depth ? peek(&inner, 0) : generic(machine, term);
	operand.term = wrap(machine, DWFIND_TERM_ENTRY_VALUE, term);
	push(machine, operand);
}

/* The operations that put one new word on the stack. NULL for any other. */
static const struct dwfind_term *new_word(struct machine *machine, struct operation op)
{
	const struct term_maker *maker = machine->maker;
	switch (op.code) {
	case DW_OP_constu:
		return term_constant(maker, op.first);
	case DW_OP_addr:
		return term_address(maker, op.first);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return indexed(machine, op.first, DWFIND_TERM_ADDRESS);
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		return indexed(machine, op.first, DWFIND_TERM_CONSTANT);
	case DW_OP_bregx:
		return term_add(maker,
				machine->expression->ask_frame && !machine->is_entry_value
					? ask_frame(machine, op)
					: term_register(maker, op.first),
				op.second);
	case DW_OP_fbreg:
	case DW_OP_call_frame_cfa:
		return term_add(maker, ask_frame(machine, op), op.first);
	case DW_OP_deref:
		return load(machine, maker->arch->address_size);
	case DW_OP_deref_size:
		return load(machine, op.first <= maker->arch->address_size ? op.first : 0);
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		return wrap(machine, DWFIND_TERM_THREAD_ADDRESS, loose(pop(machine)));
	case DW_OP_GNU_parameter_ref:
		return ask_frame(machine, op);
	default:
		return NULL;
	}
}

/* The operations that say where the object is, and so end the run. */
static const struct dwfind_term *ending(struct machine *machine, struct operation op)
{
	switch (op.code) {
	case DW_OP_regx:
		return term_register(machine->maker, op.first);
	case DW_OP_stack_value: {
		struct operand top = pop(machine);
		return top.arithmetic == SIGNED || top.arithmetic == UNSIGNED
			       ? exact(machine, top, top.arithmetic == SIGNED)
			       : top.term;
	}
	case DW_OP_implicit_value:
		return term_bytes(machine->maker, op.block);
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		return ask_frame(machine, op);
	default:
		return term_missing(LOSS_UNSUPPORTED);
	}
}

static void execute(struct machine *machine, struct operation op)
{
	const struct dwfind_term *word;
	switch (op.code) {
	case DW_OP_nop:
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		push(machine, peek(machine, op.code == DW_OP_over ? 1 : op.first));
		break;
	case DW_OP_drop:
		pop(machine);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		rotate(machine, op.code == DW_OP_swap ? 2 : 3);
		break;
	case DW_OP_skip:
		jump(machine, op.first);
		break;
	case DW_OP_bra:
		branch(machine, op.first);
		break;
	case DW_OP_abs:
	case DW_OP_neg:
	case DW_OP_not:
	case DW_OP_plus_uconst:
		operate_on_one(machine, op);
		break;
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		push_entry_value(machine, op.block);
		break;
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		push(machine, typed(machine, constant_in(machine, op.block), op.first));
		break;
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		push(machine, typed(machine, term_register(machine->maker, op.first), op.second));
		break;
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		push(machine, typed(machine, load(machine, op.first), op.second));
		break;
	case DW_OP_reinterpret:
	case DW_OP_GNU_reinterpret:
		push(machine, typed(machine, pop(machine).term, op.first));
		break;
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		convert(machine, op.first);
		break;
	default:
		if (op.code >= DW_OP_and && op.code <= DW_OP_ne)
			operate_on_two(machine, op.code);
		else if ((word = new_word(machine, op)))
			push_word(machine, word);
		else
			finish(machine, ending(machine, op));
	}
}

static struct operand_sizes sizes_of(const struct term_maker *maker,
				     const struct expression *expression)
{
	uint8_t word = maker->arch->address_size;
	return expression->unit ? expression->unit->sizes : (struct operand_sizes){word, word};
}

static const struct dwfind_term *run(struct machine *machine)
{
	while (cursor_left(&machine->code)) {
		struct operation op = operation_read(&machine->code,
						     sizes_of(machine->maker, machine->expression));
		if (op.code == DW_OP_GNU_uninit)
			return term_missing(LOSS_UNINITIALISED);
		if (*machine->operations_left == 0 ||
		    (machine->result && !term_is_missing(machine->result)))
			return term_missing(LOSS_UNSUPPORTED);
		--*machine->operations_left;
		if (!machine->result && !machine->code.failed)
			execute(machine, op);
	}
	if (machine->code.failed)
		return term_missing(LOSS_DAMAGED);
	if (machine->result || machine->is_entry_value || machine->expression->is_value)
		return machine->result ?: peek(machine, 0).term;
	return term_load(machine->maker, loose(peek(machine, 0)), machine->bits, false);
}

/* NOLINTEND(misc-no-recursion) */

static const struct dwfind_term *decode_piece(const struct term_maker *maker,
					      const struct expression *expression,
					      struct bytes piece, uint64_t bits)
{
	unsigned operations_left = MAX_OPERATIONS;
	struct machine machine = {.maker = maker,
				  .expression = expression,
				  .piece = piece,
				  .code = cursor_over(piece, maker->arch->big_endian),
				  .bits = bits,
				  .operations_left = &operations_left};
	if (expression->initial)
		push_word(&machine, expression->initial);
	return piece.size || expression->initial ? run(&machine) : term_missing(LOSS_NOT_HERE);
}

/* Steps over one piece. Gives its operations, and the one that ends it or a zeroed one. */
static struct bytes next_piece(struct cursor *cursor, struct operand_sizes sizes,
			       struct operation *end)
{
	struct bytes piece = cursor_rest(cursor);
	while (cursor_left(cursor)) {
		const uint8_t *start = cursor->at;
		*end = operation_read(cursor, sizes);
		if (end->code == DW_OP_piece || end->code == DW_OP_bit_piece)
			return (struct bytes){piece.data, (size_t)(start - piece.data)};
	}
	*end = (struct operation){0};
	return piece;
}

/* DW_OP_bit_piece may take its bits from the middle of a register. */
static const struct dwfind_term *skip_bits(const struct term_maker *maker,
					   const struct dwfind_term *term, uint64_t bits)
{
	if (bits == 0 || term_is_missing(term))
		return term;
	return term->kind == DWFIND_TERM_REGISTER && bits < word_bits(maker->arch)
		       ? term_with_constant(maker, DWFIND_TERM_SHIFT_RIGHT, term, bits)
		       : term_missing(LOSS_UNSUPPORTED);
}

const struct dwfind_term *expression_decode(const struct term_maker *maker,
					    const struct expression *expression, uint64_t bits)
{
	struct cursor cursor = cursor_over(expression->bytes, maker->arch->big_endian);
	const struct dwfind_term *first = NULL, **link = &first;
	for (unsigned count = 0; count < MAX_PIECES; count++) {
		struct operation end;
		struct bytes code = next_piece(&cursor, sizes_of(maker, expression), &end);
		if (cursor.failed)
			return term_missing(LOSS_DAMAGED);
		if (!end.code)
			return first ?: decode_piece(maker, expression, code, bits);
		struct dwfind_term *piece = ARENA_NEW(maker->arena, struct dwfind_term, 1);
		if (!(*link = piece))
			return term_missing(LOSS_NO_MEMORY);
		uint64_t size = end.code == DW_OP_piece ? 8 * end.first : end.first;
		const struct dwfind_term *content = decode_piece(maker, expression, code, size);
		*piece = (struct dwfind_term){.kind = DWFIND_TERM_PIECE,
					      .weight = 1,
					      .bits = size,
					      .operands = {skip_bits(maker, content, end.second)}};
		link = &piece->operands[1];
	}
	return first;
}

const struct dwfind_term *expression_decode_number(const struct term_maker *maker,
						   const struct expression *expression)
{
	const struct dwfind_term *place = decode_piece(maker, expression, expression->bytes, 0);
	if (place->kind == DWFIND_TERM_LOAD && place->bits == 0)
		return place->operands[0];
	return term_is_missing(place) ? place : term_missing(LOSS_DAMAGED);
}
