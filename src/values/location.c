#include "values/location.h"

#include "dwarf/cfi/cfi.h"
#include "dwarf/dies.h"
#include "dwarf/producer.h"
#include "dwarf/ranges.h"
#include "types/dwarf_types.h"
#include "values/convention.h"
#include "values/expression.h"

#include <dwarf.h>

enum {
	MAX_POINTEES = 32, /* Implicit pointers may lead to each other. */
};

struct locator {
	const struct term_maker *maker;
	const struct frame *frame;
	struct dwfind_error *error; /* The first, which makes the result void. */
	unsigned pointees;
	bool is_in_frame_base;
	bool lacks_frame; /* The prologue is put off until it is needed, and has not run. */
};

static bool fails(struct locator *locator, struct dwfind_error *error)
{
	if (locator->error)
		dwfind_error_free(error);
	else
		locator->error = error;
	return error != NULL;
}

/* How well an entry of a list fits a frame. */
enum fit {
	FIT_NONE,
	FIT_EMPTY_RANGE, /* At an inline entry, GCC's parameters often have no more than this. */
	FIT_ADDRESS,
	FIT_VIEW,
};

static enum fit entry_fit(const struct frame *frame, const struct location_entry *entry,
			  bool takes_empty)
{
	struct range range = entry->range;
	if (frame->address < range.low || frame->address > range.high)
		return FIT_NONE;
	bool has_begun = frame->address > range.low || frame->view >= entry->low_view;
	bool has_ended = frame->address == range.high && frame->view >= entry->high_view;
	if (has_begun && !has_ended)
		return FIT_VIEW;
	if (frame->address < range.high)
		return FIT_ADDRESS;
	return takes_empty && range.low == range.high ? FIT_EMPTY_RANGE : FIT_NONE;
}

/* Picks the expression that holds at the frame's address. It is empty where none does. */
static struct dwfind_error *choose_expression(const struct frame *frame, Dwarf_Die *die,
					      Dwarf_Attribute *attribute, bool takes_empty,
					      struct expression *expression, bool *is_damaged)
{
	if (!location_is_list(attribute)) {
		Dwarf_Block block = {0};
		*is_damaged = dwarf_formblock(attribute, &block) != 0;
		expression->bytes = (struct bytes){block.data, (size_t)block.length};
		return NULL;
	}
	struct location_list list;
	struct location_entry entry;
	enum fit best = FIT_NONE;
	TRY(location_list_open(expression->unit, die, attribute, &list));
	while (best != FIT_VIEW && location_list_next(&list, &entry)) {
		enum fit fit = entry_fit(frame, &entry, takes_empty);
		if (fit > best) {
			best = fit;
			expression->bytes = entry.expression;
		}
	}
	*is_damaged = list.entries.failed;
	return NULL;
}

static const struct dwfind_term *ask_frame(void *data, const struct expression *expression,
					   struct operation operation);

/* NOLINTBEGIN(misc-no-recursion): MAX_POINTEES bounds it, and a frame base cannot use itself. */

static const struct dwfind_term *locate_attribute(struct locator *locator, Dwarf_Die die,
						  unsigned name, uint64_t bits)
{
	const struct frame *frame = locator->frame;
	Dwarf_Attribute attribute;
	struct location_unit unit;
	struct expression expression = {.unit = &unit, .ask_frame = ask_frame, .data = locator};
	bool takes_empty = frame->is_inline_entry && dwarf_tag(&die) == DW_TAG_formal_parameter;
	bool is_damaged = false;
	if (!dwarf_attr(&die, name, &attribute) ||
	    !location_unit_init(frame->image, die.cu, &unit) ||
	    fails(locator, choose_expression(frame, &die, &attribute, takes_empty, &expression,
					     &is_damaged)) ||
	    is_damaged)
		return term_missing(LOSS_DAMAGED);
	return expression_decode(locator->maker, &expression, bits);
}

/* A register plus an offset, as the CFA and stack slots mostly are. */
struct based {
	int reg; /* NO_REGISTER for a term of another form. */
	int64_t offset;
};

