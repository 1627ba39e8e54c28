/* At a call, the callee's parameters are as at its entry, but for what the call itself does. */
#ifndef PROBE_CALL_VALUES_H
#define PROBE_CALL_VALUES_H

#include "probe/value.h"

/* The variable that stands for where an indirect call goes. It has no DIE. */
#define CALL_TARGET "target"

/* Fills a call's scope with the callee's parameters, or with the target of an indirect call. */
MUST_USE struct dwfind_error *call_scope_read(struct site_scope *scope);
/* Locates one of those. */
MUST_USE struct dwfind_error *call_value_locate(const struct site_scope *scope,
						const struct variable *variable,
						struct object *object);
/* $argN, which counts from 1, as the convention has it. Gives NULL and a reason where it has not.
 */
const struct dwfind_term *call_argument(const struct site_scope *scope, uint64_t number,
					const char **refusal);

#endif
