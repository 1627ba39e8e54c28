/* From a variable to the thing that an expression such as a->b[2].c stands for. */
#include "probe/call_values.h"
#include "probe/globals.h"
#include "probe/per_cpu.h"
#include "probe/saved_arguments.h"
#include "probe/type_lookup.h"
#include "types/dwarf_types.h"

#include <dwarf.h>

static struct dwfind_error *follow_to(const struct site_scope *scope,
				      const struct argument_request *request, struct type target,
				      uint64_t offset, struct value *value)
{
	bool is_per_cpu = false;
	if (value->declaration.addr)
		TRY(is_per_cpu_pointer(scope_image(scope), value->declaration, &is_per_cpu));
	if (is_per_cpu)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "'%s' points to per-CPU data, and %s cannot find a CPU's own "
				    "copy",
				    dwarf_diename(&value->declaration), backend_name(scope));
	value->declaration = (Dwarf_Die){0};
	object_follow(scope_maker(scope), &value->object, target, offset, request->is_user);
	return NULL;
}

struct dwfind_error *value_follow(const struct site_scope *scope,
				  const struct argument_request *request, struct value *value)
{
	return follow_to(scope, request, type_target(&value->object.type), 0, value);
}

struct path_walk {
	const struct site_scope *scope;
	const struct argument_request *request;
	const struct step *step;
	struct object *object; /* The value's. */
	struct value *value;
};

/* "`a->b` has type T, COMPLAINT" */
static struct dwfind_error *refuse_step(const struct path_walk *walk, enum dwfind_error_code code,
					const char *complaint)
{
	AUTO_TEXT struct text type = {0};
	type_name(&walk->object->type, &type);
	return value_refuse(walk->scope, walk->value, code, "'%.*s' has type %s, %s",
			    walk->step->operand_length, walk->step->operand, text_string(&type),
			    complaint);
}

static struct dwfind_error *complete_type(const struct path_walk *walk, struct type *type)
{
	TRY(type_complete(walk->scope->source, type));
	if (!type->is_declaration)
		return NULL;
	AUTO_TEXT struct text name = {0};
	type_name(type, &name);
	return value_refuse(walk->scope, walk->value, DWFIND_ERROR_NOT_FOUND,
			    "%s is only declared here, and no other unit has one clear definition; "
			    "fetch by offset, as in +8(%%REG)",
			    text_string(&name));
}

static struct dwfind_error *refuse_member(const struct path_walk *walk, enum member_kind kind)
{
	const char *name = walk->step->member;
	if (kind == MEMBER_STATIC)
		return value_refuse(walk->scope, walk->value, DWFIND_ERROR_REFUSED,
				    "'%s' is a static member, so it is no part of the object",
				    name);
	if (kind == MEMBER_COMPUTED)
		return value_refuse(
			walk->scope, walk->value, DWFIND_ERROR_REFUSED,
			"'%s' is in a virtual base class, whose offset is known only at run time",
			name);
	AUTO_TEXT struct text type = {0};
	AUTO_TEXT struct text members = {0};
	type_name(&walk->object->type, &type);
	type_list_members(&walk->object->type, &members);
	return value_refuse(walk->scope, walk->value, DWFIND_ERROR_NOT_FOUND,
			    "%s has no member '%s'%s%s", text_string(&type), name,
			    members.bytes.count ? "; it has " : "", text_string(&members));
}

static struct dwfind_error *enter_member(const struct path_walk *walk)
{
	struct object *object = walk->object;
	if (object->type.kind != DWFIND_TYPE_RECORD)
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "which has no members");
	TRY(complete_type(walk, &object->type));
	if (walk->value->missing)
		return NULL;

	/* Rust calls the fields of a tuple __0, __1 and so on. */
	const char *name = walk->step->member;
	if (name[0] >= '0' && name[0] <= '9')
		TRY_ALLOC(name = arena_printf(walk->scope->source->arena, "__%s", name));
	struct member member;
	TRY(type_member(&object->type, name, type_completer_of(walk->scope->source), &member));
	if (member.kind != MEMBER_FIXED)
		return refuse_member(walk, member.kind);
	object_enter_member(object, &member);
	walk->value->declaration = handle_die(member.handle);
	return NULL;
}

static bool dot_follows_pointers(const struct site_scope *scope)
{
	return scope->language == DW_LANG_Go || scope->language == DW_LANG_Rust;
}

