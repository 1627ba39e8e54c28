/* What is asked about: a program, a library, a kernel, a module or a process. */
#ifndef DWFIND_TARGET_H
#define DWFIND_TARGET_H

#include <dwfind/context.h>
#include <sys/types.h>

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
/* The file or the debug file that has this build ID. Fails with MISSING_FILE. */
DWFIND_API struct dwfind_error *dwfind_target_open_build_id(struct dwfind_context *context,
							    const char *hex,
							    struct dwfind_target **target);
/* The kernel image at `path`, or with NULL the running kernel. */
DWFIND_API struct dwfind_error *dwfind_target_open_kernel(struct dwfind_context *context,
							  const char *path,
							  struct dwfind_target **target);
/* A module, by file or by name. A name is one of the kernel `vmlinux`; NULL is the running one. */
DWFIND_API struct dwfind_error *dwfind_target_open_module(struct dwfind_context *context,
							  const char *name, const char *vmlinux,
							  struct dwfind_target **target);
/*
 * Makes a module, by file or by name, the one that addresses with its name are looked up in. Fails
 * with USAGE unless the target is a kernel or a module.
 */
DWFIND_API struct dwfind_error *dwfind_target_add_module(struct dwfind_target *target,
							 const char *name);
/*
 * The program and libraries that a process has mapped now, read through its own root. Unless it
 * is NULL, `only` picks one of them, by path or by bare name. The process is not stopped.
 */
DWFIND_API struct dwfind_error *dwfind_target_open_process(struct dwfind_context *context,
							   pid_t pid, const char *only,
							   struct dwfind_target **target);
/*
 * Reads again what the process of such a target has mapped, as after a dlopen(). What is known of
 * the files that stay is kept, and so are earlier results. A failure leaves the target as it was;
 * it is USAGE for another kind of target.
 */
DWFIND_API struct dwfind_error *dwfind_target_refresh(struct dwfind_target *target);
/* As dwfind_target_open(), but `name` means what it would to the process `pid`. */
DWFIND_API struct dwfind_error *dwfind_target_open_in_root_of(struct dwfind_context *context,
							      pid_t pid, const char *name,
							      struct dwfind_target **target);
DWFIND_API void dwfind_target_close(struct dwfind_target *target);

#endif
