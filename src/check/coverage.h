/* How much of an image its debuginfo accounts for. */
#ifndef CHECK_COVERAGE_H
#define CHECK_COVERAGE_H

#include "check/findings.h"
#include "check/survey.h"

/* `symbol` may be NULL. */
bool is_sized_function(const struct symbol *symbol);
/* Whether a symbol of symbols_in_code() is the first function with a size at its address. */
bool symbol_stands_for_code(struct symbol_span in_code, const struct symbol *symbol);
/* Whether a DIE describes the code at a symbol, with an address or by its name. */
bool symbol_has_die(const struct survey *survey, const struct symbol *symbol);

void measure_coverage(const struct survey *survey, const struct symbols *symbols,
		      struct report *report);

#endif
