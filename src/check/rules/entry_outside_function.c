/* A DW_AT_entry_pc that is not in its function's code. */
#include "check/unit_contents.h"

/* GCC marks the entry of an inlined copy with an empty range, so the ends count too. */
static bool touches(const struct function_tree *tree, const struct function_die *die,
		    uint64_t address)
{
	struct range_span ranges = function_ranges(tree, die);
	VECTOR_FOREACH(range, &ranges) {
		if (range->low <= address && address <= range->high)
			return true;
	}
	return false;
}

/* Where the first statement of an inlined copy left no code, its entry is in the host's code. */
static bool entry_is_sound(const struct function_tree *tree, const struct function_die *die)
{
	return (die->is_inlined && touches(tree, die, die->entry_pc)) ||
	       function_holds(tree, function_outermost(tree, die), die->entry_pc);
}

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct function_tree *tree = &inspection->contents->tree;
	VECTOR_FOREACH(die, &tree->functions) {
		if (die->has_entry_pc && die->range_count > 0 && !entry_is_sound(tree, die))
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
