/* JSON Lines. These calls end the program where memory runs out, so none can fail. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include <json_object.h>
#include <stdbool.h>
#include <stdint.h>

json_object *record_new(void);
/* Prints the record on a line of its own, and frees it. */
void record_print(json_object *record);
/* The same in one of json-c's layouts, which may take several lines. */
void record_print_as(json_object *record, int layout);

/* Values on their own, as the calls below make them. A text may hold NULs. */
json_object *json_string(const char *value);
json_object *json_text(const char *text, size_t length);
json_object *json_hex(uint64_t value);

/* Each `key` must outlive the record, and be new to it. */
/* The record takes `value`, which is given back. NULL gives null. */
json_object *record_add(json_object *record, const char *key, json_object *value);
void record_null(json_object *record, const char *key);
void record_bool(json_object *record, const char *key, bool value);
void record_number(json_object *record, const char *key, int64_t value);
/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
void record_string(json_object *record, const char *key, const char *value);
/* A line or a column, where 0 gives null. */
void record_line(json_object *record, const char *key, unsigned line);
/* An address or an offset, as "0x1f". */
void record_hex(json_object *record, const char *key, uint64_t value);
void record_hex_if(json_object *record, const char *key, bool is_known, uint64_t value);

/* These give the new, empty value, which its parent owns. */
json_object *record_object(json_object *record, const char *key);
json_object *record_array(json_object *record, const char *key);
json_object *array_add_record(json_object *array);

/* The array takes `value`, which is given back. */
json_object *array_add(json_object *array, json_object *value);
void array_add_string(json_object *array, const char *value);

#endif
