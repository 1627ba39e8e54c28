/* What a site has with no DWARF: the parameters that BTF declares, where the convention puts them.
 */
#ifndef PROBE_DECLARED_SCOPE_H
#define PROBE_DECLARED_SCOPE_H

#include "probe/value.h"

/* Leaves the scope alone where the image has DWARF, or no BTF. */
MUST_USE struct dwfind_error *declared_scope_read(struct site *site, struct site_scope *scope);

#endif
