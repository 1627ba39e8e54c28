/* BTF as a source of types. */
#ifndef TYPES_BTF_TYPES_H
#define TYPES_BTF_TYPES_H

#include "btf/btf_file.h"
#include "types/types.h"

struct type type_from_btf(const struct btf_file *file, uint32_t id);
/* NULL for a type of another format. */
const struct btf_file *type_btf(const struct type *type);

#endif
