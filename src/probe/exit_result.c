#include "probe/exit_result.h"

#include "dwarf/dies.h"
#include "points/clues.h"
#include "points/lines/line_sites.h"
#include "source/tokens.h"
#include "target/go_symbols.h"
#include "types/dwarf_types.h"
#include "values/convention.h"
#include "values/go_results.h"

#include <dwarf.h>
#include <elf.h>

/* Go lists results among the parameters. */
static bool is_result_parameter(Dwarf_Die die)
{
	return dwarf_tag(&die) == DW_TAG_formal_parameter && !variable_from(die).is_parameter;
}

struct type result_type(const struct frame *frame)
{
	Dwarf_Die function = frame->function_die, parameter = {0};
	while (next_parameter(&function, &parameter))
		if (is_result_parameter(parameter))
			return type_of(&parameter);
	return type_of(&function);
}

/* Go's own convention has the first result where C has it, on the machines that have one. */
static const char *convention_refusal(const struct site_scope *scope)
{
	uint16_t machine = scope_maker(scope)->arch->elf_machine;
	const struct symbol *symbol = scope->site->symbol;
	if (code_is_go(scope_image(scope), scope->site->tree) &&
	    ((machine != EM_X86_64 && machine != EM_AARCH64 && machine != EM_PPC64) ||
	     (symbol && go_symbol_may_be_abi0(scope_image(scope), symbol))))
		return "Go returns this function's results on the stack; name them instead";
	return NULL;
}

static bool returns_only(struct function_text text, const char *name)
{
	struct tokens tokens = tokens_from(text.source, text.body);
	while (*tokens.token && tokens.braces > 0) {
		bool is_return = token_is(&tokens, "return");
		tokens_advance(&tokens);
		if (!is_return)
			continue;
		if (!token_is(&tokens, name))
			return false;
		tokens_advance(&tokens);
		if (!token_is(&tokens, ";"))
			return false;
	}
	return true;
}

/*
 * Gives NAME where the statement of the row is "return NAME;", and otherwise NULL. GCC moves that
 * row to where the ways of all returns meet.
 */
static struct dwfind_error *returned_name(const struct site_scope *scope,
					  const struct line_row *row, const char **name)
{
	static const char keyword[] = "return ";
	struct function_text text;
	*name = NULL;
	TRY(definition_text(scope_image(scope), scope->site->definition, &text));
	const struct source_text *source = text.source;
	struct source_line line = source ? source_line(source, row->line) : (struct source_line){0};
	if (!source || row->column == 0 || row->column > line.length)
		return NULL;
	const char *start = source->code + line.start + row->column - 1;
	if (!starts_with(start, keyword))
		return NULL;
	const char *end = start += strlen(keyword);
	while (is_word_character(*end))
		end++;
	if (*end == ';')
		TRY_ALLOC(*name = arena_strndup(scope->source->arena, start,
						(size_t)(end - start)));
	if (*name && scope->site->follows_join && !(text.body && returns_only(text, *name)))
		*name = NULL;
	return NULL;
}

/* An inlined copy has no convention. Its result is known where a variable is shown to hold it. */
static struct dwfind_error *result_of_copy(const struct site_scope *scope,
					   const struct dwfind_term **term)
{
	const struct line_row *row = scope->site->last_statement;
	const char *name = NULL;
	if (row)
		TRY(returned_name(scope, row, &name));
	const struct variable *variable = name ? scope_find(&scope->locals, name) : NULL;
	if (!variable || variable->is_outside)
		return NULL;
	const struct frame *frame = &scope->frame;
	struct object object;
	TRY(variable_locate(scope_maker(scope), frame, variable, &object));
	struct type result = result_type(frame);
	if (!type_is_scalar(&result) || object.type.kind != result.kind ||
	    object.type.size != result.size || result.size > frame->arch->address_size)
		return NULL;
	*term = object_number(scope_maker(scope), &object);
	if (term_first_loss(*term))
		*term = NULL;
	return NULL;
}

struct dwfind_error *result_at_exit(const struct site_scope *scope, const struct dwfind_term **term,
				    const char **refusal)
{
	const struct term_maker *maker = scope_maker(scope);
	*term = NULL;
	switch (scope->site->shown.exit) {
	case DWFIND_EXIT_RETURN:
		*refusal = convention_refusal(scope);
		if (!*refusal)
			*term = term_register(maker, (uint64_t)maker->arch->return_value);
		return NULL;
	case DWFIND_EXIT_INLINE:
		TRY(result_of_copy(scope, term));
		*refusal = *term ? NULL
				 : "the copy is inlined, and nothing shows where its result is; "
				   "name a variable";
		return NULL;
	case DWFIND_EXIT_TAIL_CALL:
		*refusal = "it is not yet known at a tail call, whose callee is still to give it";
		return NULL;
	default:
		*refusal = "it is not yet known, since the function ends in code that it shares";
		return NULL;
	}
}

bool result_object(const struct site_scope *scope, const struct dwfind_term *word,
		   struct object *object)
{
	const struct term_maker *maker = scope_maker(scope);
	struct type type = scope->result;
	const struct dwfind_term *place = NULL;
	if (scope->site->shown.exit == DWFIND_EXIT_INLINE ||
	    ((type_is_integer(&type) || type_is_pointer(&type)) &&
	     type.size <= maker->arch->address_size))
		place = word;
	else if (scope->has_frame && type.size)
		place = scope->language == DW_LANG_Go
				? go_result_place(maker, &type)
				: convention_result(maker, &scope->frame, &type);
	if (place)
		*object = object_of(type, place);
	return place != NULL;
}

struct dwfind_error *result_refuse(const struct site_scope *scope, struct value *value)
{
	AUTO_TEXT struct text name = {0};
	type_name(&scope->result, &name);
	return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
			    "the result has type %s, and no calling convention tells where this "
			    "function puts that; $retval:x64 is the first register of results",
			    text_string(&name));
}
