#include "values/convention.h"

#include "dwarf/dies.h"
#include "types/dwarf_types.h"
#include "values/class_passing.h"

static enum passing passing_by_type(const struct frame *frame, const struct type *type)
{
	Dwarf_Die die = type_die(type);
	uint64_t convention;
	if (type->kind != DWFIND_TYPE_RECORD || language_is_c(frame->tree->language))
		return PASSING_VALUE;
	if (!die_unsigned(&die, DW_AT_calling_convention, &convention))
		return PASSING_UNKNOWN;
	return convention == DW_CC_pass_by_reference ? PASSING_REFERENCE : PASSING_VALUE;
}

const struct dwfind_term *convention_argument(const struct term_maker *maker,
					      const struct frame *frame, const Dwarf_Die *parameter,
					      passing_finder *find_passing, void *data)
{
	Dwarf_Die function = frame->outer_die;
	if (!frame_follows_convention(frame))
		return NULL;
	struct type result = type_of(&function);
	struct assignment assignment =
		assignment_start(maker, &result, passing_by_type(frame, &result));
	for (Dwarf_Die child = {0}; !assignment.is_lost && next_child(&function, &child) &&
				    dwarf_tag(&child) != DW_TAG_GNU_formal_parameter_pack;) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		struct type type = type_of(&child);
		size_t generals = assignment.general;
		const struct dwfind_term *term =
			assignment_next(&assignment, &type,
					passing_by_type(frame, &type) ?: find_passing(data, child));
		if (child.addr == parameter->addr)
			return assignment.general > generals && !assignment.is_on_stack ? term
											: NULL;
	}
	return NULL;
}

const struct dwfind_term *convention_result(const struct term_maker *maker,
					    const struct frame *frame, const struct type *type)
{
	return frame_returns_by_convention(frame)
		       ? result_place(maker, type,
				      passing_by_type(frame, type) ?: passing_by_methods(type))
		       : NULL;
}
