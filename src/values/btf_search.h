/* Finding a type in BTF by its name. A module's own types hide the kernel's. */
#ifndef VALUES_BTF_SEARCH_H
#define VALUES_BTF_SEARCH_H

#include "btf/btf_file.h"
#include "values/type_search.h"

struct found_type btf_find_type(const struct btf_file *file, enum type_keyword keyword,
				const char *name);
/* As type_finder_complete(). Leaves a type of another format alone. */
void btf_complete(struct type *record);

#endif
