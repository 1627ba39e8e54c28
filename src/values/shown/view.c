#include "values/shown/view.h"

#include <dwarf.h>
#include <elf.h>
#include <sys/param.h>

enum {
	MAX_VIEWS = 256, /* Of one object, whose types may hold each other. */
	MAX_DEPTH = 8,
	X87_SIZE = 10,
};

/* What is shown shrinks with each record and sequence around it. */
static const struct extent {
	uint16_t text;
	uint16_t numbers;  /* Of a sequence. */
	uint16_t elements; /* Of a sequence of anything else. */
	uint16_t members;
} extents[] = {{256, 32, 8, 24}, {64, 16, 4, 12}, {32, 8, 2, 8}, {32, 4, 1, 4}, {32, 0, 0, 0}};

struct builder {
	const struct inspector *inspector;
	const struct term_maker *maker;
	size_t count;
	size_t limit;
};

/* Where an object stands among those around it. */
struct position {
	unsigned level; /* An index of `extents`. */
	unsigned depth; /* Also counts what costs no room, such as references. */
	bool follows;
	bool is_in_union; /* It may be garbage, so nothing is read through it. */
};

static struct position inside(struct position position, bool costs_room)
{
	position.level = MIN(position.level + costs_room, (unsigned)COUNT_OF(extents) - 1);
	position.depth++;
	position.follows = false;
	return position;
}

static struct dwfind_error *complete(const struct builder *builder, struct type *type)
{
	struct type_completer completer = builder->inspector->completer;
	return type->is_declaration ? completer.complete(completer.data, type) : NULL;
}

static struct dwfind_error *add_part(struct builder *builder, struct view ***link,
				     struct view **part)
{
	TRY_ALLOC(*part = ARENA_NEW(builder->maker->arena, struct view, 1));
	builder->count++;
	**link = *part;
	*link = &(*part)->next;
	return NULL;
}

static void set_number(const struct builder *builder, const struct object *object,
		       enum dwfind_shown_kind shown, struct view *view)
{
	const struct type *type = &object->type;
	view->shown = shown;
	view->term = term_extend(builder->maker, object_number(builder->maker, object),
				 8 * (unsigned)type->size, type->is_signed);
}

/* `high_bits` bits lie beyond the low 64. */
static void set_halves(const struct builder *builder, const struct object *object,
		       unsigned high_bits, struct view *view)
{
	bool is_big = builder->maker->arch->big_endian;
	view->term = object_bits(builder->maker, object, is_big ? high_bits : 0, NUMBER_BITS);
	view->high = object_bits(builder->maker, object, is_big ? 0 : NUMBER_BITS, high_bits);
}

static struct dwfind_error *list_enumerators(const struct builder *builder, const struct type *type,
					     struct view *view)
{
	const struct dwfind_enumerator **link = &view->enumerators;
	unsigned bits = 8 * (unsigned)type->size;
	for (struct enumerator each = {0}; type_next_enumerator(type, &each);) {
		struct dwfind_enumerator *copy =
			ARENA_NEW(builder->maker->arena, struct dwfind_enumerator, 1);
		TRY_ALLOC(copy);
		copy->name = each.name;
		copy->number = type->is_signed ? sign_extended(each.number, bits)
					       : each.number & low_bits(bits);
		*link = copy;
		link = &copy->next;
	}
	return NULL;
}

/* uint8_t and its kin are characters too, but seldom hold text. */
static bool is_character(const struct type *type)
{
	const char *tag = type_tag(type);
	return type->kind == DWFIND_TYPE_CHARACTER && !starts_with(tag, "unsigned") &&
	       !starts_with(tag, "signed");
}

static bool is_text_unit(const struct type *type)
{
	return type->size == 1 && is_character(type);
}

static struct dwfind_error *view_integer(const struct builder *builder, const struct object *object,
					 struct view *view)
{
	const struct type *type = &object->type;
	enum dwfind_shown_kind shown =
		type->is_signed ? DWFIND_SHOWN_SIGNED : DWFIND_SHOWN_UNSIGNED;
	if (8 * type->size == UINT64_C(2) * NUMBER_BITS && !object->bit_size) {
		view->kind = VIEW_WIDE;
		view->shown = shown;
		set_halves(builder, object, NUMBER_BITS, view);
		return NULL;
	}
	if (type->kind == DWFIND_TYPE_BOOLEAN)
		shown = DWFIND_SHOWN_BOOLEAN;
	else if (is_character(type) && !object->bit_size)
		shown = DWFIND_SHOWN_CHARACTER;
	set_number(builder, object, shown, view);
	return list_enumerators(builder, type, view);
}

