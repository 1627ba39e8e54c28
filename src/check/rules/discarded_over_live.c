/* A function that the linker dropped, whose range still claims addresses that are in use. */
#include "check/coverage.h"

#include <dwarf.h>
#include <inttypes.h>

static const struct symbol *first_overlapped(const struct symbols *symbols, struct range range)
{
	if (range.low >= range.high)
		return NULL;
	const struct symbol *holder = symbol_holding(symbols, range.low);
	if (is_sized_function(holder))
		return holder;
	struct symbol_span code = symbols_in_code(symbols);
	size_t next = PARTITION_POINT(i, code.count, code.items[i].address < range.low);
	for (; next < code.count && code.items[next].address < range.high; next++) {
		if (is_sized_function(&code.items[next]))
			return &code.items[next];
	}
	return NULL;
}

static struct dwfind_error *inspect_die(struct inspection *inspection, const struct walked_die *die)
{
	if (die->tag != DW_TAG_subprogram)
		return NULL;
	const struct function_die *function =
		function_tree_find(&inspection->contents->tree, die->id);
	if (!function || !function->is_discarded)
		return NULL;
	VECTOR_FOREACH(range, &die->ranges) {
		const struct symbol *live = first_overlapped(inspection->symbols, *range);
		if (live)
			return report_finding(inspection, walked_subject(die),
					      "it was discarded, but its range from 0x%" PRIx64
					      " to 0x%" PRIx64 " lies over %s",
					      range->low, range->high, live->name);
	}
	return NULL;
}

const struct rule discarded_over_live_rule = {
	.shown.code = "discarded-over-live",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "discarded code whose range lies over live code",
	.shown.cost =
		"Tools that do not know the linker's tombstones give the dead function's name "
		"and lines for live addresses.",
	.die_attributes = WALKED_CODE,
	.inspect_die = inspect_die,
};
