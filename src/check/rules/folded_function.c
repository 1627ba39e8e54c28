/* Source functions that share one piece of code. */
#include "check/survey.h"
#include "functions/folding.h"

/* Spares reading the unit again, for all but a few functions. */
static bool may_be_folded(const struct inspection *inspection, const struct code_piece *piece)
{
	const struct code_piece *last = survey_piece_at(inspection->survey, piece->entry);
	struct symbol_span here = symbols_starting_at(inspection->symbols, piece->entry);
	VECTOR_FOREACH(symbol, &here)
		if (names_other_function(here.items, symbol))
			return true;
	return last && !is_same_function(&piece->identity, &last->identity);
}

static struct dwfind_error *judge(struct inspection *inspection, const struct code_piece *piece)
{
	const struct function_tree *tree;
	TRY(unit_functions(debuginfo_unit_of(inspection->info, piece->die), &tree));
	struct function_ref own = {tree, function_tree_find(tree, piece->die)};
	AUTO_VECTOR folded_list others = {0};
	TRY(functions_folded_at(piece->entry, own, &others));
	VECTOR_FOREACH(other, &others)
		TRY(report_finding(inspection, code_subject(other->die, piece->entry),
				   "it shares its code with %s", piece->identity.name));
	return NULL;
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	const struct code_piece *first = NULL;
	VECTOR_FOREACH(piece, &inspection->survey->pieces) {
		if (!piece->holds_entry || !piece->identity.name ||
		    (first && first->entry == piece->entry))
			continue;
		first = piece;
		if (may_be_folded(inspection, piece))
			TRY(judge(inspection, piece));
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
