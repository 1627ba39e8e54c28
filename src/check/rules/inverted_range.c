/* A range of code that ends before it starts. */
#include "check/survey.h"
#include "target/addresses.h"

#include <inttypes.h>

/* Linkers write -1 or -2 for discarded code, and a size added to that wraps around. */
static bool is_tombstone(const struct unit *unit, uint64_t address)
{
	uint64_t highest = unit->address_size == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
	return address >= highest - 1;
}

static struct dwfind_error *inspect_die(struct inspection *inspection, const struct walked_die *die)
{
	VECTOR_FOREACH(range, &die->ranges) {
		if (range->low > range->high &&
		    !is_tombstone(inspection->contents->unit, range->low))
			return report_finding(inspection, walked_subject(die),
					      "the range from 0x%" PRIx64
					      " ends before it starts, at 0x%" PRIx64,
					      address_for_display(inspection->image, range->low),
					      address_for_display(inspection->image, range->high));
	}
	return NULL;
}

const struct rule inverted_range_rule = {
	.shown.code = "inverted-range",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary = "a range of code that ends before it starts",
	.shown.cost = "No address falls in the range, so its code is put down to another function "
		      "or scope, or to none.",
	.die_attributes = WALKED_CODE,
	.inspect_die = inspect_die,
};
