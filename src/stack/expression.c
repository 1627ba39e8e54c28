#include "stack/expression.h"

#include "dwarf/values/operations.h"

#include <dwarf.h>
#include <limits.h>

enum {
	MAX_DEPTH = 64,
	MAX_OPERATIONS = 1024, /* A branch may lead backwards. */
};

struct evaluation {
	struct bytes expression;
	struct cursor code;
	const struct registers *registers;
	const struct memory *memory;
	uint64_t stack[MAX_DEPTH];
	size_t depth;
	enum dwfind_stack_reason failure;
};

static uint64_t fail(struct evaluation *run, enum dwfind_stack_reason reason)
{
	if (!run->failure)
		run->failure = reason;
	return 0;
}

static void push(struct evaluation *run, uint64_t value)
{
	if (run->depth == MAX_DEPTH)
		fail(run, DWFIND_STACK_BAD_CFI);
	else
		run->stack[run->depth++] = to_word(run->registers->arch, value);
}

static uint64_t peek(struct evaluation *run, size_t below_top)
{
	return below_top < run->depth ? run->stack[run->depth - 1 - below_top]
				      : fail(run, DWFIND_STACK_BAD_CFI);
}

static uint64_t pop(struct evaluation *run)
{
	return run->depth ? run->stack[--run->depth] : fail(run, DWFIND_STACK_BAD_CFI);
}

static int64_t to_signed(const struct evaluation *run, uint64_t value)
{
	return run->registers->arch->address_size == sizeof(int32_t) ? (int32_t)value
								     : (int64_t)value;
}

static void push_register_plus_offset(struct evaluation *run, uint64_t number, uint64_t offset)
{
	uint64_t value = 0;
	if (!registers_get(run->registers, number, &value))
		fail(run, DWFIND_STACK_MISSING_REGISTER);
	push(run, value + offset);
}

static void dereference(struct evaluation *run, unsigned size)
{
	uint64_t value = 0;
	if (!memory_read_uint(run->memory, run->registers->arch, pop(run), size, &value))
		fail(run, DWFIND_STACK_EXHAUSTED);
	push(run, value);
}

static void jump(struct evaluation *run, int16_t distance)
{
	ptrdiff_t target = run->code.at - run->expression.data + distance;
	run->code = cursor_over(run->expression, run->code.big_endian);
	cursor_take(&run->code, (uint64_t)target);
}

/* Moves the top entry down, below `count` - 1 others. */
static void rotate(struct evaluation *run, size_t count)
{
	uint64_t top = peek(run, 0);
	peek(run, count - 1);
	if (run->failure)
		return;
	uint64_t *first = &run->stack[run->depth - count];
	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
}

static uint64_t combine(struct evaluation *run, uint8_t operation)
{
	const uint64_t last_bit = sizeof(uint64_t) * CHAR_BIT - 1;
	uint64_t b = pop(run), a = pop(run);
	int64_t signed_a = to_signed(run, a), signed_b = to_signed(run, b);
	switch (operation) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (signed_b == -1)
			return -a;
		return signed_b ? (uint64_t)(signed_a / signed_b) : fail(run, DWFIND_STACK_BAD_CFI);
	case DW_OP_mod:
		return b ? a % b : fail(run, DWFIND_STACK_BAD_CFI);
	case DW_OP_shl:
		return b > last_bit ? 0 : a << b;
	case DW_OP_shr:
		return b > last_bit ? 0 : a >> b;
	case DW_OP_shra:
		return (uint64_t)(signed_a >> (b > last_bit ? last_bit : b));
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return signed_a < signed_b;
	case DW_OP_le:
		return signed_a <= signed_b;
	case DW_OP_gt:
		return signed_a > signed_b;
	case DW_OP_ge:
		return signed_a >= signed_b;
	default:
		return fail(run, DWFIND_STACK_BAD_CFI);
	}
}

/* For an operation that leaves one new entry on the stack. */
static uint64_t compute(struct evaluation *run, struct operation operation)
{
	switch (operation.code) {
	case DW_OP_constu:
		return operation.first;
	case DW_OP_dup:
		return peek(run, 0);
	case DW_OP_over:
		return peek(run, 1);
	case DW_OP_pick:
		return peek(run, (size_t)operation.first);
	case DW_OP_abs:
		return to_signed(run, peek(run, 0)) < 0 ? -pop(run) : pop(run);
	case DW_OP_neg:
		return -pop(run);
	case DW_OP_not:
		return ~pop(run);
	case DW_OP_plus_uconst:
		return pop(run) + operation.first;
	default:
		return combine(run, operation.code);
	}
}

static void execute(struct evaluation *run, struct operation operation)
{
	switch (operation.code) {
	case DW_OP_nop:
		break;
	case DW_OP_bregx:
		push_register_plus_offset(run, operation.first, operation.second);
		break;
	case DW_OP_deref:
		dereference(run, run->registers->arch->address_size);
		break;
	case DW_OP_deref_size:
		dereference(run, (unsigned)operation.first);
		break;
	case DW_OP_drop:
		pop(run);
		break;
	case DW_OP_swap:
		rotate(run, 2);
		break;
	case DW_OP_rot:
		rotate(run, 3);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		if (operation.code == DW_OP_skip || pop(run) != 0)
			jump(run, (int16_t)operation.first);
		break;
	default:
		push(run, compute(run, operation));
	}
}

enum dwfind_stack_reason evaluate_expression(struct bytes expression,
					     const struct registers *registers,
					     const struct memory *memory, const uint64_t *cfa,
					     uint64_t *result)
{
	struct evaluation run = {
		.expression = expression,
		.code = cursor_over(expression, registers->arch->big_endian),
		.registers = registers,
		.memory = memory,
	};
	if (cfa)
		push(&run, *cfa);
	uint8_t word = registers->arch->address_size;
	for (size_t count = 0; count < MAX_OPERATIONS && cursor_left(&run.code) && !run.failure;
	     count++) {
		struct operation operation =
			operation_read(&run.code, (struct operand_sizes){word, word});
		if (!run.code.failed)
			execute(&run, operation);
	}
	if (cursor_left(&run.code) || run.code.failed)
		fail(&run, DWFIND_STACK_BAD_CFI);
	*result = pop(&run);
	return run.failure;
}
