/* A DW_AT_entry_pc that is not in its function's code. */
#include "check/unit_contents.h"
#include "functions/instance.h"

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct function_tree *tree = &inspection->contents->tree;
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->has_entry_pc && die->range_count > 0 && !entry_pc_is_sound(tree, die))
			TRY(report_finding(inspection, code_subject(die->id, die->entry_pc),
					   "DW_AT_entry_pc lies outside %s",
					   die->is_inlined ? "the function that it is inlined into"
							   : "the function's code"));
	}
	return NULL;
}

const struct rule entry_outside_function_rule = {
	.shown.code = "entry-outside-function",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "an entry PC outside its function",
	.shown.cost = "A probe put at that entry fires in other code, or never.",
	.inspect_unit = inspect_unit,
};