static void view_float(const struct builder *builder, const struct object *object,
		       struct view *view)
{
	const struct type *type = &object->type;
	const struct arch *arch = builder->maker->arch;
	bool is_long_double = type->size > sizeof(double) &&
			      (strstr(type_tag(type), "long") || strstr(type_tag(type), "64x"));
	view->kind = VIEW_FLOAT;
	view->size = type->size;
	if (is_long_double && arch_is_x86(arch))
		view->size = X87_SIZE;
	/* A long double of ppc64 has either of two formats, and DWARF does not say which. */
	if (type->float_form == FLOAT_DECIMAL || (is_long_double && arch->elf_machine == EM_PPC64))
		return;
	if (view->size == sizeof(float) || view->size == sizeof(double))
		view->term = object_number(builder->maker, object);
	else if (view->size == X87_SIZE || view->size == 2 * sizeof(double))
		set_halves(builder, object, 8 * (unsigned)view->size - NUMBER_BITS, view);
}

/* False where the bytes are neither in memory nor constant. */
static bool view_text(const struct builder *builder, const struct object *first, uint64_t size,
		      struct view *view)
{
	const struct dwfind_term *whole = first->whole;
	const struct dwfind_term *place = object_in_memory(builder->maker, first, 8);
	if (whole->kind == DWFIND_TERM_BYTES)
		place = term_bytes(
			builder->maker,
			bytes_from((struct bytes){whole->bytes, (size_t)(whole->bits / 8)},
				   first->bit_offset / 8));
	if (!place)
		return false;
	view->kind = VIEW_TEXT;
	view->term = place;
	view->size = size;
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it. */

static struct dwfind_error *build(struct builder *builder, struct object object,
				  struct position position, struct view *view);

static struct dwfind_error *add_built(struct builder *builder, struct view ***link,
				      const char *name, struct object object,
				      struct position position)
{
	struct view *part;
	TRY(add_part(builder, link, &part));
	part->name = name;
	return build(builder, object, position, part);
}

static struct dwfind_error *view_complex(struct builder *builder, struct object half,
					 struct position position, struct view *view)
{
	struct view **link = &view->parts;
	view->kind = VIEW_OBJECT;
	view->term = NULL;
	half.type.float_form = FLOAT_BINARY;
	half.type.size /= 2;
	TRY(add_built(builder, &link, "real", half, inside(position, true)));
	half.bit_offset += 8 * half.type.size;
	return add_built(builder, &link, "imaginary", half, inside(position, true));
}

static bool stands_for_target(const struct builder *builder, const struct type *pointer)
{
	const char *tag = type_tag(pointer);
	return pointer->kind == DWFIND_TYPE_REFERENCE ||
	       (builder->inspector->language == DW_LANG_Rust &&
		(starts_with(tag, "&") || starts_with(tag, "alloc::boxed::Box<")));
}

static struct dwfind_error *view_pointer(struct builder *builder, struct object pointer,
					 struct position position, bool is_owner, struct view *view)
{
	struct type type = type_target(&pointer.type);
	bool is_reference = stands_for_target(builder, &pointer.type);
	bool is_followed =
		is_reference || is_owner || (position.follows && type.kind == DWFIND_TYPE_RECORD);
	if (is_followed)
		TRY(complete(builder, &type));
	struct object target = pointer;
	object_follow(builder->maker, &target, type, 0, pointer.whole->is_user);
	set_number(builder, &pointer, DWFIND_SHOWN_POINTER, view);
	view->is_code = type.kind == DWFIND_TYPE_FUNCTION;
	if (position.is_in_union || position.depth >= MAX_DEPTH - 1)
		return NULL;
	if (!is_followed && is_text_unit(&type))
		view->is_cut = view_text(builder, &target, extents[position.level].text, view);
	if (is_reference && type.is_declaration)
		view->term = term_missing(LOSS_UNSUPPORTED);
	if (!is_followed || view->is_code || type.is_declaration || type.kind == DWFIND_TYPE_VOID)
		return NULL;
	if (is_reference ||
	    term_loss(object_number(builder->maker, &pointer)) == LOSS_IMPLICIT_POINTER)
		return build(builder, target, inside(position, false), view);
	struct view **link = &view->parts;
	return add_built(builder, &link, NULL, target, inside(position, false));
}

/* `stride` is 0 for elements behind a pointer. */
static struct dwfind_error *view_elements(struct builder *builder, const struct container *all,
					  uint64_t stride, struct position position,
					  struct view *view)
{
	const struct type *type = &all->content.type;
	struct type target = type_target(type);
	bool are_numbers = type_is_scalar(type) && !stands_for_target(builder, type) &&
			   !(type_is_pointer(type) && is_text_unit(&target));
	uint64_t count =
		are_numbers ? extents[position.level].numbers : extents[position.level].elements;
	if (all->length->kind == DWFIND_TERM_CONSTANT)
		count = MIN(count, all->length->number);
	view->kind = VIEW_LIST;
	view->term = NULL;
	view->length = all->length;
	struct view **link = &view->parts;
	for (uint64_t i = 0; i < count && builder->count < builder->limit; i++) {
		struct object element =
			stride ? all->content : container_element(builder->maker, all, i);
		element.bit_offset += 8 * i * stride;
		TRY(add_built(builder, &link, NULL, element, inside(position, true)));
	}
	return NULL;
}

/* An array whose length is not known stands for its address, as in C. */
static struct dwfind_error *view_array(struct builder *builder, struct object array,
				       const struct dwfind_term *length, struct position position,
				       struct view *view)
{
	struct container all = {.kind = CONTAINER_SEQUENCE, array, length};
	uint64_t count = array.type.count, limit = extents[position.level].text;
	object_enter_element(&all.content, 0);
	if (is_text_unit(&all.content.type) && array.type.stride == 1 &&
	    view_text(builder, &all.content, count ? MIN(count, limit) : limit, view)) {
		view->is_cut = view->size != count;
		return NULL;
	}
	if (!term_is_missing(length) && array.type.stride)
		return view_elements(builder, &all, array.type.stride, position, view);
	const struct dwfind_term *place = object_in_memory(builder->maker, &array, 8);
	view->shown = DWFIND_SHOWN_POINTER;
	if (place)
		view->term = term_is_missing(place) ? place : place->operands[0];
	return NULL;
}

static struct dwfind_error *view_optional(struct builder *builder, const struct container *optional,
					  struct position position, struct view *view)
{
	struct view **link = &view->parts, *empty;
	view->kind = VIEW_CHOICE;
	view->is_optional = true;
	view->term = optional->length;
	TRY(add_built(builder, &link, NULL, optional->content, inside(position, false)));
	view->parts->selector = 1;
	TRY(add_part(builder, &link, &empty));
	*empty = (struct view){.kind = VIEW_NAME, .text = "nullopt"};
	return NULL;
}

static struct dwfind_error *view_container(struct builder *builder,
					   const struct container *container,
					   struct position position, struct view *view)
{
	switch (container->kind) {
	case CONTAINER_TEXT:
		view_text(builder, &container->content, extents[position.level].text, view);
		view->length = container->length;
		return NULL;
	case CONTAINER_SEQUENCE:
		return view_elements(builder, container, 0, position, view);
	case CONTAINER_OPTIONAL:
		return view_optional(builder, container, position, view);
	case CONTAINER_POINTER:
		return view_pointer(builder, container->content, position, true, view);
	default:
		return build(builder, container->content, inside(position, false), view);
	}
}

struct member_walk {
	struct view *view;
	struct view **link;
	unsigned room;
	unsigned visits;
};

static bool has_name(const struct view *object, const char *name)
{
	for (const struct view *part = object->parts; part; part = part->next)
		if (strcmp(part->name, name) == 0)
			return true;
	return false;
}

/* A base class and an anonymous member lend theirs, but a record's own member hides a namesake. */
static struct dwfind_error *add_members(struct builder *builder, struct object record,
					struct position position, struct member_walk *walk)
{
	TRY(complete(builder, &record.type));
	position.is_in_union |= record.type.is_union;
	walk->view->is_cut |= record.type.is_declaration;
	for (struct member member = {0}; type_next_member(&record.type, &member);) {
		struct object part = record;
		object_enter_member(&part, &member);
		if (member.kind == MEMBER_STATIC ||
		    (part.type.size == 0 && !part.type.is_declaration))
			continue;
		if (walk->room == 0 || builder->count >= builder->limit ||
		    ++walk->visits > MAX_VIEWS) {
			walk->view->is_cut = true;
			break;
		}
		if (member.kind != MEMBER_FIXED) {
			walk->view->is_cut = true;
		} else if (!member.name) {
			TRY(add_members(builder, part, position, walk));
		} else if (!starts_with(member.name, "_vptr")) {
			for (struct view *lent = walk->view->parts; lent; lent = lent->next)
				if (strcmp(lent->name, member.name) == 0)
					TRY_ALLOC(lent->name = arena_printf(builder->maker->arena,
									    "base.%s", lent->name));
			walk->room--;
			TRY(add_built(builder, &walk->link, member.name, part, position));
		}
	}
	return NULL;
}

static struct dwfind_error *view_members(struct builder *builder, struct object record,
					 struct position position, bool costs_room,
					 struct view *view)
{
	struct member_walk walk = {.view = view, &view->parts, extents[position.level].members};
	view->kind = VIEW_OBJECT;
	view->term = NULL;
	TRY(add_members(builder, record, inside(position, costs_room), &walk));
	/* Rust calls the fields of a tuple __0, __1 and so on. */
	if (builder->inspector->language != DW_LANG_Rust || !has_name(view, "__0"))
		return NULL;
	uint64_t count = view->is_cut;
	for (struct view *part = view->parts; part; part = part->next, count++)
		part->name = NULL;
	view->kind = VIEW_LIST;
	view->length = term_constant(builder->maker, count);
	return NULL;
}

static struct dwfind_error *view_variant(struct builder *builder, struct object record,
					 const struct member *member, struct position position,
					 struct view *view)
{
	view->term = term_missing(LOSS_UNSUPPORTED);
	if (member->kind != MEMBER_FIXED || !member->name)
		return NULL;
	object_enter_member(&record, member);
	TRY(view_members(builder, record, position, false, view));
	view->kind = view->parts || view->is_cut ? VIEW_VARIANT : VIEW_NAME;
	view->text = member->name;
	view->length = NULL;
	return NULL;
}

static struct dwfind_error *view_variants(struct builder *builder, struct object record,
					  struct position position, struct view *view)
{
	struct object discriminant = record;
	struct member member;
	view->kind = VIEW_CHOICE;
	view->term = term_constant(builder->maker, 0);
	discriminant.type.size = 0;
	if (type_discriminant(&record.type, &member)) {
		object_enter_member(&discriminant, &member);
		view->term =
			term_extend(builder->maker, object_number(builder->maker, &discriminant),
				    8 * (unsigned)discriminant.type.size, false);
	}
	struct view **link = &view->parts, *part;
	size_t limit = builder->limit, left = 0;
	for (struct variant variant = {0}; type_next_variant(&record.type, &variant);)
		left++;
	for (struct variant variant = {0}; left && type_next_variant(&record.type, &variant);
	     left--) {
		/* With a number unknown, the default could be taken for it. */
		if (variant.member.kind != MEMBER_FIXED)
			view->term = term_missing(LOSS_UNSUPPORTED);
		TRY(add_part(builder, &link, &part));
		/* Each gets its share, or one that holds the enum itself would take all the room.
		 */
		builder->limit = builder->count + howmany(limit - MIN(limit, builder->count), left);
		TRY(view_variant(builder, record, &variant.member, position, part));
		builder->limit = limit;
		part->selector = variant.number & low_bits(8 * (unsigned)discriminant.type.size);
		part->is_default = variant.is_default;
	}
	return NULL;
}

static struct dwfind_error *view_record(struct builder *builder, struct object record,
					struct position position, struct view *view)
{
	struct container container = {.kind = CONTAINER_NONE};
	struct variant first = {0};
	TRY(complete(builder, &record.type));
	if (record.type.is_declaration)
		return NULL;
	if (record.whole_bits == 0)
		record.whole_bits = record.whole->kind == DWFIND_TERM_LOAD ? record.whole->bits
									   : 8 * record.type.size;
	if (type_next_variant(&record.type, &first))
		return view_variants(builder, record, position, view);
	if (!position.is_in_union)
		TRY(container_of_object(builder->inspector, &record, &container));
	return container.kind ? view_container(builder, &container, position, view)
			      : view_members(builder, record, position, true, view);
}

static struct dwfind_error *build(struct builder *builder, struct object object,
				  struct position position, struct view *view)
{
	*view = (struct view){.name = view->name, .term = term_missing(LOSS_UNSUPPORTED)};
	if (type_is_integer(&object.type))
		return view_integer(builder, &object, view);
	/* Go's func is a pointer to a closure. */
	if (object.type.kind == DWFIND_TYPE_FUNCTION && builder->inspector->language == DW_LANG_Go)
		object = object_of(
			type_pointer_to(&(struct type){.kind = DWFIND_TYPE_VOID},
					builder->maker->arch->address_size),
			object_bits(builder->maker, &object, 0, word_bits(builder->maker->arch)));
	if (type_is_pointer(&object.type))
		return view_pointer(builder, object, position, false, view);
	if (object.type.kind == DWFIND_TYPE_FLOAT && object.type.float_form == FLOAT_COMPLEX)
		return view_complex(builder, object, position, view);
	if (object.type.kind == DWFIND_TYPE_FLOAT)
		view_float(builder, &object, view);
	if (position.depth >= MAX_DEPTH)
		return NULL;
	if (object.type.kind == DWFIND_TYPE_ARRAY)
		return view_array(builder, object,
				  object.type.count
					  ? term_constant(builder->maker, object.type.count)
					  : term_missing(LOSS_UNSUPPORTED),
				  position, view);
	return object.type.kind == DWFIND_TYPE_RECORD ? view_record(builder, object, position, view)
						      : NULL;
}

void view_rewrite(struct view *view, term_rewriter *rewrite, void *data)
{
	const struct dwfind_term **terms[] = {&view->term, &view->high, &view->length};
	for (size_t i = 0; i < COUNT_OF(terms); i++)
		if (*terms[i])
			*terms[i] = rewrite(data, *terms[i]);
	for (struct view *part = view->parts; part; part = part->next)
		view_rewrite(part, rewrite, data);
}

/* NOLINTEND(misc-no-recursion) */

/* The number comes first, and chooses between an errno and the value. */
static struct dwfind_error *allow_errno(struct builder *builder, const struct object *result,
					struct view **view)
{
	const struct type *type = &result->type;
	if (!type_is_pointer(type) &&
	    !(type_is_integer(type) &&
	      (type->is_signed || 8 * type->size == word_bits(builder->maker->arch))))
		return NULL;
	struct view *value = *view;
	TRY_ALLOC(*view = ARENA_NEW(builder->maker->arena, struct view, 1));
	**view = (struct view){.kind = VIEW_RESULT,
			       .term = term_extend(builder->maker,
						   object_number(builder->maker, result),
						   8 * (unsigned)type->size, true),
			       .parts = value};
	return NULL;
}

struct dwfind_error *view_of(const struct inspector *inspector, struct object object,
			     unsigned flags, struct view **view)
{
	struct builder builder = {.inspector = inspector, inspector->maker, .limit = MAX_VIEWS};
	TRY_ALLOC(*view = ARENA_NEW(inspector->maker->arena, struct view, 1));
	TRY(build(&builder, object, (struct position){.follows = flags & VIEW_FOLLOWS}, *view));
	return flags & VIEW_KERNEL_RESULT ? allow_errno(&builder, &object, view) : NULL;
}

struct dwfind_error *view_of_array(const struct inspector *inspector, struct object array,
				   const struct dwfind_term *length, struct view **view)
{
	struct builder builder = {.inspector = inspector, inspector->maker, .limit = MAX_VIEWS};
	TRY_ALLOC(*view = ARENA_NEW(inspector->maker->arena, struct view, 1));
	(*view)->term = term_missing(LOSS_UNSUPPORTED);
	return view_array(&builder, array, length, (struct position){0}, *view);
}