static struct dwfind_error *take_member(const struct path_walk *walk)
{
	struct object *object = walk->object;
	bool is_arrow = walk->step->kind == STEP_ARROW;
	if (object->type.kind == DWFIND_TYPE_POINTER) {
		if (!is_arrow && !dot_follows_pointers(walk->scope))
			return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "a pointer: use '->'");
		if (type_target(&object->type).kind != DWFIND_TYPE_RECORD)
			return refuse_step(walk, DWFIND_ERROR_NOT_FOUND,
					   "which points to nothing that has members");
		TRY(value_follow(walk->scope, walk->request, walk->value));
	} else if (is_arrow && object->type.kind == DWFIND_TYPE_ARRAY) {
		object_enter_element(object, 0);
	} else if (is_arrow && object->type.kind == DWFIND_TYPE_RECORD) {
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "not a pointer: use '.'");
	}
	return walk->value->missing ? NULL : enter_member(walk);
}

static struct dwfind_error *take_element(const struct path_walk *walk)
{
	struct object *object = walk->object;
	bool is_array = object->type.kind == DWFIND_TYPE_ARRAY;
	if (!is_array && object->type.kind != DWFIND_TYPE_POINTER)
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND,
				   object->type.kind == DWFIND_TYPE_OTHER
					   ? "whose layout is not fixed or not known"
					   : "neither an array nor a pointer");
	uint64_t position =
		walk->step->kind == STEP_INDEX
			? (uint64_t)walk->step->index - (uint64_t)object->type.first_index
			: 0;
	/* An array of one is the old way to write a flexible one. */
	if (is_array &&
	    ((int64_t)position < 0 || (object->type.count > 1 && position >= object->type.count)))
		return refuse_step(
			walk, DWFIND_ERROR_NOT_FOUND,
			object->type.first_index
				? "and does not count from 0, so the index is out of bounds"
				: "so the index is out of bounds");

	struct type element = type_target(&object->type);
	if (position != 0)
		TRY(complete_type(walk, &element));
	if (walk->value->missing)
		return NULL;
	if (position != 0 && (is_array ? object->type.stride : element.size) == 0)
		return value_refuse(walk->scope, walk->value, DWFIND_ERROR_REFUSED,
				    "the elements of '%.*s' have no fixed size",
				    walk->step->operand_length, walk->step->operand);
	if (!is_array)
		return follow_to(walk->scope, walk->request, element, position * element.size,
				 walk->value);
	object_enter_element(object, position);
	return NULL;
}

static struct dwfind_error *become_address(const struct path_walk *walk, struct type target)
{
	const struct term_maker *maker = scope_maker(walk->scope);
	if (walk->object->bit_size)
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND,
				   "a bit-field, which has no address");
	const struct dwfind_term *place = object_in_memory(maker, walk->object, 0);
	if (!place)
		return value_refuse(walk->scope, walk->value, DWFIND_ERROR_REFUSED,
				    "'%.*s' is not in memory here, so it has no address",
				    walk->step->operand_length, walk->step->operand);
	walk->value->declaration = (Dwarf_Die){0};
	*walk->object = object_of(type_pointer_to(&target, maker->arch->address_size),
				  term_is_missing(place) ? place : place->operands[0]);
	return NULL;
}

/* As in C, an array stands for the address of its first element. */
static struct dwfind_error *require_number(const struct path_walk *walk)
{
	const struct type *type = &walk->object->type;
	if (type->kind == DWFIND_TYPE_ARRAY)
		return become_address(walk, type_target(type));
	return type_is_integer(type) || type_is_pointer(type)
		       ? NULL
		       : refuse_step(walk, DWFIND_ERROR_NOT_FOUND,
				     "neither an integer nor a pointer");
}

/* In C++, a pointer moves when it is cast between a class and one of its bases. */
static struct dwfind_error *find_base_offset(const struct path_walk *walk, const struct type *to,
					     uint64_t *offset)
{
	struct type old = type_target(&walk->object->type), new = type_target(to);
	struct type_completer completer = type_completer_of(walk->scope->source);
	struct member base;
	TRY(type_base(&old, &new, completer, &base));
	*offset = base.bit_offset / 8;
	if (base.kind == MEMBER_ABSENT) {
		TRY(type_base(&new, &old, completer, &base));
		*offset = -(base.bit_offset / 8);
	}
	return base.kind == MEMBER_COMPUTED
		       ? refuse_step(walk, DWFIND_ERROR_REFUSED,
				     "and the cast passes a virtual base class, whose offset is "
				     "known only at run time")
		       : NULL;
}

static struct dwfind_error *take_cast(const struct path_walk *walk)
{
	const struct term_maker *maker = scope_maker(walk->scope);
	struct object *object = walk->object;
	struct type to;
	uint64_t offset = 0;
	TRY(type_by_name(walk->scope, &walk->step->type, &to, walk->value));
	if (!walk->value->missing && !type_is_integer(&to) && to.kind != DWFIND_TYPE_POINTER)
		return value_refuse(
			walk->scope, walk->value, DWFIND_ERROR_NOT_FOUND,
			"a cast takes an integer or a pointer type, and '%s' is neither",
			walk->step->type.text);
	if (!walk->value->missing)
		TRY(require_number(walk));
	if (!walk->value->missing && type_is_pointer(&to) && type_is_pointer(&object->type) &&
	    !language_is_c(walk->scope->language))
		TRY(find_base_offset(walk, &to, &offset));
	if (walk->value->missing)
		return NULL;

