#include "probe/object.h"

#include "probe/globals.h"
#include "probe/other_units.h"
#include "probe/per_cpu.h"

#include <dwarf.h>

struct dwfind_error *object_locate(const struct site_scope *scope, const struct object *object,
				   uint64_t offset, uint64_t bits, struct location *location,
				   struct value *value)
{
	Dwarf_Die die = object->variable.die;
	if (object->is_in_memory) {
		*location = (struct location){.kind = LOCATION_MEMORY,
					      .term = object->address,
					      .bit_offset = object->bit_offset + offset};
		return NULL;
	}
	struct part part = {object->bit_offset + offset, bits, 8 * type_of(&die).size};
	TRY(variable_locate(&scope->frame, &object->variable, part, location));

	bool is_static = location->kind == LOCATION_MEMORY && location->term.base == TERM_ADDRESS;
	if (scope->is_return && !is_static && !object->variable.is_global)
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"parameters and locals are gone when the function returns; fetch "
			"it with a second probe, at the entry");
	return location->kind == LOCATION_LOST ? value_lose(scope, location, value) : NULL;
}

struct dwfind_error *object_follow(const struct site_scope *scope, struct object *object,
				   struct value *value)
{
	bool is_per_cpu = false;
	if (object->declaration.addr)
		TRY(is_per_cpu_pointer(scope_image(scope), object->declaration, &is_per_cpu));
	if (is_per_cpu)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "'%s' points to per-CPU data, and tracefs cannot find a CPU's "
				    "own copy",
				    dwarf_diename(&object->declaration));
	object->declaration = (Dwarf_Die){0};

	struct location pointer;
	TRY(object_locate(scope, object, 0, 8 * object->type.size, &pointer, value));
	if (value->missing)
		return NULL;
	object->type = type_target(&object->type);
	object->bit_offset = 0;
	if (pointer.kind == LOCATION_IMPLICIT_POINTER) {
		object->variable = variable_from(pointer.pointee);
		object->bit_offset = 8 * pointer.term.offsets[0];
		return NULL;
	}

	if (pointer.kind == LOCATION_MEMORY) {
		term_add(&pointer.term, pointer.bit_offset / 8);
		if (!term_load(&pointer.term))
			pointer = location_lost(LOSS_TOO_DEEP);
	} else if (pointer.bit_offset) {
		pointer = location_lost(LOSS_COMPUTED);
	}
	if (pointer.kind == LOCATION_LOST)
		return value_lose(scope, &pointer, value);
	object->is_in_memory = true;
	object->address = pointer.term;
	if (object->first_pointer_load == NO_POINTER)
		object->first_pointer_load = pointer.term.loads;
	return NULL;
}

struct path_walk {
	const struct site_scope *scope;
	const struct argument_request *request;
	const struct step *step;
	struct object *object;
	struct value *value;
};

/* "`a->b` has type T, COMPLAINT" */
static struct dwfind_error *refuse_step(const struct path_walk *walk, enum dwfind_error_code code,
					const char *complaint)
{
	AUTO_TEXT struct text type = {0};
	type_name(&walk->object->type, &type);
	return value_refuse(walk->scope, walk->value, code, "'%.*s' has type %s, %s",
			    walk->step->prefix_length, walk->request->expression,
			    text_string(&type), complaint);
}

static struct dwfind_error *complete_record(void *source, struct type *record)
{
	return other_units_complete(source, record);
}

struct dwfind_error *record_member(const struct site_scope *scope, const struct type *record,
				   const char *name, struct member *member)
{
	return type_member(record, name, scope->frame.arch->big_endian,
			   (struct type_completer){complete_record, scope->source}, member);
}

