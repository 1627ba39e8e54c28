/* Chooses the type in which an object is recorded, and writes its fetch. */
#include "probe/value.h"

#include "probe/globals.h"
#include "probe/object.h"

#include <dwarf.h>
#include <elf.h>
#include <inttypes.h>

enum {
	MAX_BITS = 64,
};

struct reading {
	const struct site_scope *scope;
	const struct argument_request *request;
	struct object object;
	struct value *value;
};

static unsigned word_bits(const struct reading *reading)
{
	return 8U * reading->scope->frame.arch->address_size;
}

static bool is_big_endian(const struct reading *reading)
{
	return reading->scope->frame.arch->big_endian;
}

static bool is_number_size(uint64_t bytes)
{
	return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
}

static struct dwfind_error *refuse_type(const struct reading *reading, const char *complaint)
{
	AUTO_TEXT struct text type = {0};
	type_name(&reading->object.type, &type);
	return value_refuse(reading->scope, reading->value, DWFIND_ERROR_REFUSED,
			    "its type is %s, %s", text_string(&type), complaint);
}

static struct dwfind_error *accept_fetch(const struct reading *reading, const struct text *fetch)
{
	struct value *value = reading->value;
	TRY_ALLOC(value->fetch = text_finish(fetch, reading->scope->source->arena));
	const char *excess = fetch_excess(value->fetch, value->type);
	return excess ? value_refuse(reading->scope, value, DWFIND_ERROR_REFUSED, "%s", excess)
		      : NULL;
}

/* As perf does, since older i386 kernels give no true stack pointer as a register. */
static const char *register_name(const struct arch *arch, unsigned number)
{
	if (arch->elf_machine == EM_386 && (int)number == arch->stack_pointer)
		return "$stack";
	return arch_register(arch, number)->tracefs;
}

static void open_load(const struct reading *reading, const struct term *address, unsigned load,
		      struct text *fetch)
{
	uint64_t offset = address->offsets[load];
	if (word_bits(reading) == 32)
		offset = (uint64_t)(int32_t)offset;
	bool is_negative = (int64_t)offset < 0;
	bool is_user = reading->request->is_user && load >= reading->object.first_pointer_load;
	text_printf(fetch, "%c%s%" PRIu64 "(", is_negative ? '-' : '+', is_user ? "u" : "",
		    is_negative ? -offset : offset);
}

static struct dwfind_error *fetch_memory(const struct reading *reading, const struct term *address)
{
	AUTO_TEXT struct text fetch = {0};
	for (unsigned load = address->loads; load > 0; load--)
		open_load(reading, address, load, &fetch);
	if (address->base == TERM_REGISTER) {
		open_load(reading, address, 0, &fetch);
		text_printf(&fetch, "%s)", register_name(reading->scope->frame.arch, address->reg));
	} else if (address->base == TERM_CONSTANT) {
		text_printf(&fetch, "@0x%" PRIx64,
			    address->offsets[0] & UINT64_MAX >> (MAX_BITS - word_bits(reading)));
	} else {
		TRY(global_write_load(reading->scope, &reading->object.variable,
				      address->offsets[0], &fetch, reading->value));
	}
	for (unsigned load = address->loads; load > 0; load--)
		text_append(&fetch, ")");
	return reading->value->missing ? NULL : accept_fetch(reading, &fetch);
}

/* Takes the field out of the number, so that it is right for a type of any size. */
static struct dwfind_error *fetch_constant(const struct reading *reading,
					   const struct location *location, unsigned bits)
{
	struct value *value = reading->value;
	uint64_t mask = UINT64_MAX >> (MAX_BITS - bits);
	uint64_t number = location->term.offsets[0] >> location->bit_offset & mask;
	bool is_negative = reading->object.type.is_signed && number >> (bits - 1);
	uint64_t extended = is_negative ? number | ~mask : number;
	if (value->type.bits > word_bits(reading) && extended > UINT32_MAX)
		return value_refuse(reading->scope, value, DWFIND_ERROR_REFUSED,
				    "it is the constant %#" PRIx64
				    ", which is too wide for a 32-bit kernel",
				    extended);
	AUTO_TEXT struct text fetch = {0};
	if (is_negative)
		text_printf(&fetch, "\\%" PRId64, (int64_t)extended);
	else
		text_printf(&fetch, "\\%" PRIu64, number);
	return accept_fetch(reading, &fetch);
}

static const char shown_unsigned[] = "it is signed, but tracefs shows a bit-field as unsigned";

