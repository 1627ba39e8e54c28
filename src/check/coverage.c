#include "check/coverage.h"

#include "check/toolchain.h"

bool is_sized_function(const struct symbol *symbol)
{
	return symbol && symbol->size > 0 &&
	       (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_IFUNC);
}

bool symbol_stands_for_code(struct symbol_span in_code, const struct symbol *symbol)
{
	if (!is_sized_function(symbol))
		return false;
	for (const struct symbol *at = symbol; at > in_code.items; at--) {
		if (at[-1].address != symbol->address)
			break;
		if (is_sized_function(&at[-1]))
			return false;
	}
	return true;
}

bool symbol_has_die(const struct survey *survey, const struct symbol *symbol)
{
	return survey_piece_at(survey, symbol->address) ||
	       map_get(&survey->codeless_by_code, symbol->address);
}

static void count_functions(const struct survey *survey, const struct symbols *symbols,
			    struct dwfind_coverage *coverage)
{
	struct symbol_span in_code = symbols_in_code(symbols);
	VECTOR_FOREACH(symbol, &in_code) {
		if (!symbol_stands_for_code(in_code, symbol))
			continue;
		bool has_die = symbol_has_die(survey, symbol);
		coverage->located_functions += has_die;
		coverage->functions += has_die || !toolchain_symbol_lacks(symbol->name, LACKS_DIE);
	}
	const struct code_piece *counted = NULL;
	VECTOR_FOREACH(piece, &survey->pieces) {
		if (!piece->holds_entry || (counted && counted->entry == piece->entry))
			continue;
		counted = piece;
		const struct symbol *symbol = symbol_holding(symbols, piece->entry);
		if (!is_sized_function(symbol)) {
			coverage->functions++;
			coverage->located_functions++;
		}
	}
}

static void add_parameters(struct dwfind_parameter_coverage *sum,
			   const struct dwfind_parameter_coverage *part)
{
	sum->total += part->total;
	sum->located += part->located;
	sum->fetchable += part->fetchable;
}

void measure_coverage(const struct survey *survey, const struct symbols *symbols,
		      struct report *report)
{
	count_functions(survey, symbols, &report->coverage);
	for (size_t i = 0; i < survey->unit_count; i++) {
		add_parameters(&report->parameters, &survey->units[i].parameters);
		add_parameters(&report->inlined_parameters, &survey->units[i].inlined_parameters);
	}
}