static struct dwfind_error *complete_object(const struct path_walk *walk)
{
	struct type *type = &walk->object->type;
	if (type->is_declaration)
		TRY(other_units_complete(walk->scope->source, type));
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
			"'%s' is in a virtual base class, whose offset tracefs cannot compute",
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
	if (object->type.kind != TYPE_RECORD)
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "which has no members");
	TRY(complete_object(walk));
	if (walk->value->missing)
		return NULL;

	/* Rust calls the fields of a tuple __0, __1 and so on. */
	const char *name = walk->step->member;
	if (name[0] >= '0' && name[0] <= '9')
		TRY_ALLOC(name = arena_printf(walk->scope->source->arena, "__%s", name));
	struct member member;
	TRY(record_member(walk->scope, &object->type, name, &member));
	if (member.kind != MEMBER_FIXED)
		return refuse_member(walk, member.kind);
	object->type = member.type;
	object->declaration = member.die;
	object->bit_offset += member.bit_offset;
	object->bit_size = member.bit_size;
	return NULL;
}

static bool dot_follows_pointers(const struct frame *frame)
{
	return frame->tree->language == DW_LANG_Go || frame->tree->language == DW_LANG_Rust;
}

static struct dwfind_error *take_member(const struct path_walk *walk)
{
	struct object *object = walk->object;
	bool is_arrow = walk->step->kind == STEP_ARROW;
	if (object->type.kind == TYPE_POINTER) {
		if (!is_arrow && !dot_follows_pointers(&walk->scope->frame))
			return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "a pointer: use '->'");
		if (type_target(&object->type).kind != TYPE_RECORD)
			return refuse_step(walk, DWFIND_ERROR_NOT_FOUND,
					   "which points to nothing that has members");
		TRY(object_follow(walk->scope, object, walk->value));
	} else if (is_arrow && object->type.kind == TYPE_ARRAY) {
		object->type = type_target(&object->type);
	} else if (is_arrow && object->type.kind == TYPE_RECORD) {
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "not a pointer: use '.'");
	}
	return walk->value->missing ? NULL : enter_member(walk);
}

static struct dwfind_error *take_element(const struct path_walk *walk)
{
	struct object *object = walk->object;
	int64_t index = walk->step->index;
	uint64_t count = object->type.count;
	if (object->type.kind == TYPE_POINTER) {
		TRY(object_follow(walk->scope, object, walk->value));
	} else if (object->type.kind != TYPE_ARRAY) {
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "neither an array nor a pointer");
	} else if (index < 0 || (count > 1 && (uint64_t)index >= count)) {
		/* An array of one is the old way to write a flexible one. */
		return refuse_step(walk, DWFIND_ERROR_NOT_FOUND, "so the index is out of bounds");
	} else {
		object->type = type_target(&object->type);
	}
	if (!walk->value->missing && index != 0)
		TRY(complete_object(walk));
	if (walk->value->missing)
		return NULL;
	if (index != 0 && object->type.size == 0)
		return value_refuse(walk->scope, walk->value, DWFIND_ERROR_REFUSED,
				    "the elements of '%.*s' have no fixed size",
				    walk->step->prefix_length, walk->request->expression);

	uint64_t bytes = (uint64_t)index * object->type.size;
	if (object->is_in_memory)
		term_add(&object->address, bytes);
	else
		object->bit_offset += 8 * bytes;
	return NULL;
}

struct dwfind_error *object_from_path(const struct site_scope *scope,
				      const struct variable *variable,
				      const struct argument_request *request, struct object *object,
				      struct value *value)
{
	Dwarf_Die die = variable->die;
	*object = (struct object){.type = type_of(&die),
				  .variable = *variable,
				  .declaration = die,
				  .first_pointer_load = NO_POINTER};
	if (variable->is_global && !variable->holder.addr) {
		object->is_in_memory = true;
		TRY(global_by_symbol(scope, variable, &object->address, value));
	}

	struct path_walk walk = {scope, request, request->steps, object, value};
	for (; walk.step && !value->missing; walk.step = walk.step->next) {
		bool is_reference = object->type.kind == TYPE_REFERENCE;
		/* perf has no references, so its users write '->' for them. */
		bool is_pointer_like = is_reference && walk.step->kind == STEP_ARROW &&
				       type_target(&object->type).kind == TYPE_RECORD;
		if (is_reference)
			TRY(object_follow(scope, object, value));
		if (value->missing)
			break;
		if (is_pointer_like)
			TRY(enter_member(&walk));
		else
			TRY(walk.step->kind == STEP_INDEX ? take_element(&walk)
							  : take_member(&walk));
	}
	return NULL;
}