static struct based based_form(const struct dwfind_term *term)
{
	uint64_t offset;
	term = term_split_sum(term, &offset);
	bool is_register = term->kind == DWFIND_TERM_REGISTER && term->name;
	return (struct based){is_register ? (int)term->number : NO_REGISTER, (int64_t)offset};
}

static const struct dwfind_term *based_term(const struct locator *locator, int reg, int64_t offset)
{
	const struct dwfind_term *base = term_register(locator->maker, (uint64_t)reg);
	return term_loss(base) == LOSS_REGISTER ? term_missing(LOSS_NO_FRAME)
						: term_add(locator->maker, base, (uint64_t)offset);
}

static const struct dwfind_term *find_cfa(struct locator *locator, const struct frame *frame)
{
	if (frame_is_at_entry(frame))
		return based_term(locator, frame->arch->stack_pointer,
				  frame->arch->entry_cfa_offset);
	struct cfi_row row;
	struct dwfind_error *error = cfi_row_at(frame->image, frame->address, &row);
	if (error || !row.fde) {
		fails(locator, context_tolerate(image_context(frame->image), error));
		return term_missing(LOSS_NO_FRAME);
	}
	if (row.cfa.kind == CFI_REGISTER)
		return based_term(locator, row.cfa.source, row.cfa.offset);
	struct expression expression = {.bytes = row.cfa.expression};
	return row.cfa.kind == CFI_VAL_EXPRESSION
		       ? expression_decode_number(locator->maker, &expression)
		       : term_missing(LOSS_NO_FRAME);
}

static bool is_entry_cfa(const struct arch *arch, struct based cfa)
{
	return cfa.reg == arch->stack_pointer && cfa.offset == arch->entry_cfa_offset;
}

struct frame_search {
	const struct arch *arch;
	struct based cfa;
	size_t saved;
};

/*
 * The frame is whole once the frame pointer holds the CFA. Without one, it is when all registers
 * are saved and the stack has grown. Where calls push their arguments, later growth is theirs.
 */
static bool consider_row(void *data, const struct cfi_row *row)
{
	struct frame_search *search = data;
	const struct arch *arch = search->arch;
	struct based cfa = {row->cfa.kind == CFI_REGISTER ? row->cfa.source : NO_REGISTER,
			    row->cfa.offset};
	bool may_grow = arch->link_register != NO_REGISTER || is_entry_cfa(arch, search->cfa);
	if (cfa.reg == arch->frame_pointer ||
	    (cfa.reg == arch->stack_pointer && cfa.offset >= search->cfa.offset &&
	     (row->rule_count > search->saved || may_grow)))
		*search = (struct frame_search){arch, cfa, row->rule_count};
	return cfa.reg != arch->frame_pointer;
}

/* The CFA once the prologue has run. A shrink-wrapped one runs later than the line table says. */
static struct based find_body_cfa(struct locator *locator, const struct frame *body)
{
	struct frame_search search = {body->arch, based_form(find_cfa(locator, body)), 0};
	struct dwfind_context *context = image_context(body->image);
	const struct cfi_fde *fde = NULL;
	if (!is_entry_cfa(body->arch, search.cfa))
		return search.cfa;
	fails(locator, context_tolerate(context, cfi_fde_at(body->image, body->entry, &fde)));
	if (fde)
		fails(locator,
		      context_tolerate(context, cfi_walk_rows(fde, consider_row, &search)));
	locator->lacks_frame =
		!is_entry_cfa(body->arch, search.cfa) &&
		is_entry_cfa(body->arch, based_form(find_cfa(locator, locator->frame)));
	return search.cfa;
}

/*
 * A register is the frame base only between the prologue and the epilogue. Where the CFA is known
 * from the same register in the body, the CFA gives the base everywhere.
 */
