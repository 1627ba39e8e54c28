/* A DIE and a symbol that disagree on where a function is. */
#include "check/coverage.h"
#include "target/addresses.h"

#include <dwarf.h>
#include <inttypes.h>

/* A symbol that starts where the piece does, where none of those has its size; else NULL. */
static const struct symbol *of_other_size(struct symbol_span starting,
					  const struct code_piece *piece)
{
	const struct symbol *other = NULL;
	VECTOR_FOREACH(symbol, &starting) {
		if (symbol->size == piece->range.high - piece->range.low)
			return NULL;
		if (!other && is_sized_function(symbol))
			other = symbol;
	}
	return piece->is_whole ? other : NULL;
}

/* The function's symbol, where that is elsewhere and no DIE of the function is there. */
static struct dwfind_error *find_stray_symbol(const struct inspection *inspection,
					      const struct code_piece *piece,
					      const struct symbol **stray)
{
	const char *name = symbol_name_of(&piece->identity);
	AUTO_VECTOR symbol_list named = {0};
	if (name && piece->identity.is_external)
		TRY(symbols_named(inspection->symbols, name, &named));
	*stray = NULL;
	if (named.count != 1 || !is_sized_function(named.items[0]))
		return NULL;
	const struct symbol *symbol = named.items[0];
	if (!symbol_has_die(inspection->survey, symbol))
		*stray = symbol;
	return NULL;
}

static struct dwfind_error *judge(struct inspection *inspection, const struct code_piece *piece)
{
	struct subject subject = code_subject(piece->die, piece->entry);
	struct symbol_span starting = symbols_starting_at(inspection->symbols, piece->entry);
	const struct symbol *symbol = of_other_size(starting, piece);
	if (symbol)
		return report_finding(
			inspection, subject,
			"the DIE has %" PRIu64 " bytes of code, and the symbol %s has %" PRIu64,
			piece->range.high - piece->range.low, symbol->name, symbol->size);
	if (starting.count > 0)
		return NULL;

	symbol = symbol_holding(inspection->symbols, piece->entry);
	if (is_sized_function(symbol) && piece->entry != symbol->address + symbol->local_entry)
		return report_finding(inspection, subject,
				      "the DIE starts %" PRIu64 " bytes into the symbol %s",
				      piece->entry - symbol->address, symbol->name);
	TRY(find_stray_symbol(inspection, piece, &symbol));
	if (symbol)
		return report_finding(inspection, subject,
				      "the symbol %s is elsewhere, at 0x%" PRIx64, symbol->name,
				      address_for_display(inspection->image, symbol->address));
	return NULL;
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	VECTOR_FOREACH(piece, &inspection->survey->pieces) {
		/* Functions written in assembly overlap, and share code, on purpose. */
		if (piece->holds_entry &&
		    survey_of_die(inspection, piece->die)->facts.language != DW_LANG_Mips_Assembler)
			TRY(judge(inspection, piece));
	}
	return NULL;
}

const struct rule symbol_mismatch_rule = {
	.shown.code = "symbol-mismatch",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "a DIE that disagrees with the symbol table",
	.shown.cost = "One of the two is wrong, so a probe may land in other code, or inside an "
		      "instruction.",
	.inspect_image = inspect_image,
};
