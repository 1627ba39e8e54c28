#include "functions/start.h"

#include "base/symbol_spelling.h"
#include "functions/owners.h"

#include <sys/param.h>

enum {
	MAX_PADDING = 64,
};

static bool opens(const struct symbol *symbol, struct range range)
{
	return range.low == symbol->address ||
	       (range.low > symbol->address && range.high == symbol->address + symbol->size);
}

struct symbol_span symbols_opening(const struct symbols *symbols, struct range range)
{
	struct symbol_span here = symbols_starting_at(symbols, range.low);
	const struct symbol *holder = here.count > 0 ? NULL : symbol_holding(symbols, range.low);
	return holder && opens(holder, range) ? symbols_starting_at(symbols, holder->address)
					      : here;
}

static bool opens_owner(const struct symbol *symbol, const struct owner *owner)
{
	struct range_span ranges = function_ranges(owner->tree, owner->function);
	VECTOR_FOREACH(range, &ranges)
		if (opens(symbol, *range))
			return !owner->function->is_inlined;
	return false;
}

struct dwfind_error *function_of_symbol(struct image *image, const struct symbol *symbol,
					struct function_ref *function)
{
	*function = (struct function_ref){0};
	const uint64_t ends[] = {symbol->address, symbol->address + MAX(symbol->size, 1) - 1};
	for (size_t i = 0; i < COUNT_OF(ends) && !function->die; i++) {
		struct owners owners;
		const struct owner *owner;
		TRY(owners_at(image, ends[i], &owners));
		TRY(owners_choose(&owners, symbol, &owner));
		if (owner && opens_owner(symbol, owner))
			*function = (struct function_ref){owner->tree, owner->function};
	}
	return NULL;
}

const struct line_row *row_after_padding(const struct line_table *lines,
					 const struct symbol *symbol)
{
	if (symbol->kind != SYMBOL_FUNCTION || is_cold_symbol(symbol->name))
		return NULL;
	/* Byte by byte, since a sequence may start after the padding. */
	for (uint64_t offset = 1; offset < MIN(symbol->size, MAX_PADDING); offset++) {
		uint64_t address = symbol->address + offset;
		struct line_span rows = line_rows_between(lines, address, address + 1);
		if (rows.count > 0)
			return rows.items;
	}
	return NULL;
}

struct dwfind_error *padding_at(struct image *image, const struct symbol *symbol, uint64_t address,
				struct padding_end *end)
{
	*end = (struct padding_end){0};
	if (address - symbol->address >= MIN(symbol->size, MAX_PADDING))
		return NULL;
	struct owners at_end;
	TRY(owners_at(image, symbol->address + symbol->size - 1, &at_end));
	for (size_t i = 0; i < at_end.unit_count; i++) {
		const struct line_table *lines;
		AUTO_ERROR struct dwfind_error *error = unit_lines(at_end.units[i], &lines);
		TRY(take_if_fatal(&error));
		const struct line_row *row = error ? NULL : row_after_padding(lines, symbol);
		if (!row || row->address <= address)
			continue;
		struct function_ref function;
		TRY(function_of_symbol(image, symbol, &function));
		/* Only a DIE that starts later shows that a row at the first byte is another's. */
		if (function.die ||
		    line_rows_between(lines, symbol->address, symbol->address + 1).count == 0)
			*end = (struct padding_end){at_end.units[i], row, function};
		break;
	}
	return NULL;
}
