/* For back ends that record only numbers, strings and arrays of those. */
#ifndef BACKENDS_FORMAT_H
#define BACKENDS_FORMAT_H

#include "probe/value.h"

/* Gives a value that has only an object its `term`, `bits` and `declared`, or refuses it. */
MUST_USE struct dwfind_error *value_choose_format(const struct site_scope *scope,
						  const struct argument_request *request,
						  struct value *value);

#endif
