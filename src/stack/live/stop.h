/*
 * Stops the threads of a process, copies what their stacks need, and lets them go.
 *
 * A helper process does it, in our memory and a process group of its own. So it finishes though we
 * are stopped or killed, and no wait() of the caller's sees the threads. Should the helper die, the
 * kernel lets them go: they were seized, which sends no signal, and their stops are never reaped,
 * which would drop the signal that one was about to get.
 */
#ifndef STACK_LIVE_STOP_H
#define STACK_LIVE_STOP_H

#include "stack/machine.h"
#include "target/process_files.h"

enum {
	FLOAT_STATE_SIZE = 1024,
	THREAD_NAME_SIZE = 64,
	/* What each thread is sure to have copied of its stack. */
	STACK_SHARE = 32 << 10,
	STOP_SECONDS = 5,
};

enum thread_state {
	THREAD_GONE,
	THREAD_SEIZED, /* In the end, one that ran on in the kernel. */
	THREAD_STOPPED,
	/* It sleeps where no signal wakes it, and shows only its stack pointer and address. */
	THREAD_BLOCKED,
};

struct live_thread {
	pid_t tid;
	enum thread_state state;
	int pending_signal;
	struct registers registers;
	char name[THREAD_NAME_SIZE];
	size_t float_size;
	uint8_t float_state[FLOAT_STATE_SIZE]; /* NT_FPREGSET */
};

struct copied_memory {
	uint64_t address;
	struct bytes bytes;
};

/* The helper may allocate nothing, so each of these has its room beforehand. */
struct stop {
	const struct arch *arch;
	int task_folder;
	int maps_file;
	const process_mapping_list *mappings; /* From before the stop. */
	struct range_span wanted;	      /* Memory to copy besides the tops of the stacks. */

	VECTOR(struct live_thread) threads;
	VECTOR(struct copied_memory) copies;
	VECTOR(uint8_t) memory;
	VECTOR(char) maps;

	enum {
		STOP_UNFINISHED,
		STOP_DONE,
		STOP_REFUSED,
		STOP_OUT_OF_ROOM,
	} outcome;
	pid_t refused_tid;
	int refusal; /* An errno value. */
	uint64_t nanoseconds;
};

/* Fails only where the helper cannot start; see `outcome`. */
MUST_USE struct dwfind_error *stop_and_copy(struct stop *stop);

/* Gives how many bytes from the start could be read. */
size_t read_process_memory(pid_t tid, uint64_t address, void *buffer, size_t size);

#endif
