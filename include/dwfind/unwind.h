/* Call stacks: registers and a way to read memory in, frames out. */
#ifndef DWFIND_UNWIND_H
#define DWFIND_UNWIND_H

#include <dwfind/shown.h>
#include <dwfind/sites.h>
#include <stddef.h>

/* How a frame was found. */
enum dwfind_frame_method {
	DWFIND_METHOD_REGISTERS, /* It is the innermost. */
	DWFIND_METHOD_CFI,
	DWFIND_METHOD_LINK_REGISTER,
	DWFIND_METHOD_STACK_TOP, /* Its callee has no CFI, and had no frame at that instruction. */
	DWFIND_METHOD_FRAME_POINTER,
	DWFIND_METHOD_SIGNAL, /* A signal interrupted it, and the kernel saved its registers. */
	DWFIND_METHOD_KERNEL, /* By the kernel's unwinder, during the recording. */
	/* It left by a jump, and the stack keeps nothing of it. `address` is after that jump. */
	DWFIND_METHOD_TAIL_CALL,
};

/* Why a walk stopped, or why it is in doubt at a frame. */
enum dwfind_stack_reason {
	DWFIND_STACK_COMPLETE,
	DWFIND_STACK_EXHAUSTED, /* The stack's memory, or the copy of it, ran out. */
	DWFIND_STACK_NO_CFI,
	DWFIND_STACK_BAD_CFI,
	DWFIND_STACK_MISSING_FILE,
	DWFIND_STACK_MISSING_REGISTER,
	DWFIND_STACK_UNMAPPED, /* No code is mapped at the frame's address. */
	DWFIND_STACK_TOO_DEEP,
	DWFIND_STACK_CHAIN_ENDED,      /* The recording holds no more of the stack. */
	DWFIND_STACK_NO_FRAME_POINTER, /* The recorded chain passes over this frame's caller. */
	DWFIND_STACK_TAIL_CALLS, /* Only a gap: more than one chain of them can have led here. */
};

/* A function at some address. An unknown string is NULL, and an unknown line or column is 0. */
struct dwfind_code {
	/* Counts from 0 for each unwinder or reader, so a caller can keep an array of its own. */
	size_t id;
	const char *module; /* The path on the machine that ran it, or such as "[vdso]". */
	const char *symbol;
	uint64_t offset; /* Of the frame's address from `symbol`. */
	const char *function;
	const char *file;
	uint32_t line;
	uint32_t column;
	const struct dwfind_code *inlined_into;
	const struct dwfind_note *notes; /* Such as "folded", where functions share the code. */
};

/* One frame of the machine. It holds several functions where they were inlined. */
struct dwfind_frame {
	uint64_t address;		/* At run time. For a caller, it is the return address. */
	const struct dwfind_code *code; /* The innermost. Never NULL. */
	enum dwfind_frame_method method;
	/* Unless COMPLETE, why frames may be missing between this one and the next. */
	enum dwfind_stack_reason gap;
	bool is_signal_trampoline;
	bool is_kernel;
};

struct dwfind_stack {
	const struct dwfind_frame *const *frames; /* Innermost first. */
	size_t frame_count;
	enum dwfind_stack_reason end;
};

/* The variables in scope in one function of a frame. One that is lost there is MISSING. */
struct dwfind_frame_values {
	/* Arguments in order, then locals. Namesakes that are hidden are "x#2" and so on. */
	const struct dwfind_shown *first;
	size_t argument_count;
	/* For each value, whether it needed memory that was read after a process had gone on. */
	const bool *were_read_later;
};

/* The words of --json, such as "link-register" and "no-cfi". The strings are static. */
DWFIND_API const char *dwfind_frame_method_name(enum dwfind_frame_method method);
DWFIND_API const char *dwfind_stack_reason_name(enum dwfind_stack_reason reason);

/*
 * Walks the stacks of one address space, and remembers what it learns of each address. Only one
 * thread at a time may use it. The caller frees it, before the context.
 */
struct dwfind_unwinder;

DWFIND_API struct dwfind_error *dwfind_unwinder_new(struct dwfind_context *context,
						    struct dwfind_unwinder **unwinder);
DWFIND_API void dwfind_unwinder_free(struct dwfind_unwinder *unwinder);

/*
 * Declares an executable mapping, as a line of /proc/PID/maps does. It replaces what it overlaps.
 * `path` is copied, and is opened under the sysroot when a stack first needs it. Fails with USAGE
 * for an empty range.
 */
DWFIND_API struct dwfind_error *dwfind_unwinder_map(struct dwfind_unwinder *unwinder,
						    const char *path, uint64_t start, uint64_t end,
						    uint64_t file_offset);

/* Copies all `size` bytes, or gives false. */
typedef bool dwfind_memory_reader(void *data, uint64_t address, void *buffer, size_t size);

struct dwfind_thread_state {
	size_t size; /* sizeof(struct dwfind_thread_state) */
	uint64_t pc;
	/* Those that are known: the DWARF number and the value of each. */
	size_t register_count;
	const unsigned *register_numbers;
	const uint64_t *register_values;
	dwfind_memory_reader *read_memory;
	void *data;
};

/*
 * The machine is that of the mapped files. The stack lasts until the next call, and each `code` in
 * it as long as the unwinder. A short stack is no failure: see its `end`. Fails with MISSING_FILE
 * where no mapped file can be opened, and with USAGE for a state that has no size or no
 * reader.
 */
DWFIND_API struct dwfind_error *dwfind_unwind(struct dwfind_unwinder *unwinder,
					      const struct dwfind_thread_state *state,
					      const struct dwfind_stack **stack);

/*
 * Reads the variables of `code`, one of the functions in frame number `frame` of the latest stack.
 * It calls that stack's `read_memory` again. The values last until the next call on the unwinder.
 * Fails with USAGE where the frame has no such function.
 */
DWFIND_API struct dwfind_error *dwfind_unwinder_values(struct dwfind_unwinder *unwinder,
						       size_t frame, const struct dwfind_code *code,
						       const struct dwfind_frame_values **values);

#endif
