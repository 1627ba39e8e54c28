#include "stack/expression.h"

#include "values/expression.h"

struct thread {
	const struct registers *registers;
	const struct memory *memory;
	enum dwfind_stack_reason failure;
};

/* The decoder asks at each step, so the address of a load is already a constant. */
static bool read_term(void *data, const struct dwfind_term *term, uint64_t *number)
{
	struct thread *thread = data;
	const struct arch *arch = thread->registers->arch;
	if (term->kind == DWFIND_TERM_REGISTER) {
		if (registers_get(thread->registers, term->number, number))
			return true;
		thread->failure = DWFIND_STACK_MISSING_REGISTER;
	} else if (term->kind == DWFIND_TERM_LOAD) {
		if (memory_read_uint(thread->memory, arch, to_word(arch, term->operands[0]->number),
				     (unsigned)term->bits / 8, number))
			return true;
		thread->failure = DWFIND_STACK_EXHAUSTED;
	}
	return false;
}

enum dwfind_stack_reason evaluate_expression(struct bytes bytes, const struct registers *registers,
					     const struct memory *memory, const uint64_t *cfa,
					     uint64_t *result)
{
	AUTO_ARENA struct arena arena = {0};
	struct term_maker maker = {&arena, registers->arch};
	struct thread thread = {registers, memory, DWFIND_STACK_BAD_CFI};
	struct expression expression = {.bytes = bytes,
					.initial = cfa ? term_constant(&maker, *cfa) : NULL,
					.read = read_term,
					.data = &thread};
	const struct dwfind_term *term = expression_decode_number(&maker, &expression);
	*result = to_word(registers->arch, term->number);
	return term->kind == DWFIND_TERM_CONSTANT ? DWFIND_STACK_COMPLETE : thread.failure;
}
