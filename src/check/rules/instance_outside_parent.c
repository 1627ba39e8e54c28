/* An inlined copy with code that the function around it does not have. */
#include "check/unit_contents.h"
#include "target/addresses.h"

#include <inttypes.h>

/* Sorts the ranges into `merged`, and joins those that touch. */
static struct dwfind_error *merge_ranges(struct range_span ranges, range_list *merged)
{
	merged->count = 0;
	VECTOR_FOREACH(range, &ranges)
		TRY(VECTOR_PUSH(merged, *range));
	VECTOR_SORT(merged, ranges_by_start);
	size_t kept = 0;
	VECTOR_FOREACH(range, merged) {
		if (kept == 0 || range->low > merged->items[kept - 1].high)
			merged->items[kept++] = *range;
		else if (range->high > merged->items[kept - 1].high)
			merged->items[kept - 1].high = range->high;
	}
	merged->count = kept;
	return NULL;
}

static const struct range *first_outside(const range_list *parent, struct range_span ranges)
{
	VECTOR_FOREACH(range, &ranges) {
		size_t end = PARTITION_POINT(i, parent->count, parent->items[i].low <= range->low);
		if (range->low < range->high &&
		    (end == 0 || parent->items[end - 1].high < range->high))
			return range;
	}
	return NULL;
}

static struct dwfind_error *inspect_children(struct inspection *inspection, uint32_t index,
					     const range_list *code)
{
	const struct function_tree *tree = &inspection->contents->tree;
	const struct function_die *dies = tree->functions.items;
	for (uint32_t i = index + 1; i < dies[index].end; i = dies[i].end) {
		const struct range *outside =
			dies[i].is_inlined ? first_outside(code, function_ranges(tree, &dies[i]))
					   : NULL;
		if (outside)
			TRY(report_finding(
				inspection, code_subject(dies[i].id, outside->low),
				"its code up to 0x%" PRIx64
				" is not all within the function around it, DIE 0x%" PRIx64,
				address_for_display(inspection->image, outside->high),
				debuginfo_die_offset(inspection->info, dies[index].id)));
	}
	return NULL;
}

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct function_tree *tree = &inspection->contents->tree;
	AUTO_VECTOR range_list code = {0};
	for (uint32_t i = 0; i < tree->functions.count; i++) {
		const struct function_die *parent = &tree->functions.items[i];
		if (parent->range_count == 0 || parent->end == i + 1)
			continue;
		TRY(merge_ranges(function_ranges(tree, parent), &code));
		TRY(inspect_children(inspection, i, &code));
	}
	return NULL;
}

const struct rule instance_outside_parent_rule = {
	.shown.code = "instance-outside-parent",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "an inlined copy outside the code of the function around it",
	.shown.cost = "At those addresses, inline frames are missing or wrong, and the copy's "
		      "variables are out of reach.",
	.inspect_unit = inspect_unit,
};
