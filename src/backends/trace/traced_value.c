/* Gives a value its view, in terms that a probe can read. */
#include "backends/trace/fields.h"

#include "backends/format.h"
#include "probe/exit_result.h"
#include "probe/raw_caveats.h"
#include "probe/type_lookup.h"

static bool is_kernels(const struct site_scope *scope)
{
	return image_kind(scope_image(scope)) != IMAGE_PROGRAM;
}

static enum dwfind_shown_kind shown_kind(enum fetch_format format)
{
	switch (format) {
	case FORMAT_SIGNED:
		return DWFIND_SHOWN_SIGNED;
	case FORMAT_UNSIGNED:
	case FORMAT_BIT_FIELD:
		return DWFIND_SHOWN_UNSIGNED;
	case FORMAT_CHARACTER:
		return DWFIND_SHOWN_CHARACTER;
	case FORMAT_SYMBOL:
	case FORMAT_SYMBOL_STRING:
		return DWFIND_SHOWN_POINTER;
	default:
		return DWFIND_SHOWN_HEX;
	}
}

/* `term` is a number of `bits` bits, or a load at the start of a string. */
static struct view view_as(const struct term_maker *maker, struct fetch_type type,
			   const struct dwfind_term *term, unsigned bits)
{
	if (fetch_type_is_string(type) || term->kind == DWFIND_TERM_COMMAND ||
	    term->kind == DWFIND_TERM_BYTES)
		return (struct view){.kind = VIEW_TEXT,
				     .term = term,
				     .size = VIEW_MAX_TEXT,
				     .is_cut = term->kind == DWFIND_TERM_LOAD};
	enum dwfind_shown_kind shown = shown_kind(type.format);
	return (struct view){.shown = shown,
			     .term = term_extend(maker, term, bits, shown == DWFIND_SHOWN_SIGNED),
			     .is_code = shown == DWFIND_SHOWN_POINTER};
}

static struct dwfind_error *view_array_as(const struct term_maker *maker, struct fetch_type type,
					  const struct dwfind_term *place, struct view *view)
{
	unsigned bits = type.bits ?: word_bits(maker->arch), count = type.count;
	struct view *parts = ARENA_NEW(maker->arena, struct view, count);
	TRY_ALLOC(parts);
	*view = (struct view){
		.kind = VIEW_LIST, .parts = parts, .length = term_constant(maker, count)};
	for (unsigned i = 0; i < count; i++) {
		struct fetch_type one = {type.format, type.bits, type.width, type.shift, 0};
		const struct dwfind_term *term =
			term_load(maker, term_add(maker, place->operands[0], i * bits / 8), bits,
				  place->is_user);
		if (fetch_type_is_string(one))
			term = term_load(maker, term, 8, place->is_user);
		term = fetch_type_apply(maker, &one, term);
		parts[i] = view_as(maker, one, term, bits);
		parts[i].next = i + 1 < count ? &parts[i + 1] : NULL;
	}
	return NULL;
}

/* For a raw fetch, an operand of a marker, and whatever the user gave a type of tracefs. */
static struct dwfind_error *view_by_format(const struct site_scope *scope,
					   const struct argument_request *request,
					   struct value *value)
{
	const struct term_maker *maker = scope_maker(scope);
	TRY(value_choose_format(scope, request, value));
	if (value->missing)
		return NULL;
	struct fetch_type type = value->declared;
	if (type.format == FORMAT_DENTRY || type.format == FORMAT_FILE)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "a trace has no type for paths; use %sd_name.name:string",
				    type.format == FORMAT_FILE ? "FILE->f_path.dentry->"
							       : "DENTRY->");
	TRY_ALLOC(value->view = ARENA_NEW(maker->arena, struct view, 1));
	if (type.count && value->term->kind == DWFIND_TERM_LOAD)
		return view_array_as(maker, type, value->term, value->view);
	/* A signed bit-field comes extended. */
	if (value->object.bit_size && value->object.type.is_signed)
		type.format = FORMAT_SIGNED;
	*value->view = view_as(maker, type, value->term, value->bits);
	value->view->length = value->length;
	return NULL;
}

/* Only where its type is not known does a result stay the register, in hex. */
static struct dwfind_error *give_result_its_type(const struct site_scope *scope,
						 struct value *value)
{
	const char *doubt = result_doubt(scope);
	if (result_object(scope, value->term, &value->object)) {
		value->caveat = doubt ? NULL : value->caveat;
		return NULL;
	}
	if (scope->result.kind == DWFIND_TYPE_VOID)
		return doubt ? value_refuse(scope, value, DWFIND_ERROR_REFUSED,
					    "the function returns nothing")
			     : NULL;
	return result_refuse(scope, value);
}

static struct dwfind_error *guard_view(const struct site_scope *scope, struct value *value)
{
	struct view *element = value->view;
	TRY_ALLOC(value->view = ARENA_NEW(scope->source->arena, struct view, 1));
	*value->view = (struct view){
		.kind = VIEW_CHOICE, .term = TAKE(value->is_present), .parts = element};
	element->selector = 1;
	return NULL;
}

struct reaching {
	const struct site_scope *scope;
	struct value *value;
	const struct dwfind_term *first_had; /* That is no constant. */
	struct value first_lost;
	struct dwfind_error *error;
};

/* With BTF, the kernel refuses $retval where it thinks that there is none. */
static const struct dwfind_term *result_as_register(void *data, const struct dwfind_term *term)
{
	const struct term_maker *maker = data;
	return term->kind == DWFIND_TERM_RESULT
		       ? term_register(maker, (uint64_t)maker->arch->return_value)
		       : term;
}

