#include "stack/values/frame_views.h"

#include "functions/owners.h"
#include "values/location.h"
#include "values/type_search.h"

enum {
	MAX_KEPT_PLACES = 512, /* A recording has many thousands, and each may take a megabyte. */
};

struct builder {
	struct frame frame;
	struct inspector inspector;
	variable_list variables;
	struct map namesakes; /* How many of each name have been met. */
	struct view **link;
};

void frame_views_release(struct frame_views *views)
{
	for (size_t i = 0; i < views->finders.capacity; i++)
		if (views->finders.slots[i].value)
			type_finder_release(views->finders.slots[i].value);
	map_release(&views->finders);
	arena_release(&views->lasting);
	map_release(&views->by_code);
	arena_release(&views->arena);
}

static struct dwfind_error *finder_for(struct frame_views *views, struct image *image,
				       struct type_finder **finder)
{
	if ((*finder = map_get(&views->finders, (uintptr_t)image)))
		return NULL;
	TRY_ALLOC(*finder = ARENA_NEW(&views->lasting, struct type_finder, 1));
	**finder = (struct type_finder){.image = image, .arena = &views->lasting};
	return map_put(&views->finders, (uintptr_t)image, *finder);
}

/* Counts from the outside, since the frame's inlined functions may have been left out. */
static struct dwfind_error *function_of_code(const struct traced_frame *frame,
					     const struct dwfind_code *code,
					     struct function_ref *function)
{
	TRY(function_holding(frame->place->module->image, frame_lookup_address(frame), function));
	if (!function->die)
		return NULL;
	const struct function_die *outer = function_outermost(function->tree, function->die);
	for (const struct function_die *die = function->die; die != outer;
	     die = function_parent(function->tree, die)) {
		if (code->inlined_into)
			code = code->inlined_into;
		else
			function->die = function_parent(function->tree, function->die);
	}
	return NULL;
}

static bool is_in_scope(const struct variable *variable)
{
	return !variable->is_global && (variable->is_parameter || !variable->is_outside);
}

/* The variable that a name means keeps it. Those that it hides, or the rest of a pack, count on. */
static struct dwfind_error *unique_name(struct builder *builder, const struct variable *variable,
					const char **name)
{
	struct arena *arena = builder->inspector.maker->arena;
	struct namesakes {
		const struct variable *meant;
		size_t count;
	} *namesakes = map_get_string(&builder->namesakes, variable->name);
	if (!namesakes) {
		TRY_ALLOC(namesakes = ARENA_NEW(arena, struct namesakes, 1));
		*namesakes = (struct namesakes){scope_find(&builder->variables, variable->name), 1};
		TRY(map_put_string(&builder->namesakes, variable->name, namesakes));
	}
	*name = variable->name;
	if (variable != namesakes->meant)
		TRY_ALLOC(*name = arena_printf(arena, "%s#%zu", *name, ++namesakes->count));
	return NULL;
}

static struct dwfind_error *make_view(const struct builder *builder,
				      const struct variable *variable, struct view **view)
{
	const struct term_maker *maker = builder->inspector.maker;
	const struct dwfind_term *length;
	struct object object;
	TRY(variable_locate(maker, &builder->frame, variable, &object));
	if (object.type.kind != DWFIND_TYPE_ARRAY || object.type.count ||
	    term_is_missing(object.whole))
		return view_of(&builder->inspector, object, VIEW_FOLLOWS, view);
	TRY(array_length_compute(maker, &builder->frame, &object.type, &length));
	return view_of_array(&builder->inspector, object, length, view);
}

static struct dwfind_error *add_view(struct builder *builder, const struct variable *variable)
{
	struct view *view;
	TRY(make_view(builder, variable, &view));
	TRY(unique_name(builder, variable, &view->name));
	*builder->link = view;
	builder->link = &view->next;
	return NULL;
}

static struct dwfind_error *add_views(struct builder *builder, struct variable_views *made)
{
	variable_list *variables = &builder->variables;
	size_t kept = 0;
	TRY(scope_locals(&builder->frame, variables));
	VECTOR_FOREACH(variable, variables)
		if (is_in_scope(variable))
			variables->items[kept++] = *variable;
	variables->count = kept;
	VECTOR_FOREACH(variable, variables) {
		if (variable->is_parameter)
			TRY(add_view(builder, variable));
		made->parameter_count += variable->is_parameter;
	}
	VECTOR_FOREACH(variable, variables)
		if (!variable->is_parameter)
			TRY(add_view(builder, variable));
	return NULL;
}

static struct dwfind_error *build(struct frame_views *views, const struct traced_frame *frame,
				  const struct dwfind_code *code, struct variable_views *made)
{
	struct builder builder = {.link = &made->first};
	struct function_ref function;
	struct type_finder *finder;
	TRY(function_of_code(frame, code, &function));
	if (!function.die)
		return NULL;
	TRY(frame_init(function.tree, function.die, frame_lookup_address(frame), LAST_VIEW,
		       &builder.frame));
	builder.frame.has_caller = true;
	TRY(finder_for(views, builder.frame.image, &finder));
	struct term_maker maker = {&views->arena, builder.frame.arch};
	builder.inspector =
		(struct inspector){&maker, type_finder_completer(finder), function.tree->language};
	struct dwfind_error *error = add_views(&builder, made);
	map_release(&builder.namesakes);
	vector_release(&builder.variables);
	return error;
}

struct dwfind_error *frame_views_get(struct frame_views *views, const struct traced_frame *frame,
				     const struct dwfind_code *code,
				     const struct variable_views **variables)
{
	if ((*variables = map_get(&views->by_code, code->id)))
		return NULL;
	if (views->by_code.count == MAX_KEPT_PLACES) {
		map_release(&views->by_code);
		arena_release(&views->arena);
	}
	struct variable_views *made;
	TRY_ALLOC(*variables = made = ARENA_NEW(&views->arena, struct variable_views, 1));
	TRY(context_tolerate(image_context(frame->place->module->image),
			     build(views, frame, code, made)));
	return map_put(&views->by_code, code->id, made);
}
