#include "probe/declared_scope.h"

#include "btf/prototypes.h"
#include "kernel/instruction_rules.h"
#include "types/btf_types.h"
#include "values/passing.h"

#include <dwarf.h>

static bool is_at_entry(const struct site_scope *scope)
{
	const struct site *site = scope->site;
	uint64_t start = site->symbol->address;
	if (site->shown.exit || site->shown.call)
		return false;
	return site->address == start + site->symbol->local_entry ||
	       kernel_sees_entry(scope_image(scope), start, site->address);
}

/* The list of a variadic function ends in void. Its named parameters go where they always do. */
static struct dwfind_error *add_parameters(struct site_scope *scope,
					   const struct btf_type *prototype)
{
	const struct btf_file *file = scope->btf;
	struct assignment assignment =
		assignment_start(scope_maker(scope), &scope->result, PASSING_VALUE);
	const struct btf_param *each = btf_params(prototype), *end = each + btf_vlen(prototype);
	for (; each < end && each->type; each++) {
		struct type type = type_from_btf(file, each->type);
		const struct dwfind_term *place =
			assignment_next(&assignment, &type, PASSING_VALUE);
		struct object object = object_of(type, place ?: term_missing(LOSS_UNPLACED));
		struct variable parameter = {.name = btf_file_name(file, each->name_off),
					     .is_parameter = true};
		TRY_ALLOC(parameter.declared =
				  arena_copy(scope->source->arena, &object, 1, sizeof(object)));
		if (parameter.name)
			TRY(VECTOR_PUSH(&scope->locals, parameter));
	}
	return NULL;
}

static struct dwfind_error *read_prototype(struct site_scope *scope)
{
	const struct site *site = scope->site;
	struct prototype prototype = {.refusal = "no symbol holds the site"};
	if (site->symbol)
		TRY(prototype_of_symbol(scope_image(scope), scope->btf, site->symbol, &prototype));
	scope->refusal = prototype.refusal;
	scope->doubt = prototype.doubt;
	if (!prototype.type)
		return NULL;
	scope->result = type_from_btf(scope->btf, prototype.type->type);
	scope->has_result_type = !site->shown.call;
	if (!(scope->has_variables = is_at_entry(scope))) {
		scope->refusal = "BTF tells where the parameters are only at a function's entry";
		return NULL;
	}
	return add_parameters(scope, prototype.type);
}

struct dwfind_error *declared_scope_read(struct site *site, struct site_scope *scope)
{
	struct image *image = scope_image(scope);
	struct debuginfo *info;
	AUTO_ERROR struct dwfind_error *no_dwarf = image_debuginfo(image, &info);
	TRY(take_if_fatal(&no_dwarf));
	if (!no_dwarf || !image_arch(image))
		return NULL;
	AUTO_ERROR struct dwfind_error *error = image_btf(image, &scope->btf);
	TRY(take_if_fatal(&error));
	if (error)
		TRY_ALLOC(scope->refusal =
				  arena_strdup(scope->source->arena, dwfind_error_message(error)));
	if (!scope->btf)
		return NULL;
	scope->language = DW_LANG_C;
	TRY(read_prototype(scope));
	return site_rests_on(scope->source->set, site, &scope->btf->basis);
}
