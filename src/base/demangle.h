/* C++ and Rust linkage names, as the source would write them. */
#ifndef BASE_DEMANGLE_H
#define BASE_DEMANGLE_H

#include <stdbool.h>

enum demangle_style {
	DEMANGLE_NAME,	      /* depot::Bin::fill */
	DEMANGLE_SIGNATURE,   /* depot::Bin::fill(int) const */
	DEMANGLE_FULL,	      /* The same, after a template's return type. */
	DEMANGLE_FULL_AS_CXX, /* Also for Rust's older scheme, whose hash and escapes then stay. */
};

/* A string to free, or NULL where `symbol` is not mangled, or its name is past the limit. */
char *demangle(const char *symbol, enum demangle_style style);
/* Whether both are mangled forms of one signature, as the variants of a constructor are. */
bool demangle_alike(const char *a, const char *b);

#endif
