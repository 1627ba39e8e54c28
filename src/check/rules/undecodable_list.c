/* A range list or a location list that cannot be decoded. */
#include "check/survey.h"
#include "dwarf/values/location_list.h"

#include <dwarf.h>

static bool is_list(const struct unit *unit, uint16_t form)
{
	if (form == DW_FORM_data4 || form == DW_FORM_data8)
		return unit->version < 4;
	return form == DW_FORM_sec_offset || form == DW_FORM_loclistx;
}

/* Steps over the entries, and decodes no expression. */
static struct dwfind_error *inspect_locations(struct inspection *inspection,
					      const struct walked_die *die, enum slot slot)
{
	const struct form_value *value = &die->values->of[slot];
	struct location_unit unit;
	if (!die_has(die->values, slot) || !is_list(inspection->contents->unit, value->form) ||
	    !location_unit_init(inspection->image, die->cu, &unit))
		return NULL;
	struct location_list list;
	TRY(location_list_open_bare(&unit, value->form, value->number, &list));
	size_t count = 0;
	for (struct location_entry entry; location_list_next(&list, &entry);)
		count++;
	if (!list.entries.failed)
		return NULL;
	return report_finding(inspection, walked_subject(die),
			      "the location list cannot be decoded at its entry %zu", count + 1);
}

static struct dwfind_error *inspect_die(struct inspection *inspection, const struct walked_die *die)
{
	if (die->range_damage)
		TRY(report_finding(inspection, walked_subject(die),
				   "the ranges cannot be decoded: %s", die->range_damage));
	TRY(inspect_locations(inspection, die, SLOT_LOCATION));
	return inspect_locations(inspection, die, SLOT_FRAME_BASE);
}

const struct rule undecodable_list_rule = {
	.shown.code = "undecodable-list",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary = "a range or location list that cannot be decoded",
	.shown.cost = "The code of that function or block cannot be found, or that variable cannot "
		      "be fetched.",
	.die_attributes = WALKED_CODE | WALKED_LOCATIONS,
	.inspect_die = inspect_die,
};
