#include "allocation.h"

#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
	NULL_PAGES_SIZE = 64 * 1024, /* Linux maps nothing below this. */
};

void stop_if_memory_ran_out(void)
{
	if (dwfind_memory_shortages() > 0)
		exit_out_of_memory();
}

/* Capstone and libdw each use a few allocations unchecked. Any other fault takes its course. */
static void explain_fault(int number, siginfo_t *fault, void *context)
{
	(void)context;
	static const char message[] = "dwfind: error: out of memory\n";
	if (errno == ENOMEM && (uintptr_t)fault->si_addr < NULL_PAGES_SIZE) {
		(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
		_exit(EXIT_BAD_INPUT);
	}
	(void)raise(number);
}

/* A sanitizer's own handler stays. */
void watch_for_faults(void)
{
	struct sigaction old;
	struct sigaction ours = {.sa_sigaction = explain_fault,
				 .sa_flags = SA_SIGINFO | (int)SA_RESETHAND};
	if (sigaction(SIGSEGV, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
		sigaction(SIGSEGV, &ours, NULL);
}

void *allocated(void *pointer)
{
	if (!pointer)
		exit_out_of_memory();
	return pointer;
}

char *new_text_from(const char *format, va_list arguments)
{
	char *text;
	return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *new_text(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = new_text_from(format, arguments);
	va_end(arguments);
	return text;
}
