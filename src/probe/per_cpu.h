/* Pointers to per-CPU data. GCC records no sign of __percpu, so only the source shows them. */
#ifndef PROBE_PER_CPU_H
#define PROBE_PER_CPU_H

#include "target/image.h"

#include <elfutils/libdw.h>

/* Judges a variable or a member. False also unless the user has said where the source is. */
MUST_USE struct dwfind_error *is_per_cpu_pointer(struct image *image, Dwarf_Die declaration,
						 bool *result);

#endif
