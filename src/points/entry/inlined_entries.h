/* The entries of the copies that are inlined into one function. */
#ifndef POINTS_ENTRY_INLINED_ENTRIES_H
#define POINTS_ENTRY_INLINED_ENTRIES_H

#include "points/entry/entries.h"
#include "points/entry/hosts.h"

/* Takes or omits each inlined instance of the host. */
MUST_USE struct dwfind_error *host_inlined_entries(const struct host *host,
						   struct entries *entries);
/* The entries of another function's copy in the host. They have no `instance`. */
MUST_USE struct dwfind_error *inlined_call_entries(const struct host *host,
						   const struct function_die *callee,
						   struct entries *entries);
/* Whether a copy runs straight into the entry of another, whose sites then fire for both. */
bool is_counted_with_another(const struct entries *entries, const struct instance *instance);
/* Why the entry's copy may share its code with another, or NULL. */
const char *shared_code_doubt(const struct entries *entries, const struct site *entry);

#endif
