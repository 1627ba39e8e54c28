/*
 * Runs an x86-64 program that is not a PIE, with a breakpoint at each address on standard input,
 * which come in ascending order. Prints "ADDRESS FLAGS COUNT" for the status flags seen at each.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MOST_BREAKPOINTS = 8192,
	STATUS_FLAGS = 0x8c5,
	INT3 = 0xcc,
};

static struct breakpoint {
	unsigned long address;
	unsigned char replaced;
	unsigned counts[STATUS_FLAGS + 1];
} breakpoints[MOST_BREAKPOINTS];
static size_t breakpoint_count;

static unsigned char swap_byte(pid_t child, unsigned long address, unsigned char byte)
{
	long word = ptrace(PTRACE_PEEKTEXT, child, address, NULL);
	if (ptrace(PTRACE_POKETEXT, child, address, (word & ~0xffL) | byte) != 0)
		err(1, "cannot write at %lx", address);
	return (unsigned char)word;
}

static int by_address(const void *address, const void *breakpoint)
{
	unsigned long a = *(const unsigned long *)address;
	unsigned long b = ((const struct breakpoint *)breakpoint)->address;
	return (a > b) - (a < b);
}

static void count_and_step(pid_t child)
{
	struct user_regs_struct registers;
	ptrace(PTRACE_GETREGS, child, NULL, &registers);
	unsigned long address = --registers.rip;
	struct breakpoint *hit =
		bsearch(&address, breakpoints, breakpoint_count, sizeof(*breakpoints), by_address);
	if (!hit)
		errx(1, "the program stopped at %lx, which has no breakpoint", address);
	hit->counts[registers.eflags & STATUS_FLAGS]++;
	swap_byte(child, address, hit->replaced);
	ptrace(PTRACE_SETREGS, child, NULL, &registers);
	ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
	waitpid(child, NULL, 0);
	swap_byte(child, address, INT3);
}

int main(int count, char **arguments)
{
	if (count != 2)
		errx(2, "usage: read_flags PROGRAM <ADDRESSES");
	pid_t child = fork();
	if (child == 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execv(arguments[1], arguments + 1);
		err(1, "cannot run %s", arguments[1]);
	}
	waitpid(child, NULL, 0);
	for (char line[32]; fgets(line, sizeof(line), stdin);) {
		if (breakpoint_count == MOST_BREAKPOINTS)
			errx(2, "more than %d addresses", MOST_BREAKPOINTS);
		struct breakpoint *added = &breakpoints[breakpoint_count++];
		added->address = strtoul(line, NULL, 16);
		added->replaced = swap_byte(child, added->address, INT3);
	}
	int status = 0;
	while (ptrace(PTRACE_CONT, child, NULL, NULL) == 0 && waitpid(child, &status, 0) == child &&
	       WIFSTOPPED(status))
		count_and_step(child);
	for (const struct breakpoint *at = breakpoints; at < breakpoints + breakpoint_count; at++)
		for (unsigned flags = 0; flags <= STATUS_FLAGS; flags++)
			if (at->counts[flags])
				printf("%lx %x %u\n", at->address, flags, at->counts[flags]);
	return status != 0;
}
