/* Where a vDSO's bytes can be had when the input lacks them. Each is empty where there are none. */
#ifndef STACK_VDSO_H
#define STACK_VDSO_H

#include "target/image.h"

/* That of this process. */
struct bytes own_vdso(void);
/* The copy that a vmlinux holds, for its own kind of process or for 32-bit ones. */
MUST_USE struct dwfind_error *vdso_in_kernel(struct image *kernel, bool is_compatible,
					     struct bytes *vdso);

#endif