static struct dwfind_error *fetch_register(const struct reading *reading,
					   const struct location *location, unsigned bits)
{
	struct fetch_type *type = &reading->value->type;
	unsigned shift = (unsigned)location->bit_offset;
	if (shift && type->format != FORMAT_BIT_FIELD) {
		if (type->format == FORMAT_SIGNED)
			reading->value->caveat = shown_unsigned;
		*type = (struct fetch_type){FORMAT_BIT_FIELD, type->bits, (uint8_t)bits, 0, 0};
	}
	type->shift = (uint8_t)(type->shift + shift);
	if (type->shift + type->width > type->bits)
		type->bits = (uint8_t)word_bits(reading);

	AUTO_TEXT struct text fetch = {0};
	text_append(&fetch, register_name(reading->scope->frame.arch, location->term.reg));
	return accept_fetch(reading, &fetch);
}

/* tracefs can add to a pointer on the way through it. */
static struct dwfind_error *refuse_computed(const struct reading *reading,
					    const struct location *location)
{
	struct value *value = reading->value;
	TRY(value_lose(reading->scope, location, value));
	if (location->kind == LOCATION_VALUE && reading->object.type.kind == TYPE_POINTER)
		TRY_ALLOC(value->missing = arena_printf(reading->scope->source->arena,
							"%s, though it can read through this one",
							value->missing));
	return NULL;
}

static struct dwfind_error *fetch_value(const struct reading *reading,
					const struct location *location, unsigned bits)
{
	if (!location_is_fetchable(location))
		return refuse_computed(reading, location);
	if (location->term.base == TERM_REGISTER)
		return fetch_register(reading, location, bits);
	if (location->term.base == TERM_ADDRESS &&
	    !image_has_fixed_addresses(scope_image(reading->scope)))
		return value_refuse(reading->scope, reading->value, DWFIND_ERROR_REFUSED,
				    "it is the address of a global, which tracefs can read through "
				    "but not record");
	return fetch_constant(reading, location, bits);
}

/* The container is aligned where the field allows it, and grows where a packed one does not. */
static struct dwfind_error *fetch_bit_field(const struct reading *reading, struct location location)
{
	struct fetch_type *type = &reading->value->type;
	uint64_t start = location.bit_offset % type->bits;
	if (start + type->width > type->bits)
		start = location.bit_offset % 8;
	while (start + type->width > type->bits && type->bits < MAX_BITS)
		type->bits = (uint8_t)(2 * type->bits);
	if (start + type->width > type->bits)
		return refuse_type(reading, "in a bit-field that spans more than 8 bytes");
	type->shift = (uint8_t)(is_big_endian(reading) ? type->bits - start - type->width : start);
	term_add(&location.term, (location.bit_offset - start) / 8);
	return fetch_memory(reading, &location.term);
}

static struct dwfind_error *read_bit_field(const struct reading *reading)
{
	const struct object *object = &reading->object;
	struct value *value = reading->value;
	if (object->bit_size > MAX_BITS || !is_number_size(object->type.size))
		return refuse_type(reading, "in a bit-field that is too wide for tracefs");
	value->type = value->declared =
		(struct fetch_type){FORMAT_BIT_FIELD, (uint8_t)(8 * object->type.size),
				    (uint8_t)object->bit_size, 0, 0};
	if (object->type.is_signed)
		value->caveat = shown_unsigned;
	else if (reading->request->cast.bits)
		value->caveat = "it is a bit-field, so it keeps that type";

	struct location location;
	TRY(object_locate(reading->scope, object, 0, object->bit_size, &location, value));
	if (value->missing)
		return NULL;
	return location.kind == LOCATION_MEMORY
		       ? fetch_bit_field(reading, location)
		       : fetch_value(reading, &location, value->type.width);
}

static struct fetch_type number_type(const struct reading *reading, const struct type *type)
{
	struct fetch_type chosen = reading->request->cast;
	if (chosen.format == FORMAT_DEFAULT)
		chosen.format = type->is_signed ? FORMAT_SIGNED : FORMAT_HEX;
	if (chosen.format < FORMAT_BIT_FIELD && chosen.bits == 0)
		chosen.bits = (uint8_t)(8 * type->size);
	return chosen;
}

/* A narrower cast takes the low bits of a number, and the first bytes of anything else. */
static struct dwfind_error *read_number(const struct reading *reading)
{
	const struct object *object = &reading->object;
	struct value *value = reading->value;
	value->type = value->declared = number_type(reading, &object->type);
	unsigned wanted = value->type.bits ? value->type.bits : word_bits(reading);
	uint64_t own = object->type.size ? 8 * object->type.size : wanted;
	unsigned bits = own < wanted ? (unsigned)own : wanted;
	uint64_t offset = is_big_endian(reading) && type_is_scalar(&object->type) ? own - bits : 0;

