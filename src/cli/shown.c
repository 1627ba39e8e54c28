#include "shown.h"

#include "output.h"
#include "record.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistr.h>

static const char ellipsis[] = "...";

struct digits {
	char text[64]; /* 25 would do, but GCC cannot always bound the precision. */
};

/* The fewest that give the number back, but a whole number is spelt out as far as those go. */
static struct digits shortest_digits(const struct dwfind_shown *value)
{
	struct digits digits;
	bool is_single = value->length == sizeof(float);
	for (int count = is_single ? FLT_DIG : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
		(void)snprintf(digits.text, sizeof(digits.text), "%.*g", count, value->real);
		double read =
			is_single ? (double)strtof(digits.text, NULL) : strtod(digits.text, NULL);
		if (!islessgreater(read, value->real))
			break;
	}
	return digits;
}

/* Printing escapes the controls, but for the tab. Its \xNN must not be taken for the text's own. */
static void print_quoted(char quote, const char *text, size_t length)
{
	static const char specials[] = "\\\n\t\r", letters[] = "\\ntr";
	const uint8_t *bytes = (const uint8_t *)text;
	size_t done = 0;
	print_part(STYLE_PLAIN, &quote, 1);
	for (size_t at = 0; at < length;) {
		const char *special = text[at] ? strchr(specials, text[at]) : NULL;
		int size = bytes[at] ? u8_mblen(bytes + at, length - at) : 1;
		if (!special && text[at] != quote && size > 0) {
			at += (size_t)size;
			continue;
		}
		print_part(STYLE_PLAIN, text + done, at - done);
		if (size > 0)
			print("\\%c", special ? letters[special - specials] : quote);
		else
			print("\\x%02x", bytes[at]);
		done = ++at;
	}
	print_part(STYLE_PLAIN, text + done, length - done);
	print_part(STYLE_PLAIN, &quote, 1);
}

static void print_signed(uint64_t number)
{
	bool is_negative = (int64_t)number < 0;
	print_decimal(is_negative ? '-' : 0, is_negative ? -number : number);
}

/* As gdb has it, since a char is as often a small number. */
static void print_character(uint64_t number)
{
	uint8_t bytes[sizeof("\U0010ffff")];
	int length = number >= ' ' && number <= INT32_MAX
			     ? u8_uctomb(bytes, (ucs4_t)number, sizeof(bytes))
			     : 0;
	print_signed(number);
	if (length <= 0)
		return;
	print_string(STYLE_PLAIN, " ");
	print_quoted('\'', (const char *)bytes, (size_t)length);
}

/* NOLINTBEGIN(misc-no-recursion): the library bounds the depth. */

static void print_parts(const struct dwfind_shown *value, const char *brackets)
{
	print_part(STYLE_PLAIN, brackets, 1);
	for (const struct dwfind_shown *part = value->parts; part; part = part->next) {
		if (part->name)
			print("%s=", part->name);
		print_shown(part);
		if (part->next || value->is_cut)
			print_string(STYLE_PLAIN, ", ");
	}
	if (value->is_cut)
		print_string(STYLE_FAINT, ellipsis);
	if (value->is_cut && value->kind == DWFIND_SHOWN_LIST)
		print_styled(STYLE_FAINT, " %" PRIu64 " in all", value->number);
	print_part(STYLE_PLAIN, brackets + 1, 1);
}

static void print_pointer(const struct dwfind_shown *value)
{
	if (value->text)
		print_string(STYLE_NAME, value->text);
	else
		print_hex(STYLE_PLAIN, 0, value->number);
	if (!value->parts)
		return;
	print_string(STYLE_PLAIN, " -> ");
	print_shown(value->parts);
}

