#include "stack/signals.h"

#include "base/error.h"

#include <signal.h>

#define NAMED(signal) [signal] = #signal
#define CAUSE(signal, code, words)                                                                 \
	{                                                                                          \
		signal, code, #code, words                                                         \
	}

/* Older C libraries lack these. */
#ifndef SEGV_CPERR
#define SEGV_CPERR 10
#endif
#ifndef SYS_SECCOMP
#define SYS_SECCOMP 1
#endif

static const char *const names[] = {
	NAMED(SIGHUP),	  NAMED(SIGINT),   NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
	NAMED(SIGABRT),	  NAMED(SIGBUS),   NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
	NAMED(SIGSEGV),	  NAMED(SIGUSR2),  NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
	NAMED(SIGCHLD),	  NAMED(SIGCONT),  NAMED(SIGSTOP), NAMED(SIGTSTP), NAMED(SIGTTIN),
	NAMED(SIGTTOU),	  NAMED(SIGURG),   NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGVTALRM),
	NAMED(SIGPROF),	  NAMED(SIGWINCH), NAMED(SIGIO),   NAMED(SIGPWR),  NAMED(SIGSYS),
	NAMED(SIGSTKFLT),
};

static const struct cause {
	int signal; /* 0 for any. */
	int code;
	const char *name;
	const char *words;
} causes[] = {
	CAUSE(0, SI_USER, "sent by a process"),
	CAUSE(0, SI_TKILL, "sent by a process"),
	CAUSE(0, SI_QUEUE, "sent by a process"),
	CAUSE(0, SI_TIMER, "a timer expired"),
	/* x86 tells no more of a general protection fault. */
	CAUSE(SIGSEGV, SI_KERNEL, "a malformed or misaligned address, or a privileged instruction"),
	CAUSE(0, SI_KERNEL, "sent by the kernel"),
	CAUSE(SIGSEGV, SEGV_MAPERR, "nothing is mapped there"),
	CAUSE(SIGSEGV, SEGV_ACCERR, "the mapping forbids that access"),
	CAUSE(SIGSEGV, SEGV_BNDERR, "a bounds check failed"),
	CAUSE(SIGSEGV, SEGV_PKUERR, "a protection key forbids that access"),
	CAUSE(SIGSEGV, SEGV_MTEAERR, "a memory tag differed at some earlier access"),
	CAUSE(SIGSEGV, SEGV_MTESERR, "the memory tag differs"),
	CAUSE(SIGSEGV, SEGV_CPERR, "a check of control flow failed"),
	CAUSE(SIGBUS, BUS_ADRALN, "the address is misaligned"),
	CAUSE(SIGBUS, BUS_ADRERR, "nothing backs the page, as past the end of a file"),
	CAUSE(SIGBUS, BUS_OBJERR, "a hardware error"),
	CAUSE(SIGBUS, BUS_MCEERR_AR, "the memory has failed"),
	CAUSE(SIGBUS, BUS_MCEERR_AO, "the memory has failed"),
	CAUSE(SIGFPE, FPE_INTDIV, "integer division by zero, or one that overflows"),
	CAUSE(SIGFPE, FPE_INTOVF, "integer overflow"),
	CAUSE(SIGFPE, FPE_FLTDIV, "floating-point division by zero"),
	CAUSE(SIGFPE, FPE_FLTOVF, "floating-point overflow"),
	CAUSE(SIGFPE, FPE_FLTUND, "floating-point underflow"),
	CAUSE(SIGFPE, FPE_FLTRES, "an inexact floating-point result"),
	CAUSE(SIGFPE, FPE_FLTINV, "an invalid floating-point operation"),
	CAUSE(SIGILL, ILL_ILLOPC, "an illegal instruction"),
	CAUSE(SIGILL, ILL_ILLOPN, "an illegal instruction or operand"),
	CAUSE(SIGILL, ILL_ILLADR, "an illegal addressing mode"),
	CAUSE(SIGILL, ILL_ILLTRP, "an illegal trap"),
	CAUSE(SIGILL, ILL_PRVOPC, "a privileged instruction"),
	CAUSE(SIGILL, ILL_PRVREG, "a privileged register"),
	CAUSE(SIGTRAP, TRAP_BRKPT, "a breakpoint or a trap instruction"),
	CAUSE(SIGTRAP, TRAP_TRACE, "a single step"),
	CAUSE(SIGTRAP, TRAP_HWBKPT, "a hardware breakpoint"),
	CAUSE(SIGSYS, SYS_SECCOMP, "a seccomp filter forbids the system call"),
};

static bool has_fault_address(int signal, int code)
{
	if (signal == SIGSEGV && (code == SEGV_MTEAERR || code == SEGV_CPERR))
		return false;
	return code > 0 && code != SI_KERNEL &&
	       (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
		signal == SIGTRAP || signal == SIGSYS);
}

struct dwfind_signal signal_describe(const struct arch *arch, int number, struct bytes info)
{
	struct dwfind_signal signal = {.name = (size_t)number < COUNT_OF(names) ? names[number]
										: NULL};
	struct cursor fields = cursor_over(info, arch->big_endian);
	int noted = (int)cursor_u32(&fields);
	cursor_u32(&fields); /* si_errno */
	int code = (int)cursor_u32(&fields);
	cursor_take(&fields, arch->address_size - sizeof(uint32_t));
	struct cursor sender = fields;
	uint64_t address = cursor_uint(&fields, arch->address_size);
	if (fields.failed || noted != number)
		return signal;

	for (const struct cause *each = causes; each < causes + COUNT_OF(causes); each++) {
		if (each->code == code && (!each->signal || each->signal == number)) {
			signal.code = each->name;
			signal.cause = each->words;
			break;
		}
	}
	signal.has_address = has_fault_address(number, code);
	signal.address = signal.has_address ? address : 0;
	if (code == SI_USER || code == SI_TKILL || code == SI_QUEUE)
		signal.sender = (int32_t)cursor_u32(&sender);
	return signal;
}
