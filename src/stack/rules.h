/* How to get from the code at one address to its caller. */
#ifndef STACK_RULES_H
#define STACK_RULES_H

#include "arch/frames.h"
#include "dwarf/cfi/cfi.h"
#include "target/symbols.h"

#include <dwfind/unwind.h>

struct rules {
	/* Unless COMPLETE, why there are no rules. */
	enum dwfind_stack_reason trouble;
	enum dwfind_frame_method method;
	const struct cfi_fde *fde;		    /* NULL where no CFI covers the address. */
	const struct signal_trampoline *trampoline; /* It takes the place of the rest. */
	bool is_outermost;
	bool is_outermost_in_child; /* Which is the thread whose result register is 0. */
	bool is_signal_frame;
	/* A handler made it look called by interrupted code, and saved any link register above it.
	 */
	bool is_injected;
	bool has_switched_stacks; /* Its caller's frame may lie anywhere. */
	bool has_left_caller;	  /* For good, so that frame may be gone. */
	/* A chain of frame pointers that passes through here lacks the caller. */
	bool lacks_record;
	/* The link register holds the return address, whether or not it is also saved. */
	bool is_linked;
	bool saves_nothing; /* By its convention, as in Go, a call may overwrite any register. */

	struct cfi_rule cfa; /* Unspecified where the caller's stack pointer cannot be told. */
	struct cfi_rule return_address;
	struct {
		const struct cfi_rule *items;
		size_t count;
	} saved;
};

/* A link address: the next instruction to run, or a return address. */
struct code_point {
	struct image *image;
	const struct symbol *symbol; /* May be NULL. */
	uint64_t address;
	bool is_return;
};

/* The call may be a function's last instruction, so a return address is looked up less one. */
static inline uint64_t lookup_address(const struct code_point *point)
{
	return point->address - point->is_return;
}

/* From the CFI, checked against what the instructions prove. */
MUST_USE struct dwfind_error *rules_at(const struct code_point *point, struct arena *arena,
				       struct rules *rules);
/* For the state that a call leaves. */
struct rules rules_at_entry(const struct arch *arch);

/* The trampoline that `code` starts with, or NULL. */
const struct signal_trampoline *find_trampoline(const struct arch *arch, struct bytes code);

#endif
