#include "probe/raw_caveats.h"

#include "dwarf/dies.h"

/* -g1 and assemblers record no types, so that every function seems to return nothing. */
static bool records_types(Dwarf_Die function)
{
	Dwarf_Die parameter = {0};
	return dwarf_hasattr_integrate(&function, DW_AT_prototyped) ||
	       next_parameter(&function, &parameter);
}

const char *result_doubt(const struct site_scope *scope)
{
	struct type result = scope->result;
	if (!scope->has_result_type)
		return NULL;
	if (result.kind == DWFIND_TYPE_VOID)
		return !scope->has_frame || records_types(scope->frame.function_die)
			       ? "returns nothing, so this is a leftover"
			       : NULL;
	if (result.kind == DWFIND_TYPE_FLOAT)
		return "returns a floating-point number, which most machines put in another "
		       "register";
	if (result.size > scope_maker(scope)->arch->address_size)
		return "returns more than a register holds, so this is a part or an address";
	return NULL;
}

static bool may_have_other_signature(const char *symbol)
{
	return symbol && (strstr(symbol, ".isra.") || strstr(symbol, ".constprop."));
}

static const char *function_doubt(const struct site_scope *scope, const char *symbol,
				  enum fetch_base base)
{
	const char *doubt = base == FETCH_RETVAL ? result_doubt(scope) : NULL;
	if (doubt || !may_have_other_signature(symbol))
		return doubt;
	return base == FETCH_RETVAL
		       ? "is a clone, which returns nothing if no caller uses the result"
		       : "is a clone, whose arguments may be dropped or moved; name the parameter";
}

struct dwfind_error *raw_add_caveat(const struct site_scope *scope, const struct fetch *fetch,
				    struct value *value)
{
	if (fetch->base != FETCH_RETVAL && fetch->base != FETCH_ARGUMENT)
		return NULL;
	const struct site *site = scope->site;
	const struct symbols *symbols;
	TRY(image_symbols(scope_image(scope), &symbols));
	const struct symbol *symbol = site->shown.call ? symbol_holding(symbols, site->callee_entry)
				      : site->shown.exit == DWFIND_EXIT_INLINE ? NULL
									       : site->symbol;
	const char *doubt = function_doubt(scope, symbol ? symbol->name : NULL, fetch->base);
	if (doubt)
		TRY_ALLOC(value->caveat =
				  arena_printf(scope->source->arena, "%s %s",
					       symbol ? symbol->name : "the function", doubt));
	return NULL;
}
