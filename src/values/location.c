#include "values/location.h"

#include "dwarf/cfi/cfi.h"
#include "dwarf/ranges.h"
#include "types/types.h"
#include "values/expression.h"

#include <dwarf.h>

enum {
	MAX_WORDS_TRIED = 16,
};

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

static struct dwfind_error *locate_attribute(const struct frame *frame, Dwarf_Die die,
					     unsigned name, struct frame_bases bases,
					     struct part part, struct location *location)
{
	Dwarf_Attribute attribute;
	struct location_unit unit;
	struct expression expression = {.unit = &unit, .bases = bases};
	bool takes_empty = frame->is_inline_entry && dwarf_tag(&die) == DW_TAG_formal_parameter;
	bool is_damaged;
	*location = location_lost(LOSS_DAMAGED);
	if (!dwarf_attr(&die, name, &attribute) || !location_unit_init(frame->image, die.cu, &unit))
		return NULL;
	TRY(choose_expression(frame, &die, &attribute, takes_empty, &expression, &is_damaged));
	return is_damaged ? NULL : expression_locate(frame, &expression, part, location);
}

static struct part whole_word(const struct frame *frame)
{
	uint64_t bits = UINT64_C(8) * frame->arch->address_size;
	return (struct part){0, bits, bits};
}

static struct location memory_at_register(const struct frame *frame, int number, int64_t offset)
{
	const struct arch_register *reg = arch_register(frame->arch, (uint64_t)number);
	struct term term = {
		.base = TERM_REGISTER, .reg = (uint16_t)number, .offsets = {(uint64_t)offset}};
	return reg && reg->tracefs ? (struct location){.kind = LOCATION_MEMORY, .term = term}
				   : location_lost(LOSS_NO_FRAME);
}

static struct dwfind_error *find_cfa(const struct frame *frame, struct location *cfa)
{
	const struct arch *arch = frame->arch;
	*cfa = location_lost(LOSS_NO_FRAME);
	if (frame_is_at_entry(frame)) {
		*cfa = memory_at_register(frame, arch->stack_pointer, arch->entry_cfa_offset);
		return NULL;
	}
	struct cfi_row row;
	struct dwfind_error *error = cfi_row_at(frame->image, frame->address, &row);
	if (error || !row.fde)
		return context_tolerate(image_context(frame->image), error);
	if (row.cfa.kind == CFI_REGISTER)
		*cfa = memory_at_register(frame, row.cfa.source, row.cfa.offset);

	struct location_unit unit;
	if (row.cfa.kind != CFI_VAL_EXPRESSION ||
	    !location_unit_init(frame->image, frame->outer_die.cu, &unit))
		return NULL;
	struct expression expression = {.bytes = row.cfa.expression, .unit = &unit};
	return expression_locate(frame, &expression, whole_word(frame), cfa);
}

/*
 * A register is the frame base only between the prologue and the epilogue. Where the CFA is known
 * from the same register in the body, the CFA gives the base everywhere.
 */
static struct dwfind_error *settle_register_base(const struct frame *frame, struct location *base)
{
	struct frame body = *frame;
	struct location cfa;
	TRY(frame_body_start(frame, &body.address));
	TRY(find_cfa(&body, &cfa));
	if (cfa.kind == LOCATION_MEMORY && cfa.term.loads == 0 && cfa.term.reg == base->term.reg) {
		uint64_t distance = base->term.offsets[0] - cfa.term.offsets[0];
		TRY(find_cfa(frame, base));
		term_add(&base->term, distance);
	} else if (frame->address >= frame->entry && frame->address < body.address) {
		*base = location_lost(LOSS_IN_PROLOGUE);
	}
	return NULL;
}

static struct dwfind_error *find_frame_base(const struct frame *frame, struct location *base)
{
	Dwarf_Die function = frame->outer_die;
	Dwarf_Attribute attribute;
	*base = location_lost(LOSS_NO_FRAME);
	if (!dwarf_attr(&function, DW_AT_frame_base, &attribute))
		return NULL;
	TRY(locate_attribute(frame, function, DW_AT_frame_base,
			     (struct frame_bases){.cfa = find_cfa}, whole_word(frame), base));
	if (base->kind != LOCATION_VALUE)
		return NULL;
	base->kind = LOCATION_MEMORY;
	return location_is_list(&attribute) ? NULL : settle_register_base(frame, base);
}

static bool has_location_list(const struct variable *variable)
{
	Dwarf_Die die = variable->holder;
	Dwarf_Attribute attribute;
	return dwarf_attr(&die, DW_AT_location, &attribute) && location_is_list(&attribute);
}

/* The caller fills what lies above the CFA, unless the value comes in a register. */
static struct dwfind_error *is_callers_slot(const struct frame *frame, const struct term *slot,
					    bool *result)
{
	struct location cfa;
	TRY(find_cfa(frame, &cfa));
	*result = cfa.kind == LOCATION_MEMORY && cfa.term.loads == 0 && cfa.term.reg == slot->reg &&
		  (int64_t)(slot->offsets[0] - cfa.term.offsets[0]) >= 0 &&
		  frame->arch->elf_machine != EM_PPC64;
	return NULL;
}

