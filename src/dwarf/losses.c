#include "dwarf/losses.h"

#include "base/text.h"
#include "dwarf/state.h"

struct dwfind_error *unit_losses_add(struct unit_losses *losses, const struct unit *unit,
				     struct dwfind_error *error)
{
	if (!error || error_is_no_memory(error))
		return error;
	HOLD_LOCK(&unit->info->lock);
	if (losses->count++ > 0 && losses->first_unit <= unit->index) {
		dwfind_error_free(error);
		return NULL;
	}
	dwfind_error_free(losses->first);
	losses->first = error;
	losses->first_unit = unit->index;
	return NULL;
}

struct dwfind_error *unit_losses_summary(const struct unit_losses *losses,
					 const struct debuginfo *info)
{
	const struct dwfind_error *whole =
		info->file->alt_error ? info->file->alt_error : info->damage;
	if (whole)
		return error_copy(whole);
	if (losses->count < 2)
		return losses->first ? error_copy(losses->first) : NULL;
	return error_add_line(error_copy(losses->first), "%zu more unit%s could not be read.",
			      losses->count - 1, plural(losses->count - 1));
}

struct dwfind_error *unit_losses_add_caveat(const struct unit_losses *losses,
					    const struct debuginfo *info, struct caveats caveats)
{
	AUTO_ERROR struct dwfind_error *summary = unit_losses_summary(losses, info);
	if (!summary)
		return NULL;
	return caveat_suggest(caveats, DWFIND_MESSAGE_WARNING, dwfind_error_remedies(summary),
			      "incomplete", "the answer may be incomplete: %s",
			      dwfind_error_message(summary));
}

void unit_losses_warn(const struct unit_losses *losses, const struct debuginfo *info)
{
	dwfind_error_free(unit_losses_add_caveat(
		losses, info, (struct caveats){.context = image_context(info->image)}));
}

void unit_losses_release(struct unit_losses *losses)
{
	error_release(&losses->first);
}
