#include "probe/call_values.h"

#include "code/reader.h"
#include "types/c_types.h"

/* The DIE of a function may start after the padding at its symbol. */
static uint64_t described_entry(const struct site *site)
{
	struct range_span ranges = function_ranges(site->callee.tree, site->callee.die);
	return ranges.count == 0 || ranges_hold(ranges, site->callee_entry) ? site->callee_entry
									    : ranges.items[0].low;
}

struct dwfind_error *call_scope_read(struct site_scope *scope)
{
	const struct site *site = scope->site;
	bool is_inlined = site->shown.call == DWFIND_CALL_INLINE;
	if (!site->callee.die) {
		TRY(frame_init(site->tree, site->die, site->address, site->view, &scope->frame));
		return site->shown.callee ? NULL
					  : VECTOR_PUSH(&scope->locals,
							(struct variable){.name = CALL_TARGET});
	}
	TRY(frame_init(site->callee.tree, site->callee.die,
		       is_inlined ? site->address : described_entry(site),
		       is_inlined ? site->view : 0, &scope->frame));
	scope->frame.is_inline_entry = is_inlined;
	scope->frame.is_early = site->is_early;
	TRY(scope_locals(&scope->frame, &scope->locals));
	size_t kept = 0;
	VECTOR_FOREACH(variable, &scope->locals)
		if (variable->is_parameter)
			scope->locals.items[kept++] = *variable;
	scope->locals.count = kept;
	return NULL;
}

static const struct dwfind_term *operand_term(const struct term_maker *maker,
					      const struct instruction *call)
{
	const struct operand *operand = &call->operands[0];
	if (!call->has_operands || call->operand_count == 0 || operand->has_segment ||
	    call->awaits_relocation)
		return term_missing(LOSS_UNSUPPORTED);
	if (operand->kind == OPERAND_REGISTER)
		return term_register(maker, (uint64_t)operand->base);
	if (operand->kind != OPERAND_MEMORY)
		return term_missing(LOSS_UNSUPPORTED);
	const struct dwfind_term *address =
		operand->base == NO_REGISTER
			? term_address(maker, (uint64_t)operand->value)
			: term_add(maker, term_register(maker, (uint64_t)operand->base),
				   (uint64_t)operand->value);
	if (operand->index != NO_REGISTER)
		address = term_operate(
			maker, DWFIND_TERM_ADD, address,
			term_with_constant(maker, DWFIND_TERM_MULTIPLY,
					   term_register(maker, (uint64_t)operand->index),
					   UINT64_C(1) << operand->shift));
	return term_load(maker, address, word_bits(maker->arch), false);
}

/* Where a call pushes the return address, the callee's stack pointer is lower by that. */
static const struct dwfind_term *before_push(void *maker, const struct dwfind_term *term)
{
	const struct arch *arch = ((const struct term_maker *)maker)->arch;
	if (term->kind != DWFIND_TERM_LOAD || arch->link_register != NO_REGISTER)
		return term;
	uint64_t offset;
	const struct dwfind_term *base = term_split_sum(term->operands[0], &offset);
	if (base->kind != DWFIND_TERM_REGISTER || (int)base->number != arch->stack_pointer)
		return term;
	return term_load(maker, term_add(maker, base, offset - arch->address_size), term->bits,
			 false);
}

struct dwfind_error *call_value_locate(const struct site_scope *scope,
				       const struct variable *variable, struct object *object)
{
	struct term_maker maker = *scope_maker(scope);
	if (!variable->die.addr) {
		struct instruction call;
		struct type type;
		TRY(code_read_at(scope_image(scope), scope->site->address, &call));
		c_type_named(maker.arch, "void", &type);
		*object = object_of(type_pointer_to(&type, maker.arch->address_size),
				    operand_term(&maker, &call));
		return NULL;
	}
	TRY(variable_locate(&maker, &scope->frame, variable, object));
	if (scope->site->shown.call == DWFIND_CALL_PLAIN)
		object->whole = term_rewrite(&maker, object->whole, before_push, &maker);
	return NULL;
}

const struct dwfind_term *call_argument(const struct site_scope *scope, uint64_t number,
					const char **refusal)
{
	const struct site *site = scope->site;
	const struct arch *arch = scope_maker(scope)->arch;
	*refusal = site->shown.call == DWFIND_CALL_INLINE
			   ? "an inlined call has no $argN; name the parameter"
		   : code_is_go(scope_image(scope), site->tree)
			   ? "Go has a convention of its own; name the parameter"
		   : number - 1 >= arch->arguments.count
			   ? "no register holds that argument; use $stackN"
			   : NULL;
	return *refusal ? NULL
			: term_register(scope_maker(scope), arch->arguments.items[number - 1]);
}