	struct location location;
	TRY(object_locate(reading->scope, object, offset, bits, &location, value));
	if (value->missing)
		return NULL;
	bool is_constant = location.kind == LOCATION_VALUE && location.term.base == TERM_CONSTANT;
	if (own < wanted && !is_constant)
		value->caveat =
			"the cast is wider than the value, so the other bits are not its own";
	if (location.kind != LOCATION_MEMORY)
		return fetch_value(reading, &location, bits);
	if (location.bit_offset % 8)
		return value_lose(reading->scope, &(struct location){.loss = LOSS_SPLIT}, value);
	term_add(&location.term, location.bit_offset / 8);
	return fetch_memory(reading, &location.term);
}

/* A string or an array: tracefs wants its address, so it has to be in memory. */
static struct dwfind_error *read_in_place(const struct reading *reading, struct fetch_type type)
{
	struct value *value = reading->value;
	struct location location;
	value->type = value->declared = type;
	uint64_t own = 8 * reading->object.type.size;
	TRY(object_locate(reading->scope, &reading->object, 0, own ? own : 8, &location, value));
	if (value->missing)
		return NULL;
	if (location.kind != LOCATION_MEMORY)
		return value_refuse(reading->scope, value, DWFIND_ERROR_REFUSED,
				    "it is not in memory here; name one element, as in [0]");
	term_add(&location.term, location.bit_offset / 8);
	return fetch_memory(reading, &location.term);
}

static bool suits_string(const struct type *holder, struct fetch_type cast)
{
	if (holder->kind != TYPE_POINTER && holder->kind != TYPE_ARRAY)
		return false;
	struct type element = type_target(holder);
	if (cast.count && element.kind != TYPE_POINTER)
		return false;
	if (cast.count)
		element = type_target(&element);
	return element.kind == TYPE_VOID || (element.kind == TYPE_INTEGER && element.size == 1);
}

static struct dwfind_error *read_sequence(struct reading *reading)
{
	struct fetch_type cast = reading->request->cast;
	if (fetch_type_is_string(cast) && !suits_string(&reading->object.type, cast))
		return refuse_type(reading,
				   cast.count ? "which holds no pointers to characters"
					      : "not a pointer to characters or an array of them");
	unsigned language = reading->scope->frame.tree->language;
	if (fetch_type_is_string(cast) && (language == DW_LANG_Go || language == DW_LANG_Rust))
		reading->value->caveat = "this language's strings end in no NUL, so tracefs reads "
					 "on past the end; record the length too";
	if (reading->object.type.kind == TYPE_POINTER)
		TRY(object_follow(reading->scope, &reading->object, reading->value));
	return reading->value->missing ? NULL : read_in_place(reading, cast);
}

static struct dwfind_error *read_whole_array(const struct reading *reading)
{
	const struct type *array = &reading->object.type;
	struct type element = type_target(array);
	if (!type_is_scalar(&element) || !is_number_size(element.size))
		return refuse_type(reading, "which tracefs cannot record whole; give an index");
	if (array->count == 0 || array->count > TRACEFS_MAX_ARRAY)
		return refuse_type(reading,
				   "and tracefs records at most 64 elements; give an index, "
				   "or a type such as :string or :x8[16]");
	struct fetch_type type = number_type(reading, &element);
	type.count = (uint8_t)array->count;
	return read_in_place(reading, type);
}

static struct dwfind_error *read_object(struct reading *reading)
{
	const struct type *type = &reading->object.type;
	struct fetch_type cast = reading->request->cast;
	bool has_size = cast.bits || cast.format >= FORMAT_SYMBOL;
	if (fetch_type_is_string(cast) || cast.count)
		return read_sequence(reading);
	if (reading->object.bit_size)
		return read_bit_field(reading);
	if (has_size || (type->kind != TYPE_ARRAY && is_number_size(type->size)))
		return read_number(reading);
	if (type->kind == TYPE_ARRAY)
		return read_whole_array(reading);
	return refuse_type(reading,
			   type->kind == TYPE_RECORD
				   ? "which tracefs cannot record whole; name a member"
				   : "for which tracefs has no type; give one, such as :x64");
}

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

struct dwfind_error *value_of_variable(const struct site_scope *scope,
				       const struct variable *variable,
				       const struct argument_request *request, struct value *value)
{
	struct reading reading = {.scope = scope, .request = request, .value = value};
	struct object *object = &reading.object;
	*value = (struct value){0};
	if (may_be_unset(scope, variable))
		value->caveat = "its declaration has yet to run, so its slot may hold a leftover";
	TRY(object_from_path(scope, variable, request, object, value));

	/* A reference stands for its referent; one to a record is shown as the address. */
	if (!value->missing && object->type.kind == TYPE_REFERENCE &&
	    (type_target(&object->type).kind != TYPE_RECORD || request->cast.count))
		TRY(object_follow(scope, object, value));
	return value->missing ? NULL : read_object(&reading);
}
