/* What is known of a stopped thread, and reading its process's memory from all that holds some. */
#ifndef STACK_THREAD_H
#define STACK_THREAD_H

#include "stack/machine.h"
#include "stack/mappings.h"

/* All but `registers` must last as long as the thread's stack, whose values are read on demand. */
struct thread {
	const struct address_space *space;
	const struct registers *registers;
	struct memory memory;
	/* The space lacks nothing, so an address outside it was reached by a wild call. */
	bool has_all_mappings;
	struct bytes vector_state; /* As NT_FPREGSET has it. May be empty. */
	/* For what `memory` lacks: that of a process which has run on since. May be zeroed. */
	struct memory later_memory;
};

/* Bytes that were copied from `address` on. */
struct memory_copy {
	uint64_t address;
	struct bytes bytes;
};

/* For a `read` of memory. False where `bytes` are fewer than `size`. */
bool copy_start(struct bytes bytes, void *buffer, size_t size);

struct memory memory_of_copy(struct memory_copy *copy);

/* An address in the file that is mapped there. */
struct file_point {
	struct image *image; /* NULL where there is no file, or it cannot be opened. */
	uint64_t address;    /* As linked. */
	uint64_t bias;	     /* What the loader added. */
};

/* For an address of code. */
MUST_USE struct dwfind_error *thread_code_at(struct modules *modules, const struct thread *thread,
					     uint64_t address, struct file_point *point);

/* Reads a thread's memory, and the constants that only its files hold. */
struct process_reader {
	struct modules *modules;
	const struct thread *thread;
	bool has_read_later;
	struct dwfind_error *error; /* The first, which the reader's user takes. */
};

struct memory process_memory(struct process_reader *reader);

#endif
