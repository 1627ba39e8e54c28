/* What an answer was read from, where that is not DWARF. */
#ifndef BASE_BASIS_H
#define BASE_BASIS_H

#include "base/arena.h"

#include <dwfind/sites.h>

/* A zeroed one stands for DWARF, or for nothing but symbols. The strings last as the image does. */
struct basis {
	const char *code;  /* Of a site's note, and of a reason in an explanation: "btf". */
	const char *gives; /* A plural, to go before "from": "parameters and types". */
	const char *name;  /* "BTF" */
	const char *path;
	const char *lacks; /* What DWARF would add. */
};

/* Appends a note that says so, unless the basis is zeroed. */
MUST_USE struct dwfind_error *basis_add_note(const struct basis *basis, struct arena *arena,
					     const struct dwfind_note **notes);

#endif
