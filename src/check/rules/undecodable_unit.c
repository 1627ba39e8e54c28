/* A unit whose header or DIEs cannot be decoded. */
#include "check/unit_contents.h"

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct unit_contents *contents = inspection->contents;
	AUTO_ERROR struct dwfind_error *unsupported = unit_unsupported(contents->unit);
	if (!contents->die_damage || unsupported ||
	    dwfind_error_code(contents->die_damage) == DWFIND_ERROR_MISSING_FILE)
		return NULL;
	return report_finding(inspection, (struct subject){.unit = contents->unit}, "%s",
			      dwfind_error_message(contents->die_damage));
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	const struct dwfind_error *damage =
		inspection->info ? debuginfo_damage(inspection->info) : NULL;
	if (!damage)
		return NULL;
	return report_finding(inspection, (struct subject){0}, "%s", dwfind_error_message(damage));
}

const struct rule undecodable_unit_rule = {
	.shown.code = "undecodable-unit",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary = "a unit that cannot be decoded",
	.shown.cost =
		"Its functions, inlined copies and variables are lost, so a probe may miss sites. "
		"After a bad header, all later units are lost too.",
	.inspect_unit = inspect_unit,
	.inspect_image = inspect_image,
};