	const struct dwfind_term *number = object_number(maker, object);
	bool is_truth = to.kind == DWFIND_TYPE_BOOLEAN;
	if (to.size > object->type.size || is_truth)
		number = term_extend(maker, number, 8 * (unsigned)object->type.size,
				     object->type.is_signed);
	if (is_truth)
		number = term_operate(maker, DWFIND_TERM_LESS, term_constant(maker, 0), number);
	/* A pointer to per-CPU data stays one, so its declaration is kept. */
	*object = object_of(to, term_add(maker, number, offset));
	return NULL;
}

static struct dwfind_error *take_steps(struct path_walk walk);

/* NOLINTBEGIN(misc-no-recursion): the path to a member has no container_of() of its own. */

/* The member's offset is its address in a container at 0. */
static struct dwfind_error *take_container(const struct path_walk *walk)
{
	const struct term_maker *maker = scope_maker(walk->scope);
	struct type container;
	TRY(type_by_name(walk->scope, &walk->step->type, &container, walk->value));
	if (!walk->value->missing)
		TRY(require_number(walk));
	if (walk->value->missing)
		return NULL;
	struct value member = {
		.object = object_of(container, term_load(maker, term_constant(maker, 0),
							 8 * container.size, false))};
	TRY(take_steps((struct path_walk){walk->scope, walk->request, walk->step->path,
					  &member.object, &member}));
	const struct dwfind_term *place =
		member.missing ? NULL : object_in_memory(maker, &member.object, 0);
	if (member.missing)
		return value_refuse(walk->scope, walk->value, member.code, "%s", member.missing);
	if (!place || term_is_missing(place) || place->operands[0]->kind != DWFIND_TERM_CONSTANT)
		return value_refuse(walk->scope, walk->value, DWFIND_ERROR_NOT_FOUND,
				    "the member is a bit-field, or lies behind a pointer, so it "
				    "has no offset in '%s'",
				    walk->step->type.text);

	struct type pointee = type_is_pointer(&walk->object->type)
				      ? type_target(&walk->object->type)
				      : (struct type){0};
	if (pointee.kind == DWFIND_TYPE_RECORD && pointee.size &&
	    pointee.size != member.object.type.size && member.object.type.kind != DWFIND_TYPE_ARRAY)
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND,
				   "and so does not point to that member");
	*walk->object = object_of(
		type_pointer_to(&container, maker->arch->address_size),
		term_add(maker, object_number(maker, walk->object), -place->operands[0]->number));
	return NULL;
}

static void require_position(const struct path_walk *walk, const struct container *container,
			     uint64_t position)
{
	const struct term_maker *maker = scope_maker(walk->scope);
	const struct dwfind_term *holds = term_operate(
		maker, DWFIND_TERM_LESS, term_constant(maker, position), container->length);
	const struct dwfind_term **all = &walk->value->is_present;
	*all = *all ? term_operate(maker, DWFIND_TERM_AND, *all, holds) : holds;
}

/* As the operators of a container do. Unless the step `is_taken`, it applies to the new object. */
static struct dwfind_error *open_container(const struct path_walk *walk, bool *is_taken)
{
	const struct step *step = walk->step;
	struct inspector inspector = inspector_at(walk->scope);
	struct object record = *walk->object;
	struct container container;
	struct member own = {.kind = MEMBER_ABSENT};
	if (step->kind == STEP_INDEX && record.type.kind == DWFIND_TYPE_POINTER &&
	    dot_follows_pointers(walk->scope))
		object_follow(inspector.maker, &record, type_target(&record.type), 0, false);
	if (step->kind == STEP_ARROW)
		TRY(type_member(&record.type, step->member, inspector.completer, &own));
	TRY(container_of_object(&inspector, &record, &container));
	bool is_sequence = container.kind == CONTAINER_TEXT || container.kind == CONTAINER_SEQUENCE;
	if (!container.kind || own.kind != MEMBER_ABSENT ||
	    (is_sequence && step->kind != STEP_INDEX))
		return NULL;

	walk->value->declaration = (Dwarf_Die){0};
	*walk->object = container.content;
	if (is_sequence) {
		*is_taken = true;
		if (step->index < 0)
			return value_refuse(walk->scope, walk->value, DWFIND_ERROR_NOT_FOUND,
					    "'%.*s' counts from 0, so the index is out of bounds",
					    step->operand_length, step->operand);
		*walk->object =
			container_element(inspector.maker, &container, (uint64_t)step->index);
		require_position(walk, &container, (uint64_t)step->index);
	} else if (container.kind != CONTAINER_POINTER && step->kind != STEP_INDEX) {
		*is_taken = true;
		if (container.kind == CONTAINER_OPTIONAL)
			require_position(walk, &container, 0);
		return step->kind == STEP_ARROW ? enter_member(walk) : NULL;
	} else if (container.kind == CONTAINER_OPTIONAL) {
		*walk->object = record;
	}
	return NULL;
}

