#include "base/demangle.h"

#define HAVE_DECL_BASENAME 1 /* Or libiberty.h declares it again. */
#include <libiberty/demangle.h>

char *demangle(const char *symbol, enum demangle_style style)
{
	/* DMGL_AUTO tries Rust first, whose older scheme is also valid C++. */
	int options = DMGL_AUTO | DMGL_ANSI;
	if (style == DEMANGLE_SIGNATURE)
		options |= DMGL_PARAMS | DMGL_RET_DROP;
	return cplus_demangle(symbol, options);
}