static const struct dwfind_term *settle_register_base(struct locator *locator,
						      const struct dwfind_term *base)
{
	const struct frame *frame = locator->frame;
	struct frame body = *frame;
	if (fails(locator, frame_body_start(frame, &body.address)))
		return base;
	struct based cfa = find_body_cfa(locator, &body), written = based_form(base);
	if (cfa.reg != NO_REGISTER && cfa.reg == written.reg)
		return term_add(locator->maker, find_cfa(locator, frame),
				(uint64_t)written.offset - (uint64_t)cfa.offset);
	bool is_early = frame->address >= frame->entry && frame->address < body.address;
	return is_early || locator->lacks_frame ? term_missing(LOSS_IN_PROLOGUE) : base;
}

static const struct dwfind_term *find_frame_base(struct locator *locator)
{
	Dwarf_Die function = locator->frame->outer_die;
	Dwarf_Attribute attribute;
	if (locator->is_in_frame_base)
		return term_missing(LOSS_DAMAGED);
	if (!dwarf_attr(&function, DW_AT_frame_base, &attribute))
		return term_missing(LOSS_NO_FRAME);
	locator->is_in_frame_base = true;
	const struct dwfind_term *base = locate_attribute(locator, function, DW_AT_frame_base, 0);
	locator->is_in_frame_base = false;
	if (base->kind == DWFIND_TERM_LOAD && base->bits == 0)
		return base->operands[0];
	return term_is_missing(base) || location_is_list(&attribute)
		       ? base
		       : settle_register_base(locator, base);
}

/* LLVM counts from the frame base's register as if the whole frame were there, at any address. */
static const struct dwfind_term *find_based_register(struct locator *locator, uint64_t number)
{
	Dwarf_Die function = locator->frame->outer_die;
	Dwarf_Attribute attribute;
	Dwarf_Block block = {0};
	if (!locator->is_in_frame_base && !producer_is_gnu(locator->frame->tree->producer))
		dwarf_formblock(dwarf_attr(&function, DW_AT_frame_base, &attribute), &block);
	struct cursor code = cursor_over((struct bytes){block.data, (size_t)block.length}, false);
	struct operation base = operation_read(&code, (struct operand_sizes){0});
	return base.code == DW_OP_regx && base.first == number
		       ? find_frame_base(locator)
		       : term_register(locator->maker, number);
}

/* Through offsets and loads, as to a record whose address is in a slot. */
static int base_register(const struct dwfind_term *term)
{
	uint64_t offset;
	while ((term = term_split_sum(term, &offset))->kind == DWFIND_TERM_LOAD)
		term = term->operands[0];
	return based_form(term).reg;
}

static bool is_on_stack(const struct arch *arch, const struct dwfind_term *term)
{
	for (; term && term->kind == DWFIND_TERM_PIECE; term = term->operands[1])
		if (is_on_stack(arch, term->operands[0]))
			return true;
	int reg = term && term->kind == DWFIND_TERM_LOAD ? base_register(term) : NO_REGISTER;
	return (reg != NO_REGISTER && (reg == arch->stack_pointer || reg == arch->frame_pointer)) ||
	       (term && term_loss(term) == LOSS_IN_PROLOGUE);
}

/* The caller fills what lies above the CFA, unless the value comes in a register. */
static bool is_callers_slot(struct locator *locator, const struct dwfind_term *term)
{
	uint64_t offset;
	struct based slot = {NO_REGISTER, 0}, cfa = based_form(find_cfa(locator, locator->frame));
	for (term = term->kind == DWFIND_TERM_PIECE ? term->operands[0] : term;
	     term->kind == DWFIND_TERM_LOAD; term = term_split_sum(term->operands[0], &offset))
		slot = based_form(term->operands[0]);
	return cfa.reg != NO_REGISTER && cfa.reg == slot.reg && slot.offset >= cfa.offset &&
	       locator->frame->arch->elf_machine != EM_PPC64;
}

