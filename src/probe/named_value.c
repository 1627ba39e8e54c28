/* Which variable a name means at a site. */
#include "probe/globals.h"

static struct dwfind_error *refuse_unknown(const struct site_scope *scope, const char *name,
					   struct value *value)
{
	AUTO_TEXT struct text names = {0};
	VECTOR_FOREACH(variable, &scope->locals) {
		if (site_scope_shows(scope, variable))
			text_printf(&names, "%s%s", names.bytes.count ? ", " : "", variable->name);
	}
	return value_refuse(
		scope, value, DWFIND_ERROR_NOT_FOUND, "no variable '%s' is in scope; there %s%s",
		name, names.bytes.count ? "are " : "is none but the globals", text_string(&names));
}

/* A statement's row may lie outside the code of its block, but a location list is true anywhere. */
static struct dwfind_error *value_outside_block(const struct site_scope *scope,
						const struct argument_request *request,
						struct value *value)
{
	const struct variable *only = NULL;
	size_t count = 0;
	VECTOR_FOREACH(variable, &scope->locals) {
		if (strcmp(variable->name, request->variable) == 0 && count++ == 0)
			only = variable;
	}
	if (count == 1 && !variable_has_fixed_home(only))
		return value_of_variable(scope, only, request, value);
	TRY(value_refuse(scope, value, DWFIND_ERROR_REFUSED,
			 "it belongs to another block of the function"));
	value->loss = LOSS_NOT_HERE;
	return NULL;
}

struct dwfind_error *value_by_name(const struct site_scope *scope,
				   const struct argument_request *request, struct value *value)
{
	*value = (struct value){0};
	if (!scope->has_frame)
		return site_scope_failure(scope, value);
	const struct variable *local = scope_find(&scope->locals, request->variable);
	if (local && !local->is_outside)
		return value_of_variable(scope, local, request, value);

	struct variable global;
	TRY(global_by_name(scope, request->variable, local == NULL, &global, value));
	if (value->missing)
		return NULL;
	if (global.name)
		return value_of_variable(scope, &global, request, value);
	return local ? value_outside_block(scope, request, value)
		     : refuse_unknown(scope, request->variable, value);
}
