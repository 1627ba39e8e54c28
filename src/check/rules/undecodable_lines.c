/* A line program that cannot be decoded. */
#include "check/unit_contents.h"

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct unit_contents *contents = inspection->contents;
	if (!contents->line_damage)
		return NULL;
	return report_finding(inspection, (struct subject){.unit = contents->unit}, "%s",
			      dwfind_error_message(contents->line_damage));
}

const struct rule undecodable_lines_rule = {
	.shown.code = "undecodable-lines",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary = "a line program that cannot be decoded",
	.shown.cost = "No line of the unit can be listed or probed, and its addresses have no "
		      "source line.",
	.inspect_unit = inspect_unit,
};