/* A record that came by value lies in registers or in the frame, and any other behind a pointer. */
static enum passing passing_by_location(void *data, Dwarf_Die parameter)
{
	struct locator *locator = data;
	const struct arch *arch = locator->frame->arch;
	if (!frame_is_at_entry(locator->frame))
		return PASSING_UNKNOWN;
	const struct dwfind_term *term =
		locate_attribute(locator, parameter, DW_AT_location, 8 * type_of(&parameter).size);
	if (term->kind == DWFIND_TERM_REGISTER || term->kind == DWFIND_TERM_PIECE)
		return PASSING_VALUE;
	if (term->kind != DWFIND_TERM_LOAD)
		return PASSING_UNKNOWN;
	struct based home = based_form(term->operands[0]);
	if (home.reg == arch->stack_pointer)
		return PASSING_VALUE;
	bool is_pointer =
		home.reg != NO_REGISTER && home.reg != arch->frame_pointer && !home.offset;
	return is_pointer || term->operands[0]->kind == DWFIND_TERM_LOAD ? PASSING_REFERENCE
									 : PASSING_UNKNOWN;
}

static const struct dwfind_term *find_passed(const struct term_maker *maker,
					     const struct frame *frame,
					     const struct variable *variable)
{
	struct locator locator = {.maker = maker, .frame = frame};
	const struct dwfind_term *term =
		convention_argument(maker, frame, &variable->holder, passing_by_location, &locator);
	AUTO_ERROR struct dwfind_error *error = locator.error;
	return error ? NULL : term;
}

/* One expression claims the whole function, but a stack slot is void until the prologue ends. */
static const struct dwfind_term *correct_for_prologue(struct locator *locator,
						      const struct variable *variable,
						      const struct dwfind_term *term)
{
	const struct frame *frame = locator->frame;
	if (!is_on_stack(frame->arch, term))
		return term;
	bool is_at_entry = frame_is_at_entry(frame);
	uint64_t body = frame->entry;
	if (!is_at_entry && !locator->lacks_frame &&
	    (fails(locator, frame_body_start(frame, &body)) || frame->address < frame->entry ||
	     frame->address >= body))
		return term;

	const struct dwfind_term *passed = find_passed(locator->maker, frame, variable);
	if (passed && is_at_entry)
		return passed;
	return variable->is_parameter && !passed && is_callers_slot(locator, term)
		       ? term
		       : term_missing(LOSS_IN_PROLOGUE);
}

/* The fixed-size forms have no sign: compilers write a negative number as DW_FORM_sdata. */
static const struct dwfind_term *locate_constant(const struct term_maker *maker,
						 Dwarf_Attribute *attribute)
{
	Dwarf_Block block;
	Dwarf_Word number;
	if (dwarf_formblock(attribute, &block) == 0)
		return term_bytes(maker, (struct bytes){block.data, (size_t)block.length});
	return dwarf_formudata(attribute, &number) == 0 ? term_constant(maker, number)
							: term_missing(LOSS_UNSUPPORTED);
}

static const struct dwfind_term *settle_entry_value(void *data, const struct dwfind_term *term)
{
	const struct locator *locator = data;
	return term->kind == DWFIND_TERM_ENTRY_VALUE &&
			       term->operands[0]->kind != DWFIND_TERM_ARGUMENT &&
			       frame_is_at_entry(locator->frame)
		       ? term->operands[0]
		       : term;
}

static const struct dwfind_term *forget_register(void *data, const struct dwfind_term *term)
{
	(void)data;
	return term->kind == DWFIND_TERM_REGISTER && term->name ? term_missing(LOSS_NOT_HERE)
								: term;
}

static bool has_location_list(const struct variable *variable)
{
	Dwarf_Die die = variable->holder;
	Dwarf_Attribute attribute;
	return dwarf_attr(&die, DW_AT_location, &attribute) && location_is_list(&attribute);
}