void print_shown(const struct dwfind_shown *value)
{
	switch (value ? value->kind : DWFIND_SHOWN_MISSING) {
	case DWFIND_SHOWN_MISSING:
	case DWFIND_SHOWN_SIGNED:
		if (value && value->kind == DWFIND_SHOWN_SIGNED)
			print_signed(value->number);
		else
			print_string(STYLE_FAINT, "?");
		if (value && value->text)
			print(" (%s)", value->text);
		break;
	case DWFIND_SHOWN_UNSIGNED:
		print_decimal(0, value->number);
		break;
	case DWFIND_SHOWN_HEX:
	case DWFIND_SHOWN_POINTER:
		print_pointer(value);
		break;
	case DWFIND_SHOWN_BOOLEAN:
		print_string(STYLE_PLAIN, value->number ? "true" : "false");
		break;
	case DWFIND_SHOWN_CHARACTER:
		print_character(value->number);
		break;
	case DWFIND_SHOWN_FLOAT:
		print("%s", shortest_digits(value).text);
		break;
	case DWFIND_SHOWN_WIDE:
	case DWFIND_SHOWN_NAME:
		print_string(STYLE_PLAIN, value->text);
		break;
	case DWFIND_SHOWN_TEXT:
		print_quoted('"', value->text, value->length);
		if (value->is_cut)
			print_string(STYLE_FAINT, ellipsis);
		break;
	case DWFIND_SHOWN_LIST:
		print_parts(value, "[]");
		break;
	case DWFIND_SHOWN_OBJECT:
		print_parts(value, "{}");
		break;
	case DWFIND_SHOWN_VARIANT:
		print_string(STYLE_PLAIN, value->text);
		print_parts(value, value->parts && value->parts->name ? "{}" : "()");
		break;
	}
}

static json_object *text_to_json(const struct dwfind_shown *value)
{
	if (!value->is_cut)
		return json_text(value->text, value->length);
	AUTO_FREE char *marked = allocated(malloc(value->length + sizeof(ellipsis)));
	memcpy(mempcpy(marked, value->text, value->length), ellipsis, sizeof(ellipsis));
	return json_text(marked, value->length + strlen(ellipsis));
}

/* JSON has no number for NaN or an infinity. */
static json_object *float_to_json(const struct dwfind_shown *value)
{
	struct digits digits = shortest_digits(value);
	return isfinite(value->real) ? allocated(json_object_new_double_s(value->real, digits.text))
				     : json_string(digits.text);
}

static json_object *list_to_json(const struct dwfind_shown *value)
{
	json_object *list = allocated(json_object_new_array());
	for (const struct dwfind_shown *part = value->parts; part; part = part->next)
		array_add(list, shown_to_json(part));
	if (value->is_cut)
		array_add_string(list, ellipsis);
	return list;
}

static void add_member(json_object *object, const char *name, json_object *value)
{
	json_object *key = json_string(name);
	if (json_object_object_add(object, json_object_get_string(key), value) != 0)
		exit_out_of_memory();
	json_object_put(key);
}

json_object *shown_members_to_json(const struct dwfind_shown *first)
{
	json_object *object = record_new();
	for (const struct dwfind_shown *member = first; member; member = member->next)
		add_member(object, member->name ? member->name : "", shown_to_json(member));
	return object;
}

static json_object *object_to_json(const struct dwfind_shown *value)
{
	json_object *object = shown_members_to_json(value->parts);
	if (value->is_cut)
		add_member(object, ellipsis, NULL);
	return object;
}

/* As serde writes one. */
static json_object *variant_to_json(const struct dwfind_shown *value)
{
	const struct dwfind_shown *first = value->parts;
	json_object *object = record_new();
	if (first && first->name)
		add_member(object, value->text, object_to_json(value));
	else if (first && !first->next && !value->is_cut)
		add_member(object, value->text, shown_to_json(first));
	else
		add_member(object, value->text, list_to_json(value));
	return object;
}

json_object *shown_to_json(const struct dwfind_shown *value)
{
	switch (value ? value->kind : DWFIND_SHOWN_MISSING) {
	case DWFIND_SHOWN_SIGNED:
	case DWFIND_SHOWN_CHARACTER:
		return allocated(json_object_new_int64((int64_t)value->number));
	case DWFIND_SHOWN_UNSIGNED:
	case DWFIND_SHOWN_HEX:
		return allocated(json_object_new_uint64(value->number));
	case DWFIND_SHOWN_BOOLEAN:
		return allocated(json_object_new_boolean(value->number != 0));
	case DWFIND_SHOWN_FLOAT:
		return float_to_json(value);
	case DWFIND_SHOWN_POINTER:
		if (value->parts)
			return shown_to_json(value->parts);
		return value->text ? json_string(value->text) : json_hex(value->number);
	case DWFIND_SHOWN_WIDE:
	case DWFIND_SHOWN_NAME:
		return json_string(value->text);
	case DWFIND_SHOWN_TEXT:
		return text_to_json(value);
	case DWFIND_SHOWN_LIST:
		return list_to_json(value);
	case DWFIND_SHOWN_OBJECT:
		return object_to_json(value);
	case DWFIND_SHOWN_VARIANT:
		return variant_to_json(value);
	default:
		return NULL;
	}
}

/* NOLINTEND(misc-no-recursion) */
