/* A unit in a format that is too new to be judged. */
#include "check/unit_contents.h"

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct unit *unit = inspection->contents->unit;
	AUTO_ERROR struct dwfind_error *reason = unit_unsupported(unit);
	TRY(take_if_fatal(&reason));
	return reason ? report_finding(inspection, (struct subject){.unit = unit}, "%s",
				       dwfind_error_message(reason))
		      : NULL;
}

const struct rule unsupported_unit_rule = {
	.shown.code = "unsupported-unit",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "a unit in a format that is not supported",
	.shown.cost =
		"It may well be sound, but it is not checked, and answers lack what it holds.",
	.inspect_unit = inspect_unit,
};