static const struct dwfind_term *locate(struct locator *locator, const struct variable *variable,
					uint64_t bits)
{
	Dwarf_Die die = variable->holder;
	Dwarf_Attribute constant;
	if (!die.addr)
		return term_missing(LOSS_OPTIMISED_OUT);
	if (dwarf_attr(&die, DW_AT_const_value, &constant))
		return locate_constant(locator->maker, &constant);
	const struct dwfind_term *term = locate_attribute(locator, die, DW_AT_location, bits);
	term = term_rewrite(locator->maker, term, settle_entry_value, locator);
	if (has_location_list(variable))
		return term;
	if (term_loss(term) == LOSS_NOT_HERE)
		return term_missing(LOSS_OPTIMISED_OUT);
	/* One expression speaks only for the function's own code. */
	if (locator->frame->is_early)
		term = term_rewrite(locator->maker, term, forget_register, NULL);
	return correct_for_prologue(locator, variable, term);
}

static const struct dwfind_term *
find_pointee(struct locator *locator, const struct location_unit *unit, struct operation operation)
{
	Dwarf_Die die;
	if (!dwarf_offdie(dwarf_cu_getdwarf(unit->cu), operation.first, &die))
		return term_missing(LOSS_DAMAGED);
	struct variable pointee = variable_from(die);
	struct dwfind_term pointer = {.kind = DWFIND_TERM_IMPLICIT_POINTER,
				      .number = operation.second,
				      .bits = 8 * variable_type(&pointee).size};
	pointer.operands[0] = ++locator->pointees > MAX_POINTEES
				      ? term_missing(LOSS_UNSUPPORTED)
				      : locate(locator, &pointee, pointer.bits);
	return term_make(locator->maker, pointer);
}

/* It is the entry value of an argument whose number is the offset of the parameter's DIE. */
static const struct dwfind_term *find_dropped(const struct locator *locator, Dwarf_Die root,
					      uint64_t offset)
{
	if (!locator->frame->has_caller)
		return term_missing(LOSS_DROPPED);
	struct dwfind_term parameter = {.kind = DWFIND_TERM_ARGUMENT,
					.number = dwarf_dieoffset(&root) - dwarf_cuoffset(&root) +
						  offset};
	return term_make(locator->maker,
			 (struct dwfind_term){.kind = DWFIND_TERM_ENTRY_VALUE,
					      .operands = {term_make(locator->maker, parameter)}});
}

static const struct dwfind_term *ask_frame(void *data, const struct expression *expression,
					   struct operation operation)
{
	struct locator *locator = data;
	if (operation.code == DW_OP_fbreg)
		return find_frame_base(locator);
	if (operation.code == DW_OP_bregx)
		return find_based_register(locator, operation.first);
	if (operation.code == DW_OP_call_frame_cfa)
		return find_cfa(locator, locator->frame);
	if (operation.code == DW_OP_GNU_parameter_ref)
		return find_dropped(locator, expression->unit->root, operation.first);
	return find_pointee(locator, expression->unit, operation);
}

/* NOLINTEND(misc-no-recursion) */

struct dwfind_error *variable_locate_as_recorded(const struct term_maker *maker,
						 const struct frame *frame,
						 const struct variable *variable,
						 struct object *object)
{
	struct locator locator = {.maker = maker, .frame = frame};
	Dwarf_Die die = variable->die;
	struct type type = type_of(&die);
	*object = object_of(type, locate(&locator, variable, 8 * type.size));
	if (variable->is_indirect)
		object_follow(maker, object, type_target(&type), 0, false);
	return locator.error;
}

/* clang's list may start after the entry, where it turns a recursion into a loop. */
struct dwfind_error *variable_locate(const struct term_maker *maker, const struct frame *frame,
				     const struct variable *variable, struct object *object)
{
	TRY(variable_locate_as_recorded(maker, frame, variable, object));
	if (term_loss(object->whole) != LOSS_NOT_HERE || !variable->is_parameter ||
	    !has_location_list(variable) || !frame_is_at_entry(frame))
		return NULL;
	object->whole = find_passed(maker, frame, variable) ?: object->whole;
	return NULL;
}

