/* Source functions that share one piece of code. */
#include "check/survey.h"

#include <dwarf.h>

static struct dwfind_error *report_if_other(struct inspection *inspection, die_id die,
					    const struct identity *identity,
					    const struct code_piece *owner)
{
	const struct identity *other = &owner->identity;
	if (!identity->name || !other->name || is_same_function(identity, other))
		return NULL;
	/* An assembler writes a DIE for each alias. */
	if (survey_of_die(inspection, die)->facts.language == DW_LANG_Mips_Assembler)
		return NULL;
	return report_finding(inspection, code_subject(die, owner->entry),
			      "it shares its code with %s", other->name);
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	const struct survey *survey = inspection->survey;
	/* gold leaves both DIEs at the address. */
	const struct code_piece *first = NULL;
	VECTOR_FOREACH(piece, &survey->pieces) {
		if (!piece->holds_entry)
			continue;
		if (first && first->entry == piece->entry)
			TRY(report_if_other(inspection, piece->die, &piece->identity, first));
		else
			first = piece;
	}
	/* GCC and lld leave one of them only its symbol. */
	VECTOR_FOREACH(function, &survey->codeless) {
		const struct code_piece *owner =
			function->symbol ? survey_piece_at(survey, function->symbol->address)
					 : NULL;
		if (owner)
			TRY(report_if_other(inspection, function->die, &function->identity, owner));
	}
	return NULL;
}

const struct rule folded_function_rule = {
	.shown.code = "folded-function",
	.shown.severity = DWFIND_SEVERITY_NOTE,
	.shown.summary = "identical functions folded into one piece of code",
	.shown.cost = "A probe on one of them also fires for calls of the other.",
	.inspect_image = inspect_image,
};
