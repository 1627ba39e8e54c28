#include "backends/tracefs/availability.h"

#include "values/location.h"

enum availability availability_at_entry(const struct function_tree *tree,
					const struct function_die *function, uint64_t address,
					Dwarf_Die *variable)
{
	struct frame frame;
	struct location location;
	struct variable described = variable_from(*variable);
	AUTO_ERROR struct dwfind_error *error =
		frame_init(tree, function, address, function->entry_view, &frame);
	frame.is_inline_entry = function->is_inlined;
	if (!error)
		error = variable_locate_any(&frame, &described, &location);
	if (error || location.fills_gap)
		return AVAILABLE_NOWHERE;

	/* A probe that wants a stack slot moves past the prologue. */
	if (location_is_fetchable(&location) || location.loss == LOSS_IN_PROLOGUE)
		return AVAILABLE_TO_PROBE;
	bool is_absent = location.loss == LOSS_OPTIMISED_OUT || location.loss == LOSS_NOT_HERE ||
			 location.loss == LOSS_DAMAGED;
	return is_absent ? AVAILABLE_NOWHERE : AVAILABLE_TO_DEBUGGER;
}
