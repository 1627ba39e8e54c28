/* The files that a core, a recording or a process names. Each is opened when a stack first needs
 * it. */
#ifndef STACK_MODULES_H
#define STACK_MODULES_H

#include "stack/jit_map.h"
#include "target/process_files.h"
#include "target/target.h"

#include <dwfind/unwind.h>

enum {
	STACK_REASONS = DWFIND_STACK_TAIL_CALLS + 1,
};

/* The kind also says what a mapping's offset counts from. */
enum module_kind {
	MODULE_FILE, /* The start of the file. */
	MODULE_VDSO, /* Likewise. */
	MODULE_ANONYMOUS,
	MODULE_KERNEL,	      /* The symbol `anchor`. */
	MODULE_KERNEL_MODULE, /* Where it was loaded. */
};

/* How many stacks met one kind of trouble. */
struct trouble_count {
	uint64_t stacks;
	uint64_t stopped;    /* Those of them that end there. */
	uint64_t last_stack; /* So that none counts twice. */
};

struct module {
	const char *path;
	struct bytes build_id; /* Empty where it is unknown. */
	enum module_kind kind;
	const char *anchor;
	const struct process_mapping *mapping; /* By which a running process has the file. */
	struct jit_map jit; /* Of a process, or of one piece that the kernel made. */

	bool was_opened;
	bool owns_image;
	struct image *image;
	struct dwfind_error *error; /* Why a file has no image. */

	struct map places;
	struct trouble_count troubles[STACK_REASONS];
	const struct dwfind_error *debuginfo_problem;
};

struct modules {
	struct dwfind_context *context;
	struct arena arena;
	VECTOR(struct module *) all;
	struct map by_key;
	struct map jit_by_pid;
	struct process *process; /* Where it is a running one that has them; else NULL. */
	/* The files that the user gave, or NULL. They are owned here. */
	struct dwfind_target *program;
	struct dwfind_target *kernel;
	struct dwfind_target *running_kernel; /* Stands in for `kernel` where it was recorded. */
	/* What the files must be for, where either is known: a machine, or a kernel's `uname -m`.
	 */
	const struct arch *arch;
	const char *machine;
	/* What a recording tells of its kernel, or NULL. */
	const char *release;
	const struct module *recorded_kernel;
	char *kallsyms;
};

void modules_release(struct modules *modules);

/* The one module of this kind, path and build ID. Both are copied. */
MUST_USE struct dwfind_error *modules_get(struct modules *modules, enum module_kind kind,
					  const char *path, struct bytes build_id,
					  struct module **module);
/* For a name as in /proc/PID/maps. */
enum module_kind module_kind_of(const char *path);

/* Whether a recording was made on the build of the kernel that runs here. */
MUST_USE struct dwfind_error *modules_are_of_running_kernel(struct modules *modules, bool *are);

/* Sets `image` or `error`, once. An anonymous module gets neither. */
MUST_USE struct dwfind_error *module_open(struct modules *modules, struct module *module);
/* Gives the module a file that the user named. Fails where that is of another build. */
MUST_USE struct dwfind_error *module_use_target(struct module *module,
						struct dwfind_target *target);
/* The same for the vmlinux. With no build ID to go by, it fails where that is of another release.
 */
MUST_USE struct dwfind_error *module_use_kernel(struct modules *modules, struct module *module);
MUST_USE struct dwfind_error *module_use_memory(struct modules *modules, struct module *module,
						struct bytes contents);

/* Ends the search for its image. An error, which is consumed, says why it has none after all. */
MUST_USE struct dwfind_error *module_settle(struct module *module, struct dwfind_error *error);

/* The link address at a mapping's offset in an open module, if there is one. */
MUST_USE struct dwfind_error *module_address(const struct module *module, uint64_t offset,
					     uint64_t *address, bool *exists);

#endif
