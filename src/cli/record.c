#include "record.h"

#include "output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

static json_object *new_repaired_string(const uint8_t *bytes, size_t length)
{
	uint8_t *repaired = allocated(calloc(length + 1, sizeof("\uFFFD")));
	size_t used = 0;
	for (size_t at = 0; at < length;) {
		ucs4_t character;
		at += (size_t)u8_mbtouc(&character, bytes + at, length - at);
		used += (size_t)u8_uctomb(repaired + used, character, sizeof("\uFFFD"));
	}
	json_object *string = json_object_new_string_len((const char *)repaired, (int)used);
	free(repaired);
	return string;
}

json_object *json_text(const char *text, size_t length)
{
	const uint8_t *bytes = (const uint8_t *)text;
	return allocated(u8_check(bytes, length) ? new_repaired_string(bytes, length)
						 : json_object_new_string_len(text, (int)length));
}

json_object *json_string(const char *value)
{
	return value ? json_text(value, strlen(value)) : NULL;
}

json_object *json_hex(uint64_t value)
{
	char text[sizeof("0xffffffffffffffff")];
	snprintf(text, sizeof(text), "0x%" PRIx64, value);
	return allocated(json_object_new_string(text));
}

json_object *record_add(json_object *record, const char *key, json_object *value)
{
	unsigned options = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_ADD_CONSTANT_KEY;
	if (json_object_object_add_ex(record, key, value, options) != 0)
		exit_out_of_memory();
	return value;
}

json_object *array_add(json_object *array, json_object *value)
{
	if (json_object_array_add(array, value) != 0)
		exit_out_of_memory();
	return value;
}

json_object *record_new(void)
{
	return allocated(json_object_new_object());
}

void record_print_as(json_object *record, int layout)
{
	errno = 0;
	const char *text =
		json_object_to_json_string_ext(record, layout | JSON_C_TO_STRING_NOSLASHESCAPE);
	/* Where its buffer cannot grow, json-c leaves a piece out and goes on. */
	if (!text || errno == ENOMEM)
		exit_out_of_memory();
	for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
		AUTO_FREE char *line = allocated(strndup(text, (size_t)(end - text)));
		print_json(line);
		print_newline();
	}
	print_json(text);
	json_object_put(record);
	print_newline();
}

void record_print(json_object *record)
{
	record_print_as(record, JSON_C_TO_STRING_PLAIN);
}

void record_null(json_object *record, const char *key)
{
	record_add(record, key, NULL);
}

void record_bool(json_object *record, const char *key, bool value)
{
	record_add(record, key, allocated(json_object_new_boolean(value)));
}

void record_number(json_object *record, const char *key, int64_t value)
{
	record_add(record, key, allocated(json_object_new_int64(value)));
}

void record_string(json_object *record, const char *key, const char *value)
{
	record_add(record, key, json_string(value));
}

void record_line(json_object *record, const char *key, unsigned line)
{
	record_add(record, key, line ? allocated(json_object_new_int64(line)) : NULL);
}

void record_hex(json_object *record, const char *key, uint64_t value)
{
	record_add(record, key, json_hex(value));
}

void record_hex_if(json_object *record, const char *key, bool is_known, uint64_t value)
{
	record_add(record, key, is_known ? json_hex(value) : NULL);
}

json_object *record_object(json_object *record, const char *key)
{
	return record_add(record, key, record_new());
}

json_object *record_array(json_object *record, const char *key)
{
	return record_add(record, key, allocated(json_object_new_array()));
}

json_object *array_add_record(json_object *array)
{
	return array_add(array, record_new());
}

void array_add_string(json_object *array, const char *value)
{
	array_add(array, json_string(value));
}
