#include "base/filter.h"
#include "base/text.h"
#include "find/lookup.h"
#include "target/running_kernel.h"

#include <dwfind/functions.h>

struct function_result {
	struct dwfind_functions shown;
	VECTOR(const struct dwfind_function *) items;
	struct arena arena;
};

static struct dwfind_error *add_function(struct function_result *result,
					 const struct definition *definition,
					 const struct dwfind_note *notes)
{
	struct dwfind_function *function;
	TRY_ALLOC(function = ARENA_NEW(&result->arena, struct dwfind_function, 1));
	TRY_ALLOC(function->name = arena_strdup(&result->arena, definition->name));
	function->file = definition->file ? definition->file->path : NULL;
	function->notes = notes;
	function->decl_line = definition->decl_line;
	VECTOR_FOREACH(instance, &definition->instances) {
		function->copies += instance->kind == INSTANCE_COPY;
		function->inlined += instance->kind == INSTANCE_INLINED;
	}
	return VECTOR_PUSH(&result->items, function);
}

static struct dwfind_error *add_image(struct function_result *result, struct image *image,
				      const struct filter *filter, const char *prefix)
{
	AUTO_LOOKUP struct lookup lookup;
	TRY(lookup_all(image, prefix, &lookup));
	lookup_warn(&lookup);
	const struct dwfind_note *notes = NULL;
	TRY(basis_add_note(&lookup.basis, &result->arena, &notes));
	VECTOR_FOREACH(definition, &lookup.definitions)
		if (filter_passes(filter, definition->name))
			TRY(add_function(result, definition, notes));
	return NULL;
}

static bool symbol_passes(const void *filter, const char *symbol)
{
	return filter_passes(filter, symbol);
}

static struct dwfind_error *add_loaded_modules(struct function_result *result,
					       struct dwfind_target *target,
					       const struct filter *filter)
{
	AUTO_VECTOR module_names names = {0};
	TRY(running_modules_with(target_context(target), symbol_passes, filter, &result->arena,
				 &names));
	VECTOR_FOREACH(name, &names) {
		struct image *module;
		TRY(target_module(target, *name, &module));
		TRY(add_image(result, module, filter, NULL));
	}
	return NULL;
}

static int by_name(const void *left, const void *right)
{
	const struct dwfind_function *a = *(const struct dwfind_function *const *)left;
	const struct dwfind_function *b = *(const struct dwfind_function *const *)right;
	int order = strcmp(a->name, b->name);
	if (order == 0)
		order = compare_strings(a->file, b->file);
	return order != 0 ? order : ORDER(a->decl_line, b->decl_line);
}

/* Of a filter such as completion gives, a word and a star; else NULL. */
static const char *prefix_of(const char *filter, struct arena *arena)
{
	size_t length = 0;
	while (is_word_character(filter[length]))
		length++;
	return length > 0 && strcmp(filter + length, "*") == 0
		       ? arena_strndup(arena, filter, length)
		       : NULL;
}

static struct dwfind_error *fill(struct function_result *result, struct dwfind_target *target,
				 const char *filter_text)
{
	const struct filter *filter = NULL;
	const char *prefix = filter_text ? prefix_of(filter_text, &result->arena) : NULL;
	if (filter_text)
		TRY(filter_parse(filter_text, &result->arena, &filter));
	for (size_t i = 0; i < target_image_count(target); i++)
		TRY(add_image(result, target_image(target, i), filter, prefix));
	if (result->items.count == 0 && target_origin(target) == TARGET_RUNNING_KERNEL)
		TRY(add_loaded_modules(result, target, filter));
	if (result->items.count == 0)
		return error_new(DWFIND_ERROR_NOT_FOUND, "no function with code in %s matches '%s'",
				 image_path(target_image(target, 0)),
				 filter_text ? filter_text : "*");
	VECTOR_SORT(&result->items, by_name);
	result->shown = (struct dwfind_functions){result->items.items, result->items.count};
	return NULL;
}

struct dwfind_error *dwfind_list_functions(struct dwfind_target *target, const char *filter,
					   struct dwfind_functions **functions)
{
	struct function_result *result;
	TRY_ALLOC(result = calloc(1, sizeof(*result)));
	struct dwfind_error *error = fill(result, target, filter);
	if (error)
		dwfind_functions_free(&result->shown);
	else
		*functions = &result->shown;
	return error;
}

void dwfind_functions_free(struct dwfind_functions *functions)
{
	struct function_result *result = (struct function_result *)functions;
	if (!result)
		return;
	vector_release(&result->items);
	arena_release(&result->arena);
	free(result);
}
