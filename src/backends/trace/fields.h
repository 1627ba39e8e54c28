/*
 * The fields of one kernel event: the registers and the memory that its values are made of. The
 * kernel only copies those, and all arithmetic is done on the record.
 */
#ifndef BACKENDS_TRACE_FIELDS_H
#define BACKENDS_TRACE_FIELDS_H

#include "backends/trace/fetch_places.h"
#include "probe/value.h"
#include "values/shown/view.h"

/* The `record` of the back end. Gives the value a `view`, and a `term`: a scalar's number. */
MUST_USE struct dwfind_error *trace_record(const struct site_scope *scope,
					   const struct argument_request *request,
					   struct value *value);

struct fields;

/* Fields live in the source's arena. `line_room` is how much of a definition they may take. */
MUST_USE struct dwfind_error *fields_create(struct value_source *source, const struct site *site,
					    size_t line_room, struct fields **fields);
/* Terms get room first. Then texts shrink, and what still finds none shows as missing. */
MUST_USE struct dwfind_error *fields_add_term(struct fields *fields,
					      const struct dwfind_term *reached);
MUST_USE struct dwfind_error *fields_add_view(struct fields *fields, const struct view *view);
/* Ends the adding, and appends " f0=FETCH:TYPE" and so on. False where some found no room. */
bool fields_write(struct fields *fields, struct text *line);
/* For a filter: the unsigned field that is just this register or load, or NULL. */
const char *fields_name_of(const struct fields *fields, const struct dwfind_term *leaf);

/* A whole record of the ring buffer, from common_type on, and the offset of "f0" in it. */
struct field_record {
	const struct fields *fields;
	struct bytes bytes;
	size_t start;
};

/* False where a read faulted. */
bool fields_evaluate(const struct field_record *record, const struct dwfind_term *reached,
		     uint64_t *number);
/* A NULL view is missing. The result is in `arena`, and NULL without memory. */
struct dwfind_shown *fields_show(const struct field_record *record, const struct view *view,
				 bool is_for_test, struct arena *arena);

#endif