static bool is_stack_slot(const struct frame *frame, const struct location *location)
{
	const struct term *term = &location->term;
	return location->kind == LOCATION_MEMORY && term->base == TERM_REGISTER &&
	       (term->reg == frame->arch->stack_pointer || term->reg == frame->arch->frame_pointer);
}

static struct location in_register(const struct frame *frame, int number, struct part part)
{
	struct term term = {.base = TERM_REGISTER, .reg = (uint16_t)number};
	return location_in_value(term, frame->arch->big_endian, part);
}

/* clang's list may start after the entry, where it turns a recursion into a loop. */
static void fill_gap_at_entry(const struct frame *frame, const struct variable *variable,
			      struct part part, struct location *location)
{
	if (location->loss != LOSS_NOT_HERE || !variable->is_parameter || !frame_is_at_entry(frame))
		return;
	int reg = frame_argument_register(frame, &variable->holder);
	if (reg == NO_REGISTER)
		return;
	*location = in_register(frame, reg, part);
	location->fills_gap = true;
}

/* One expression claims the whole function, but a stack slot is void until the prologue ends. */
static struct dwfind_error *correct_for_prologue(const struct frame *frame,
						 const struct variable *variable, struct part part,
						 struct location *location)
{
	if (!is_stack_slot(frame, location) && location->loss != LOSS_IN_PROLOGUE)
		return NULL;
	bool is_at_entry = frame_is_at_entry(frame);
	uint64_t body = frame->entry;
	if (!is_at_entry)
		TRY(frame_body_start(frame, &body));
	if (!is_at_entry && (frame->address < frame->entry || frame->address >= body))
		return NULL;

	bool is_filled = false;
	int reg = frame_argument_register(frame, &variable->holder);
	if (variable->is_parameter && reg == NO_REGISTER && location->kind == LOCATION_MEMORY)
		TRY(is_callers_slot(frame, &location->term, &is_filled));
	if (is_at_entry && reg != NO_REGISTER)
		*location = in_register(frame, reg, part);
	else if (!is_filled)
		*location = location_lost(LOSS_IN_PROLOGUE);
	return NULL;
}

/* The fixed-size forms have no sign: compilers write a negative number as DW_FORM_sdata. */
static struct location locate_constant(const struct frame *frame, Dwarf_Attribute *attribute,
				       struct part part)
{
	bool big_endian = frame->arch->big_endian;
	Dwarf_Block block;
	Dwarf_Word number;
	if (dwarf_formblock(attribute, &block) == 0)
		return location_in_bytes((struct bytes){block.data, (size_t)block.length},
					 big_endian, part);
	if (dwarf_formudata(attribute, &number) != 0)
		return location_lost(LOSS_COMPUTED);
	return location_in_value((struct term){.base = TERM_CONSTANT, .offsets = {number}},
				 big_endian, part);
}

struct dwfind_error *variable_locate(const struct frame *frame, const struct variable *variable,
				     struct part part, struct location *location)
{
	Dwarf_Die die = variable->holder;
	Dwarf_Attribute constant;
	*location = location_lost(LOSS_OPTIMISED_OUT);
	if (!die.addr)
		return NULL;
	if (dwarf_attr(&die, DW_AT_const_value, &constant)) {
		*location = locate_constant(frame, &constant, part);
		return NULL;
	}
	TRY(locate_attribute(frame, die, DW_AT_location,
			     (struct frame_bases){find_frame_base, find_cfa}, part, location));
	if (has_location_list(variable)) {
		fill_gap_at_entry(frame, variable, part, location);
		return NULL;
	}
	if (location->loss == LOSS_NOT_HERE)
		location->loss = LOSS_OPTIMISED_OUT;
	/* One expression speaks only for the function's own code. */
	if (frame->is_early && location->kind != LOCATION_LOST &&
	    location->term.base == TERM_REGISTER)
		*location = location_lost(LOSS_NOT_HERE);
	return correct_for_prologue(frame, variable, part, location);
}

bool location_is_fetchable(const struct location *location)
{
	const struct term *term = &location->term;
	if (location->kind != LOCATION_VALUE)
		return location->kind == LOCATION_MEMORY;
	return term->loads == 0 && (term->base != TERM_REGISTER || term->offsets[0] == 0);
}

struct dwfind_error *variable_locate_any(const struct frame *frame, const struct variable *variable,
					 struct location *location)
{
	Dwarf_Die die = variable->die;
	struct type type = type_of(&die);
	uint64_t bits = 8 * type.size;
	TRY(variable_locate(frame, variable, (struct part){0, bits, bits}, location));
	if (location->loss != LOSS_SPLIT || type_is_scalar(&type))
		return NULL;

	uint64_t step = whole_word(frame).size / 2;
	for (uint64_t at = 0; at < bits && at < MAX_WORDS_TRIED * step; at += step) {
		struct location piece;
		TRY(variable_locate(frame, variable, (struct part){at, 8, bits}, &piece));
		if (location_is_fetchable(&piece)) {
			*location = piece;
			break;
		}
	}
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
