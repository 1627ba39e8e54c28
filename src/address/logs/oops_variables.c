/* The variables that an oops's registers hold. It has no memory, and no register of a caller. */
#include "address/logs/oops_registers.h"

#include "base/text.h"
#include "functions/owners.h"
#include "values/location.h"
#include "values/shown/view.h"

struct reading {
	const struct register_dump *dump;
	struct term_maker maker;
	uint32_t used; /* The registers that the present variable has taken. */
	const struct dwfind_oops_variable **link;
};

static bool read_register(void *data, const struct dwfind_term *term, uint64_t *number)
{
	struct reading *reading = data;
	if (term->kind != DWFIND_TERM_REGISTER || term->number >= MAX_DUMPED_REGISTERS ||
	    !(reading->dump->known >> term->number & 1))
		return false;
	reading->used |= UINT32_C(1) << term->number;
	*number = reading->dump->values[term->number];
	return true;
}

static struct bytes no_text(void *data, const struct view *text)
{
	(void)data, (void)text;
	return (struct bytes){0};
}

static const char *no_symbol(void *data, uint64_t address, struct arena *arena)
{
	(void)data, (void)address, (void)arena;
	return NULL;
}

/* What registers hold is defined where it is used. */
static struct dwfind_error *leave_incomplete(void *data, struct type *record)
{
	(void)data, (void)record;
	return NULL;
}

/* A record may have a register for its address, and nothing known inside. */
static bool has_known_part(const struct dwfind_shown *value) /* NOLINT(misc-no-recursion) */
{
	if (value->kind != DWFIND_SHOWN_OBJECT && value->kind != DWFIND_SHOWN_LIST)
		return value->kind != DWFIND_SHOWN_MISSING;
	for (const struct dwfind_shown *part = value->parts; part; part = part->next)
		if (has_known_part(part))
			return true;
	return false;
}

static const char *name_used_registers(const struct reading *reading)
{
	AUTO_TEXT struct text names = {0};
	for (unsigned number = 0; number < MAX_DUMPED_REGISTERS; number++)
		if (reading->used >> number & 1)
			text_printf(&names, "%s%s", names.bytes.count ? ", " : "",
				    arch_register(reading->maker.arch, number)->name);
	return text_finish(&names, reading->maker.arena);
}

/* A string's bytes are out of reach, so it is shown as the pointer that it is. */
static struct dwfind_error *view_without_memory(const struct inspector *inspector,
						struct object object, struct view *storage,
						struct view **view)
{
	if (object.type.kind != DWFIND_TYPE_POINTER)
		return view_of(inspector, object, 0, view);
	*storage = (struct view){.kind = VIEW_NUMBER,
				 .shown = DWFIND_SHOWN_POINTER,
				 .size = object.type.size,
				 .term = term_extend(inspector->maker,
						     object_number(inspector->maker, &object),
						     word_bits(inspector->maker->arch), false)};
	*view = storage;
	return NULL;
}

static struct dwfind_error *add_variable(struct reading *reading, const struct frame *frame,
					 const struct variable *variable)
{
	struct arena *arena = reading->maker.arena;
	struct inspector inspector = {.maker = &reading->maker,
				      .completer = {leave_incomplete, NULL},
				      .language = frame->tree->language};
	struct object object;
	struct view pointer, *view;
	TRY(variable_locate(&reading->maker, frame, variable, &object));
	TRY(view_without_memory(&inspector, object, &pointer, &view));
	struct dwfind_shown *value;
	reading->used = 0;
	TRY_ALLOC(value = view_show(view,
				    &(struct view_source){.number = read_register,
							  .text = no_text,
							  .symbol = no_symbol,
							  .data = reading},
				    arena));
	if (!reading->used || !has_known_part(value))
		return NULL;
	value->name = variable->name;
	struct dwfind_oops_variable *shown;
	TRY_ALLOC(shown = ARENA_NEW(arena, struct dwfind_oops_variable, 1));
	shown->value = value;
	TRY_ALLOC(shown->registers = name_used_registers(reading));
	TRY(function_kept_name(frame->tree, frame->function, &shown->function));
	*reading->link = shown;
	reading->link = &shown->next;
	return NULL;
}

static struct dwfind_error *add_variables(struct reading *reading,
					  const struct query_place *counter)
{
	struct owners owners;
	const struct owner *owner;
	TRY(owners_at(counter->image, counter->address, &owners));
	TRY(owners_choose(&owners, counter->symbol, &owner));
	for (const struct function_die *die = owner ? owner->innermost : NULL; die;
	     die = die == owner->function ? NULL : function_parent(owner->tree, die)) {
		struct frame frame;
		AUTO_VECTOR variable_list variables = {0};
		TRY(frame_init(owner->tree, die, counter->address, LAST_VIEW, &frame));
		TRY(scope_locals(&frame, &variables));
		VECTOR_FOREACH(variable, &variables)
			if (variable->name && !variable->is_outside)
				TRY(add_variable(reading, &frame, variable));
	}
	return NULL;
}

struct dwfind_error *register_dump_variables(const struct register_dump *dump,
					     const struct query_place *counter, struct arena *arena,
					     const struct dwfind_oops_variable **variables)
{
	struct reading reading = {dump, {arena, image_arch(counter->image)}, 0, variables};
	*variables = NULL;
	return context_tolerate(image_context(counter->image), add_variables(&reading, counter));
}