static struct dwfind_error *take_step(const struct path_walk *walk)
{
	enum step_kind kind = walk->step->kind;
	bool is_reference = walk->object->type.kind == DWFIND_TYPE_REFERENCE, is_taken = false;
	if (is_reference)
		TRY(value_follow(walk->scope, walk->request, walk->value));
	if (!walk->value->missing &&
	    (kind == STEP_INDEX || kind == STEP_TARGET || kind == STEP_ARROW))
		TRY(open_container(walk, &is_taken));
	if (walk->value->missing || is_taken)
		return NULL;
	/* perf has no references, so its users write '->' for them. */
	if (is_reference && kind == STEP_ARROW && walk->object->type.kind == DWFIND_TYPE_RECORD)
		return enter_member(walk);
	switch (kind) {
	case STEP_INDEX:
	case STEP_TARGET:
		return take_element(walk);
	case STEP_ADDRESS:
		return become_address(walk, walk->object->type);
	case STEP_CAST:
		return take_cast(walk);
	case STEP_CONTAINER:
		return take_container(walk);
	default:
		return take_member(walk);
	}
}

static struct dwfind_error *take_steps(struct path_walk walk)
{
	for (; walk.step && !walk.value->missing; walk.step = walk.step->next)
		TRY(take_step(&walk));
	return NULL;
}

/* NOLINTEND(misc-no-recursion) */

/* A slot that is a variable's for life holds leftovers until its declaration has run. */
static bool may_be_unset(const struct site_scope *scope, const struct variable *variable)
{
	Dwarf_Die die = variable->die;
	Dwarf_Die function = scope->frame.function_die;
	int line, first_line;
	return !variable->is_parameter && variable_has_fixed_home(variable) &&
	       dwarf_decl_line(&die, &line) == 0 && dwarf_decl_line(&function, &first_line) == 0 &&
	       line > first_line && scope->site->shown.line != 0 &&
	       (uint32_t)line >= scope->site->shown.line;
}

static bool is_static(const struct dwfind_term *term)
{
	return term->kind == DWFIND_TERM_LOAD && term->operands[0]->kind == DWFIND_TERM_ADDRESS;
}

struct dwfind_error *value_start(const struct site_scope *scope, const struct variable *variable,
				 struct value *value)
{
	if (scope->site->shown.call && !variable->is_global) {
		*value = (struct value){.declaration = variable->die};
		return call_value_locate(scope, variable, &value->object);
	}
	if (variable->declared) {
		*value = (struct value){.object = *variable->declared, .caveat = scope->doubt};
	} else {
		*value = (struct value){.symbol = variable_symbol_name(variable),
					.declaration = variable->die};
		if (variable->is_global && !variable->holder.addr)
			return global_by_symbol(scope, variable, value);
		if (may_be_unset(scope, variable))
			value->caveat =
				"its declaration has yet to run, so its slot may hold a leftover";
		TRY(variable_locate(scope_maker(scope), &scope->frame, variable, &value->object));
	}
	if (!scope->is_return || variable->is_global || is_static(value->object.whole))
		return NULL;
	bool is_saved = variable->is_parameter && image_kind(scope_image(scope)) != IMAGE_PROGRAM;
	value->object.whole = is_saved ? term_as_saved(scope_maker(scope), value->object.whole)
				       : term_missing(LOSS_RETURNED);
	return NULL;
}

struct dwfind_error *value_finish(const struct site_scope *scope,
				  const struct argument_request *request, struct value *value)
{
	TRY(take_steps((struct path_walk){scope, request, request->steps, &value->object, value}));

	/* A reference stands for its referent; one to a record is shown as the address. */
	const struct type *type = &value->object.type;
	if (type->kind == DWFIND_TYPE_REFERENCE &&
	    (type_target(type).kind != DWFIND_TYPE_RECORD || fetch_type_is_in_place(request->cast)))
		TRY(value_follow(scope, request, value));
	if (!value->missing)
		TRY(scope->source->backend->record(scope, request, value));
	if (value->is_present && !value->caveat)
		value->caveat = "it is read even where its container does not hold it";
	return NULL;
}

struct dwfind_error *value_of_variable(const struct site_scope *scope,
				       const struct variable *variable,
				       const struct argument_request *request, struct value *value)
{
	TRY(value_start(scope, variable, value));
	return value_finish(scope, request, value);
}
