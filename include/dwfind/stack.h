/* The call stacks in a core file or a perf recording, of any machine, or in a running process. */
#ifndef DWFIND_STACK_H
#define DWFIND_STACK_H

#include <dwfind/unwind.h>
#include <sys/types.h>

/* Only one thread at a time may use a reader. The caller closes it, before freeing the context. */
struct dwfind_stack_reader;

struct dwfind_stack_options {
	size_t size; /* sizeof(struct dwfind_stack_options) */
	/* The program, where a core names none or the file has moved. May be NULL. */
	const char *program;
	const char *kernel; /* The vmlinux for a recording's kernel frames. May be NULL. */
	bool no_inlines;    /* Keep only the outermost function of each frame. */
};

/* clang-format off */
#define DWFIND_STACK_OPTIONS {sizeof(struct dwfind_stack_options), NULL, NULL, false}
/* clang-format on */

/* What a core tells of the signal that ended its process. An unknown string is NULL. */
struct dwfind_signal {
	const char *name;  /* Such as "SIGSEGV". */
	const char *code;  /* Such as "SEGV_MAPERR". */
	const char *cause; /* That code in words. */
	bool has_address;
	uint64_t address; /* Of the memory or the instruction at fault. */
	int32_t sender;	  /* The process that sent it; else 0. */
};

/* A sample of a recording, or a thread of a core or a process. */
struct dwfind_sample {
	const struct dwfind_stack *stack;
	int32_t pid;
	int32_t tid;
	const char *command; /* NULL where it is unknown. */
	const char *event;   /* NULL for a thread, and only then. */
	uint64_t time;	     /* In nanoseconds; 0 where it is unknown. */
	uint64_t period;     /* 0 where it is unknown. */
	int signal;	     /* The one that ended a core's process; else 0. */
	const struct dwfind_signal *signal_details; /* NULL where `signal` is 0. */
};

/*
 * Reads from `fd`, which may be compressed, a pipe or a recording's folder, and which the caller
 * closes after the reader. `name` is for messages, and `options` may be NULL. Fails with UNREADABLE
 * where the input is neither a core nor a recording, and with MISSING_FILE where a file in
 * `options` is needed or is of another build.
 */
DWFIND_API struct dwfind_error *dwfind_stack_reader_open(struct dwfind_context *context, int fd,
							 const char *name,
							 const struct dwfind_stack_options *options,
							 struct dwfind_stack_reader **opened);
/*
 * Stops the process for a moment, to copy its threads' registers and stacks. It runs again when
 * this returns. A child process does that, of which the caller sees no sign; it needs leave to use
 * ptrace(). Fails with UNREADABLE where that is refused, and with USAGE where `options` name a
 * file.
 */
DWFIND_API struct dwfind_error *
dwfind_stack_reader_open_process(struct dwfind_context *context, pid_t pid,
				 const struct dwfind_stack_options *options,
				 struct dwfind_stack_reader **opened);
DWFIND_API void dwfind_stack_reader_close(struct dwfind_stack_reader *reader);

/*
 * Gives the next thread, or the next sample in time order; one whose user chain was deferred comes
 * when that does. It lasts until the next call, and each `code` in it as long as the reader. At the
 * end it gives NULL, and a few warnings sum up what went wrong: missing files, short stacks, an
 * input that is cut off. After a failure, only close.
 */
DWFIND_API struct dwfind_error *dwfind_stack_reader_next(struct dwfind_stack_reader *reader,
							 const struct dwfind_sample **sample);

/*
 * Reads the variables of `code`, one of the functions in frame number `frame` of the latest sample.
 * They last until the next call on the reader. There are none without debuginfo, or without the
 * stack's memory. Fails with USAGE where the frame has no such function.
 */
DWFIND_API struct dwfind_error *
dwfind_stack_reader_values(struct dwfind_stack_reader *reader, size_t frame,
			   const struct dwfind_code *code,
			   const struct dwfind_frame_values **values);

#endif
