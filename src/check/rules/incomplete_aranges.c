/* Units with code that .debug_aranges does not list. */
#include "check/survey.h"
#include "dwarf/forms.h"

/* Marks the unit of each set. libdw's reader gives up on the whole table for one odd set. */
static void mark_listed(const struct inspection *inspection, struct bytes table, bool *is_listed)
{
	struct cursor cursor = cursor_over(table, image_is_big_endian(inspection->image));
	while (cursor_left(&cursor) > 0) {
		uint8_t offset_size;
		struct cursor set = cursor_contribution(&cursor, &offset_size);
		cursor_u16(&set); /* The version. */
		uint64_t offset = cursor_uint(&set, offset_size);
		const struct unit *unit = debuginfo_unit_at(inspection->info, offset, false);
		if (unit && !set.failed)
			is_listed[unit->index] = true;
	}
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	if (!inspection->info || inspection->survey->pieces.count == 0)
		return NULL;
	const struct debug_file *file;
	TRY(image_debug_file(inspection->image, DEBUG_ARANGES, &file));
	struct bytes table = debug_section(file->elf, "aranges");
	if (table.size == 0)
		return report_finding(inspection, (struct subject){0},
				      "the file has no .debug_aranges at all");

	struct unit_span units = debuginfo_units(inspection->info);
	AUTO_FREE bool *is_listed = calloc(units.count, sizeof(*is_listed));
	TRY_ALLOC(is_listed);
	mark_listed(inspection, table, is_listed);
	VECTOR_FOREACH(unit, &units) {
		if (!is_listed[unit->index] &&
		    survey_of_unit(inspection, unit)->facts.ranges.count > 0)
			TRY(report_finding(inspection, (struct subject){.unit = unit},
					   "the unit has code, but .debug_aranges leaves it out"));
	}
	return NULL;
}

const struct rule incomplete_aranges_rule = {
	.shown.code = "incomplete-aranges",
	.shown.severity = DWFIND_SEVERITY_NOTE,
	.shown.summary = ".debug_aranges leaves units out",
	.shown.cost = "Tools that rely on the table, as libdw did before 0.191, find no source for "
		      "addresses in those units. dwfind does not need it.",
	.inspect_image = inspect_image,
};
