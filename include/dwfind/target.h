/* What is asked about: a program, a library, a kernel, a module or a process. */
#ifndef DWFIND_TARGET_H
#define DWFIND_TARGET_H

#include <dwfind/context.h>

/*
 * A target reads and remembers things as they are needed, so only one thread at a time may pass
 * it to a call. Results point into it: free them before closing it.
 */
struct dwfind_target;

/*
 * The caller closes what these open. They fail with UNREADABLE where the file is absent, damaged
 * or not ELF. Debuginfo is looked for later, by the first call that needs it.
 */

/* An ELF file of any kind. A bare name is looked up as the shell or the loader would. */
DWFIND_API struct dwfind_error *dwfind_target_open(struct dwfind_context *context, const char *name,
						   struct dwfind_target **target);
DWFIND_API void dwfind_target_close(struct dwfind_target *target);

#endif
