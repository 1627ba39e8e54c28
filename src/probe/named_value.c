/* Which variable a name means at a site. */
#include "dwarf/dies.h"
#include "dwarf/values/enclosing.h"
#include "probe/call_values.h"
#include "probe/exit_result.h"
#include "probe/global_names.h"
#include "probe/raw_caveats.h"
#include "probe/type_lookup.h"
#include "types/c_types.h"
#include "types/dwarf_types.h"

#include <dwarf.h>

static bool is_settled(const struct value *value)
{
	return value->term || value->missing;
}

static struct dwfind_error *refuse_unknown(const struct site_scope *scope, const char *name,
					   struct value *value)
{
	AUTO_TEXT struct text names = {0};
	VECTOR_FOREACH(variable, &scope->locals) {
		if (site_scope_shows(scope, variable))
			text_printf(&names, "%s%s", names.bytes.count ? ", " : "", variable->name);
	}
	if (!scope->has_frame) {
		AUTO_TEXT struct text lack = {0};
		text_printf(&lack, "BTF has no locals or globals, and the parameters are: %s",
			    names.bytes.count ? text_string(&names) : "none");
		return site_scope_needs_dwarf(scope, text_string(&lack), value);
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

static struct dwfind_error *try_global(const struct site_scope *scope, const char *name,
				       bool everywhere, const struct argument_request *request,
				       struct value *value)
{
	struct variable global;
	TRY(global_by_name(scope, name, everywhere, &global, value));
	return global.name && !value->missing ? value_of_variable(scope, &global, request, value)
					      : NULL;
}

static struct dwfind_error *value_of_static_member(const struct site_scope *scope, Dwarf_Die member,
						   const struct argument_request *request,
						   struct value *value)
{
	struct variable constant = variable_from(member);
	constant.is_global = true;
	if (constant.holder.addr)
		return value_of_variable(scope, &constant, request, value);

	const char *name;
	TRY(global_full_name(scope, member, request->variable, &name));
	TRY(try_global(scope, name, true, request, value));
	if (is_settled(value))
		return NULL;
	return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
			    "it is the static member %s, whose definition is not in this file",
			    name);
}

static struct dwfind_error *try_in_static_method(const struct site_scope *scope,
						 const struct argument_request *request,
						 struct value *value)
{
	struct type record = type_from(enclosing_die(scope->frame.function_die));
	struct member member;
	TRY(type_member(&record, request->variable, type_completer_of(scope->source), &member));
	return member.kind == MEMBER_STATIC
		       ? value_of_static_member(scope, handle_die(member.handle), request, value)
		       : NULL;
}

/* In a method, a member hides a global. clang's lambdas have their captures as members. */
static struct dwfind_error *try_member(const struct site_scope *scope,
				       const struct argument_request *request, struct value *value)
{
	const struct variable *self = scope_find(&scope->locals, "this");
	unsigned language = scope->language;
	if (language_is_c(language) || language == DW_LANG_Go || language == DW_LANG_Rust)
		return NULL;
	if (!self)
		return try_in_static_method(scope, request, value);

	struct step step = {request->steps, STEP_ARROW, .member = request->variable};
	struct step captured_this = {&step, STEP_ARROW, .member = "this"};
	struct argument_request through_this = *request;
	through_this.steps = &step;
	struct type pointer = variable_type(self);
	struct type record = type_target(&pointer);
	struct member member, outer = {.kind = MEMBER_ABSENT};
	TRY(type_member(&record, request->variable, type_completer_of(scope->source), &member));
	if (member.kind == MEMBER_ABSENT)
		TRY(type_member(&record, "this", type_completer_of(scope->source), &outer));
	if (outer.kind == MEMBER_FIXED) {
		through_this.steps = &captured_this;
		pointer = member_type(&outer);
		record = type_target(&pointer);
		TRY(type_member(&record, request->variable, type_completer_of(scope->source),
				&member));
	}
	if (member.kind == MEMBER_STATIC)
		return value_of_static_member(scope, handle_die(member.handle), request, value);
	return member.kind == MEMBER_ABSENT ? NULL
					    : value_of_variable(scope, self, &through_this, value);
}

/* Go names a global with its package, which the grammar has read as a variable and members. */
static struct dwfind_error *try_go_global(const struct site_scope *scope,
					  const struct argument_request *request,
					  struct value *value)
{
	struct argument_request rest = *request;
	while (!is_settled(value) && rest.steps && rest.steps->kind == STEP_DOT) {
		TRY_ALLOC(rest.variable = arena_printf(scope->source->arena, "%s.%s", rest.variable,
						       rest.steps->member));
		rest.steps = rest.steps->next;
		TRY(try_global(scope, rest.variable, true, &rest, value));
	}
	return NULL;
}

/* A raw fetch is a word, but $retval has its function's type. */
static struct dwfind_error *value_from_raw(const struct site_scope *scope,
					   const struct argument_request *request,
					   struct value *value)
{
	struct argument_request base = {REQUEST_RAW, .expression = request->raw_base};
	TRY(value_of_raw(scope, &base, value));
	if (value->missing)
		return NULL;
	struct type word;
	c_type_named(scope_maker(scope)->arch, "unsigned long", &word);
	struct object object = object_of(word, value->term);
	bool is_found = value->is_result && result_object(scope, value->term, &object);
	if (value->is_result && !is_found && scope->result.kind == DWFIND_TYPE_RECORD &&
	    request->steps && request->steps->kind == STEP_DOT)
		return result_refuse(scope, value);
	*value = (struct value){.object = object,
				.caveat = is_found && result_doubt(scope) ? NULL : value->caveat};
	return value_finish(scope, request, value);
}

/* Finding the way to a DIE is slow, and the inlined copies in a unit share their answer. */
static struct dwfind_error *belongs_to_host(const struct site_scope *scope, const char *name,
					    bool *result)
{
	static bool answers[] = {false, true};
	struct value_source *source = scope->source;
	Dwarf_Die function = scope->frame.function_die;
	die_origin(&function, &function);
	const char *key = arena_printf(source->arena, "%p hosts %s", function.addr, name);
	TRY_ALLOC(key);
	bool *known = map_get_string(&source->globals, key);
	*result = known ? *known : enclosing_function_has(scope->frame.function_die, name);
	return known ? NULL : map_put_string(&source->globals, key, &answers[*result]);
}

struct dwfind_error *value_by_name(const struct site_scope *scope,
				   const struct argument_request *request, struct value *value)
{
	*value = (struct value){0};
	if (request->raw_base && (scope->has_frame || scope->btf))
		return value_from_raw(scope, request, value);
	if (!scope->has_variables)
		return site_scope_failure(scope, value);
	const char *name = request->variable;
	const struct variable *local = scope_find(&scope->locals, name);
	if (local && !local->is_outside)
		return value_of_variable(scope, local, request, value);
	if (!scope->has_frame)
		return refuse_unknown(scope, name, value);

	if (scope->site->shown.call && strcmp(name, CALL_TARGET) == 0)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED, "the call is not indirect");

	TRY(try_member(scope, request, value));
	bool is_hosts = false;
	if (!is_settled(value))
		TRY(belongs_to_host(scope, name, &is_hosts));
	if (is_hosts)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "it belongs to the function around this one; probe that");
	if (!is_settled(value))
		TRY(try_global(scope, name, local == NULL, request, value));
	if (scope->language == DW_LANG_Go && !local)
		TRY(try_go_global(scope, request, value));
	if (is_settled(value))
		return NULL;
	return local ? value_outside_block(scope, request, value)
		     : refuse_unknown(scope, name, value);
}
