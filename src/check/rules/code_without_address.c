/* A function that has code of its own, and a DIE that does not say where. */
#include "check/survey.h"

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	VECTOR_FOREACH(function, &inspection->survey->codeless) {
		const struct symbol *symbol = function->symbol;
		if (!symbol || survey_piece_at(inspection->survey, symbol->address))
			continue;
		TRY(report_finding(
			inspection, code_subject(function->die, symbol->address),
			"the DIE has no address, though the symbol %s has code in this unit",
			symbol->name));
	}
	return NULL;
}

const struct rule code_without_address_rule = {
	.shown.code = "code-without-address",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "code with no address in its DIE",
	.shown.cost =
		"Its variables have no locations, and tools that trust the DIE find no code. GCC "
		"does this to a function that it found identical to another (-fipa-icf).",
	.inspect_image = inspect_image,
};
