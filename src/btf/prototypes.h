/* Which prototype a symbol's code has. BTF knows functions only by name, and has no addresses. */
#ifndef BTF_PROTOTYPES_H
#define BTF_PROTOTYPES_H

#include "btf/btf_file.h"
#include "target/symbols.h"

/* Either `type` or `refusal` is set. The strings are static clauses. */
struct prototype {
	const struct btf_type *type; /* A FUNC_PROTO. */
	const char *refusal;
	const char *doubt; /* How the code may yet take other parameters. */
};

MUST_USE struct dwfind_error *prototype_of_symbol(struct image *image, const struct btf_file *file,
						  const struct symbol *symbol,
						  struct prototype *prototype);

#endif
