#include "backends/tracefs/availability.h"

#include "backends/tracefs/fetch.h"

enum availability availability_at_entry(const struct function_tree *tree,
					const struct function_die *function, uint64_t address,
					Dwarf_Die *variable)
{
	struct frame frame;
	struct object object;
	struct variable described = variable_from(*variable);
	AUTO_ARENA struct arena arena = {0};
	AUTO_ERROR struct dwfind_error *error =
		frame_init(tree, function, address, function->entry_view, &frame);
	frame.is_inline_entry = function->is_inlined;
	struct term_maker maker = {&arena, frame.arch};
	if (!error)
		error = variable_locate_as_recorded(&maker, &frame, &described, &object);
	if (error)
		return AVAILABLE_NOWHERE;

	/* A probe that wants a stack slot moves past the prologue. */
	enum loss loss = tracefs_loss(&maker, &object);
	if (loss == LOSS_NONE || loss == LOSS_IN_PROLOGUE)
		return AVAILABLE_TO_PROBE;
	bool is_absent =
		loss == LOSS_OPTIMISED_OUT || loss == LOSS_NOT_HERE || loss == LOSS_DAMAGED;
	return is_absent ? AVAILABLE_NOWHERE : AVAILABLE_TO_DEBUGGER;
}
