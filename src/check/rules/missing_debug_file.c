/* A debug, dwz or dwo file that is absent, or from another build. */
#include "check/unit_contents.h"

/* A dwo file. */
static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct unit_contents *contents = inspection->contents;
	if (!contents->die_damage || !contents->facts.dwo_name ||
	    dwfind_error_code(contents->die_damage) != DWFIND_ERROR_MISSING_FILE)
		return NULL;
	return report_finding(inspection, (struct subject){.unit = contents->unit}, "%s",
			      dwfind_error_message(contents->die_damage));
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	const struct debug_file *file;
	struct debuginfo *info;
	AUTO_ERROR struct dwfind_error *error = image_debuginfo(inspection->image, &info);
	if (!error)
		error = image_debug_file(inspection->image, DEBUG_FUNCTIONS, &file);
	TRY(take_if_fatal(&error));
	const struct dwfind_error *missing = error ? error : file->alt_error;
	if (!missing)
		return NULL;
	return report_finding(inspection,
			      (struct subject){.remedies = dwfind_error_remedies(missing)}, "%s",
			      dwfind_error_message(missing));
}

const struct rule missing_debug_file_rule = {
	.shown.code = "missing-debug-file",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary = "a debug, dwz or dwo file that is missing or from another build",
	.shown.cost = "What it describes can be probed only by symbol: no lines, variables or "
		      "inlined copies.",
	.inspect_unit = inspect_unit,
	.inspect_image = inspect_image,
};
