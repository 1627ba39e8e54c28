#include "backends/format.h"

#include "probe/type_lookup.h"

#include <dwarf.h>
#include <sys/param.h>

struct reading {
	const struct site_scope *scope;
	const struct argument_request *request;
	struct object object;
	struct value *value;
};

static PRINTF_LIKE(2, 3) struct dwfind_error *refuse_type(const struct reading *reading,
							  const char *format, ...)
{
	AUTO_FREE char *complaint = FORMAT_ARGUMENTS(format);
	AUTO_TEXT struct text type = {0};
	TRY_ALLOC(complaint);
	type_name(&reading->object.type, &type);
	return value_refuse(reading->scope, reading->value, DWFIND_ERROR_REFUSED,
			    "its type is %s, %s", text_string(&type), complaint);
}

static struct dwfind_error *read_bit_field(const struct reading *reading)
{
	const struct object *object = &reading->object;
	struct value *value = reading->value;
	uint64_t bits = 8 * object->type.size;
	if (object->bit_size > bits || !is_number_width(bits))
		return refuse_type(reading, "in a bit-field that is too wide for %s",
				   backend_name(reading->scope));
	value->declared = (struct fetch_type){FORMAT_BIT_FIELD, (uint8_t)bits,
					      (uint8_t)object->bit_size, 0, 0};
	value->bits = (unsigned)bits;
	value->term = object_number(scope_maker(reading->scope), object);
	if (reading->request->cast.bits)
		value->caveat = "it is a bit-field, so it keeps that type";
	return NULL;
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
static void read_number(const struct reading *reading)
{
	const struct term_maker *maker = scope_maker(reading->scope);
	const struct object *object = &reading->object;
	struct value *value = reading->value;
	value->declared = number_type(reading, &object->type);
	unsigned wanted = value->declared.bits ?: word_bits(maker->arch);
	uint64_t own = object->type.size ? 8 * object->type.size : wanted;
	value->bits = (unsigned)MIN(own, wanted);
	bool is_low_last = maker->arch->big_endian && type_is_scalar(&object->type);
	value->term = object_bits(maker, object, is_low_last ? own - value->bits : 0, value->bits);

	if (value->term->kind == DWFIND_TERM_CONSTANT) {
		value->term = term_extend(maker, value->term, value->bits, object->type.is_signed);
	} else if (own < wanted) {
		value->caveat =
			"the cast is wider than the value, so the other bits are not its own";
		value->term = object_in_memory(maker, object, wanted) ?: value->term;
		value->bits = value->term->kind == DWFIND_TERM_LOAD ? (unsigned)value->term->bits
								    : value->bits;
	}
	value->term = fetch_type_apply(maker, &value->declared, value->term);
}

/* A string or an array is read at an address, so it has to be in memory. */
static struct dwfind_error *read_in_place(const struct reading *reading, struct fetch_type type)
{
	struct value *value = reading->value;
	value->declared = type;
	value->term = object_in_memory(scope_maker(reading->scope), &reading->object, 0);
	if (value->term)
		return NULL;
	const struct dwfind_term *lost =
		term_first_loss(object_bits(scope_maker(reading->scope), &reading->object, 0, 8));
	return lost ? value_lose(reading->scope, lost, value)
		    : value_refuse(reading->scope, value, DWFIND_ERROR_REFUSED,
				   "it is not in memory here; name one element, as in [0]");
}

static bool suits_string(const struct type *holder, struct fetch_type cast)
{
	if (holder->kind != DWFIND_TYPE_POINTER && holder->kind != DWFIND_TYPE_ARRAY)
		return false;
	struct type element = type_target(holder);
	if (cast.count && element.kind != DWFIND_TYPE_POINTER)
		return false;
	if (cast.count)
		element = type_target(&element);
	return element.kind == DWFIND_TYPE_VOID || (type_is_integer(&element) && element.size == 1);
}

static const char no_terminator[] =
	"this string ends in no NUL, so the probe reads on past the end; record the length too";

/* Leaves the value as it is unless the object is a string with a length, or points to one. */
static struct dwfind_error *read_counted_string(struct reading reading, enum fetch_format format)
{
	const struct term_maker *maker = scope_maker(reading.scope);
	struct value_source *source = reading.scope->source;
	struct inspector inspector = inspector_at(reading.scope);
	struct container string;
	if (reading.object.type.kind == DWFIND_TYPE_POINTER)
		object_follow(maker, &reading.object, type_target(&reading.object.type), 0,
			      reading.request->is_user);
	TRY(container_of_object(&inspector, &reading.object, &string));
	if (!container_holds_bytes(&string))
		return NULL;
	if (source->backend->takes_lengths)
		reading.value->length = string.length;
	else if (!string.is_terminated)
		reading.value->caveat = no_terminator;
	reading.value->object = reading.object = string.content;
	return read_in_place(&reading, (struct fetch_type){.format = format});
}

static struct dwfind_error *read_sequence(struct reading *reading)
{
	struct fetch_type cast = reading->request->cast;
	if (fetch_type_is_string(cast) && !suits_string(&reading->object.type, cast))
		return refuse_type(reading, "%s",
				   cast.count ? "which holds no pointers to characters"
					      : "not a pointer to characters or an array of them");
	unsigned language = reading->scope->language;
	if (fetch_type_is_string(cast) && (language == DW_LANG_Go || language == DW_LANG_Rust))
		reading->value->caveat = no_terminator;
	if (reading->object.type.kind == DWFIND_TYPE_POINTER)
		TRY(value_follow(reading->scope, reading->request, reading->value));
	reading->object = reading->value->object;
	return reading->value->missing ? NULL : read_in_place(reading, cast);
}

static bool points_to(const struct type *pointer, const char *record)
{
	if (pointer->kind != DWFIND_TYPE_POINTER)
		return false;
	struct type target = type_target(pointer);
	AUTO_TEXT struct text name = {0};
	type_name(&target, &name);
	const char *found = strstr(text_string(&name), record);
	return target.kind == DWFIND_TYPE_VOID ||
	       (found && !is_word_character(found[strlen(record)]));
}

static struct dwfind_error *read_whole_array(const struct reading *reading)
{
	const struct type *array = &reading->object.type;
	const char *backend = backend_name(reading->scope);
	struct type element = type_target(array);
	if (!type_is_scalar(&element) || !is_number_width(8 * element.size) ||
	    array->stride != element.size)
		return refuse_type(reading, "which %s cannot record whole; give an index", backend);
	if (array->count == 0 || array->count > TRACEFS_MAX_ARRAY)
		return refuse_type(reading,
				   "and %s records at most 64 elements; give an index, or a type "
				   "such as :string or :x8[16]",
				   backend);
	struct fetch_type type = number_type(reading, &element);
	type.count = (uint8_t)array->count;
	return read_in_place(reading, type);
}

struct dwfind_error *value_choose_format(const struct site_scope *scope,
					 const struct argument_request *request,
					 struct value *value)
{
	if (value->term)
		return NULL;
	struct reading reading = {scope, request, value->object, value};
	const struct type *type = &reading.object.type;
	struct fetch_type cast = request->cast;
	bool has_size = cast.bits || cast.format >= FORMAT_SYMBOL;
	bool is_big_record = type->kind == DWFIND_TYPE_RECORD && !is_number_width(8 * type->size);
	if (fetch_type_is_string(cast) && !cast.count)
		TRY(read_counted_string(reading, cast.format));
	else if (!cast.format && is_big_record && scope->source->backend->takes_lengths)
		TRY(read_counted_string(reading, FORMAT_STRING));
	if (value->term || value->missing)
		return NULL;
	if (fetch_type_is_in_place(cast))
		return read_sequence(&reading);
	if (cast.format == FORMAT_CHARACTER && type->kind == DWFIND_TYPE_POINTER)
		return refuse_type(&reading,
				   "not a character; give an index, or a length as in :char[8]");
	const char *record = cast.format == FORMAT_FILE ? "struct file" : "struct dentry";
	if (cast.format >= FORMAT_DENTRY && !points_to(type, record))
		return refuse_type(&reading, "not a pointer to a %s", record);
	if (reading.object.bit_size)
		return read_bit_field(&reading);
	if (has_size || (type->kind != DWFIND_TYPE_ARRAY && is_number_width(8 * type->size))) {
		read_number(&reading);
		return NULL;
	}
	if (type->kind == DWFIND_TYPE_ARRAY)
		return read_whole_array(&reading);
	if (type->kind == DWFIND_TYPE_RECORD)
		return refuse_type(&reading, "which %s cannot record whole; name a member",
				   backend_name(scope));
	return refuse_type(&reading, "for which %s has no type; give one, such as :x64",
			   backend_name(scope));
}