static struct dwfind_error *reach(struct reaching *reaching, const struct dwfind_term **term)
{
	const struct site_scope *scope = reaching->scope;
	struct term_maker maker = *scope_maker(scope);
	const struct dwfind_term *original = *term;
	struct value part = {.symbol = reaching->value->symbol};
	TRY(value_reach(scope, &part, term_rewrite(&maker, *term, result_as_register, &maker),
			term));
	/* tracefs cannot record the address of a symbol, but the kernel moves as a whole. */
	if ((*term)->kind == DWFIND_TERM_SYMBOL && original->kind == DWFIND_TERM_ADDRESS &&
	    image_kind(scope_image(scope)) == IMAGE_KERNEL)
		*term = original;
	if (!part.missing && !term_is_traceable(maker.arch, *term))
		TRY(value_refuse(scope, &part, DWFIND_ERROR_REFUSED, "%s",
				 (*term)->kind == DWFIND_TERM_SYMBOL
					 ? "it is the address of a global, which tracefs can read "
					   "through but not record"
					 : "its address is computed, and tracefs can only add a "
					   "constant to one"));
	reaching->value->caveat = reaching->value->caveat ?: part.caveat;
	if (part.missing) {
		*term = term_missing(LOSS_UNSUPPORTED);
		reaching->first_lost = reaching->first_lost.missing ? reaching->first_lost : part;
	} else if (!reaching->first_had && (*term)->kind != DWFIND_TERM_CONSTANT) {
		reaching->first_had = *term;
	}
	return NULL;
}

static const struct dwfind_term *reach_term(void *data, const struct dwfind_term *term)
{
	struct reaching *reaching = data;
	if (!reaching->error)
		reaching->error = reach(reaching, &term);
	return term;
}

/* NOLINTNEXTLINE(misc-no-recursion): a view has a bounded depth. */
static bool may_show(const struct view *view)
{
	const struct dwfind_term *terms[] = {view->term, view->high, view->length};
	for (size_t i = 0; i < COUNT_OF(terms); i++)
		if (terms[i] && term_is_missing(terms[i]))
			return false;
	if (!view->parts || view->kind == VIEW_NUMBER || view->kind == VIEW_VARIANT ||
	    (view->length && view->length->kind != DWFIND_TERM_CONSTANT))
		return true;
	for (const struct view *part = view->parts; part; part = part->next)
		if (may_show(part))
			return true;
	return false;
}

static struct dwfind_error *refuse_unshown(const struct site_scope *scope, struct value *value,
					   const struct value *lost)
{
	struct type type = value->object.type;
	if (type.kind == DWFIND_TYPE_REFERENCE)
		type = type_target(&type);
	AUTO_TEXT struct text name = {0};
	TRY(type_complete(scope->source, &type));
	type_name(&type, &name);
	if (type.is_declaration)
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"its type, %s, is only declared in the debuginfo; clang defines it "
			"with `-fstandalone-debug`",
			text_string(&name));
	if (value->object.whole && !term_is_missing(value->object.whole) &&
	    (type.kind == DWFIND_TYPE_OTHER || type.kind == DWFIND_TYPE_VOID ||
	     type.kind == DWFIND_TYPE_FUNCTION || type.float_form == FLOAT_DECIMAL))
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "its type is %s, which has no format; give one, such as :x64",
				    text_string(&name));
	*value = *lost;
	return NULL;
}

/* Unsigned characters seldom hold text, but a name does, such as a dentry's. */
static bool is_name_in_bytes(const struct argument_request *request, const struct type *type)
{
	if (!request || request->cast.format || type->kind != DWFIND_TYPE_POINTER ||
	    !ends_with(request->expression, "name"))
		return false;
	struct type target = type_target(type);
	return strcmp(type_tag(&target), "unsigned char") == 0;
}

struct dwfind_error *trace_record(const struct site_scope *scope,
				  const struct argument_request *request, struct value *value)
{
	bool is_result = value->is_result;
	if (!scope_maker(scope)->arch)
		return value_lose(scope, term_missing(LOSS_UNSUPPORTED), value);
	if (is_result)
		TRY(give_result_its_type(scope, value));
	if (value->missing)
		return NULL;
	if (is_name_in_bytes(request, &value->object.type)) {
		struct argument_request as_text = *request;
		as_text.cast.format = FORMAT_STRING;
		TRY(view_by_format(scope, &as_text, value));
	} else if (!value->object.whole || (request && request->cast.format)) {
		TRY(view_by_format(scope, request, value));
	} else {
		struct inspector inspector = inspector_at(scope);
		TRY(view_of(&inspector, value->object,
			    is_result && is_kernels(scope) ? VIEW_KERNEL_RESULT : 0, &value->view));
	}
	if (value->missing)
		return NULL;

	if (value->is_present)
		TRY(guard_view(scope, value));
	struct reaching reaching = {.scope = scope, value};
	view_rewrite(value->view, reach_term, &reaching);
	TRY(reaching.error);
	if (!may_show(value->view))
		return refuse_unshown(scope, value, &reaching.first_lost);
	const struct view *view =
		value->view->kind == VIEW_RESULT ? value->view->parts : value->view;
	value->reached = view->kind == VIEW_NUMBER ? view->term : NULL;
	value->term = reaching.first_had ?: term_constant(scope_maker(scope), 0);
	value->length = NULL;
	/* Each address has an event of its own, so sites need not agree on a type. */
	value->declared = value->type = (struct fetch_type){0};
	return NULL;
}
