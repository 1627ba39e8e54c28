/* What an ELF core file holds: memory, threads and notes. It may be cut off. */
#ifndef STACK_CORE_FILE_H
#define STACK_CORE_FILE_H

#include "base/vector.h"
#include "stack/machine.h"

#include <libelf.h>

enum {
	COMMAND_SIZE = 16,
};

struct core_segment {
	uint64_t address;
	uint64_t size;
	bool is_executable;
	struct bytes dumped; /* From its start. Often empty for a mapped file. */
};

struct core_thread {
	int32_t tid;
	int signal;
	struct registers registers;
	struct bytes signal_info; /* NT_SIGINFO and NT_FPREGSET. Either may be empty. */
	struct bytes vector_state;
};

struct core_file {
	Elf *elf;
	const struct arch *arch;
	VECTOR(struct core_segment) segments; /* By address. */
	VECTOR(struct core_thread) threads;
	struct bytes auxiliary_vector;
	struct bytes mapped_files; /* The NT_FILE note. */
	int32_t pid;
	char command[COMMAND_SIZE + 1];
	bool is_cut_off;
};

/* For the memory of a kernel, in any format. */
MUST_USE struct dwfind_error *core_refuse_kernel(void);

/* Fills a zeroed struct, which is to be released also after a failure. */
MUST_USE struct dwfind_error *core_file_read(int fd, struct core_file *core);
void core_file_release(struct core_file *core);

const struct core_segment *core_segment_at(const struct core_file *core, uint64_t address);
/* The dumped bytes from `address` to the end of its segment. */
struct bytes core_bytes_at(const struct core_file *core, uint64_t address);
struct memory core_memory(struct core_file *core);
/* An AT_* value, or 0. */
uint64_t core_auxiliary_value(const struct core_file *core, uint64_t type);

#endif