struct dwfind_error *attribute_compute(const struct term_maker *maker, const struct frame *frame,
				       Dwarf_Die die, unsigned name,
				       const struct dwfind_term **term)
{
	struct locator locator = {.maker = maker, .frame = frame};
	struct location_unit unit;
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	*term = term_missing(LOSS_OPTIMISED_OUT);
	if (dwarf_formblock(dwarf_attr(&die, name, &attribute), &block) != 0 ||
	    !location_unit_init(frame->image, die.cu, &unit))
		return NULL;
	struct expression expression = {.bytes = {block.data, (size_t)block.length},
					.unit = &unit,
					.ask_frame = ask_frame,
					.data = &locator,
					.is_value = true};
	*term = expression_decode(maker, &expression, NUMBER_BITS);
	return locator.error;
}

/* A bound is an expression, or a variable that the compiler made for it. */
static struct dwfind_error *compute_bound(const struct term_maker *maker, const struct frame *frame,
					  Dwarf_Die range, unsigned name,
					  const struct dwfind_term **term)
{
	Dwarf_Die holder;
	if (!die_follow(&range, name, &holder))
		return attribute_compute(maker, frame, range, name, term);
	struct variable variable = variable_from(holder);
	struct object bound;
	TRY(variable_locate(maker, frame, &variable, &bound));
	*term = term_extend(maker, object_number(maker, &bound), 8 * (unsigned)bound.type.size,
			    bound.type.is_signed);
	return NULL;
}

struct dwfind_error *array_length_compute(const struct term_maker *maker, const struct frame *frame,
					  const struct type *array,
					  const struct dwfind_term **length)
{
	Dwarf_Die die = type_die(array), range = {0};
	*length = term_missing(LOSS_OPTIMISED_OUT);
	if (!die.addr || !next_child_tagged(&die, DW_TAG_subrange_type, &range))
		return NULL;
	if (dwarf_hasattr(&range, DW_AT_count))
		return compute_bound(maker, frame, range, DW_AT_count, length);
	TRY(compute_bound(maker, frame, range, DW_AT_upper_bound, length));
	*length = term_extend(maker, term_add(maker, *length, 1 - (uint64_t)array->first_index),
			      word_bits(maker->arch), false);
	return NULL;
}

bool variable_has_fixed_home(const struct variable *variable)
{
	Dwarf_Die die = variable->holder;
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	if (!die.addr || dwarf_formblock(dwarf_attr(&die, DW_AT_location, &attribute), &block) != 0)
		return false;
	struct cursor cursor = cursor_over((struct bytes){block.data, (size_t)block.length}, false);
	uint8_t code = operation_read(&cursor, (struct operand_sizes){0}).code;
	return code == DW_OP_fbreg || code == DW_OP_bregx;
}

struct dwfind_error *variable_ranges(const struct frame *frame, const struct variable *variable,
				     range_list *ranges)
{
	Dwarf_Die die = variable->holder;
	Dwarf_Attribute attribute;
	struct location_unit unit;
	if (!die.addr || !location_unit_init(frame->image, die.cu, &unit))
		return NULL;
	if (dwarf_attr(&die, DW_AT_location, &attribute) && location_is_list(&attribute)) {
		struct location_list list;
		struct location_entry entry;
		TRY(location_list_open(&unit, &die, &attribute, &list));
		while (location_list_next(&list, &entry))
			TRY(VECTOR_PUSH(ranges, entry.range));
		return NULL;
	}

	/* A stack slot changes at the end of the prologue. */
	uint64_t body;
	TRY(frame_body_start(frame, &body));
	Dwarf_Die block = variable->block.addr ? variable->block : frame->function_die;
	AUTO_VECTOR range_list written = {0};
	const char *damage;
	TRY(die_written_ranges(frame->tree->unit, &block, &written, &damage));
	VECTOR_FOREACH(range, &written) {
		uint64_t low = range->low, high = range->high;
		if (low < body && body < high && variable_has_fixed_home(variable)) {
			TRY(VECTOR_PUSH(ranges, (struct range){low, body}));
			low = body;
		}
		TRY(VECTOR_PUSH(ranges, (struct range){low, high}));
	}
	return NULL;
}
