/* A function that the symbol table has, and the debuginfo has not. */
#include "check/coverage.h"
#include "check/toolchain.h"
#include "dwarf/unit_map.h"

#include <dwarf.h>

static struct dwfind_error *judge(struct inspection *inspection, const struct unit_map *map,
				  const struct symbol *symbol)
{
	struct subject subject = {
		.function = symbol->name, .address = symbol->address, .has_address = true};
	if (unit_map_find(map, symbol->address, &subject.unit, 1) == 0)
		return report_finding(inspection, subject,
				      "no unit covers it: it is assembly, or was built without -g");
	const struct unit_survey *unit = survey_of_unit(inspection, subject.unit);
	/* An assembler owes its functions only line rows. */
	if (!unit->is_readable || unit->facts.language == DW_LANG_Mips_Assembler)
		return NULL;
	return report_finding(inspection, subject, "its unit has no DIE for this code");
}

/* Such a unit may hold any code. */
static bool has_unreadable_header(const struct debuginfo *info)
{
	struct unit_span units = debuginfo_units(info);
	VECTOR_FOREACH(unit, &units)
		if (unit->is_unreadable)
			return true;
	return false;
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	if (!inspection->info || debuginfo_damage(inspection->info) ||
	    has_unreadable_header(inspection->info))
		return NULL;
	const struct unit_map *map;
	TRY(image_unit_map(inspection->image, &map));
	struct symbol_span in_code = symbols_in_code(inspection->symbols);
	VECTOR_FOREACH(symbol, &in_code) {
		if (symbol_stands_for_code(in_code, symbol) &&
		    !symbol_has_die(inspection->survey, symbol) &&
		    !toolchain_symbol_lacks(symbol->name, LACKS_DIE))
			TRY(judge(inspection, map, symbol));
	}
	return NULL;
}

const struct rule code_without_die_rule = {
	.shown.code = "code-without-die",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "a function symbol with no DIE",
	.shown.cost = "It can be probed only by its symbol, without variables or inlined copies.",
	.inspect_image = inspect_image,
};
