/* With --wrap=main, it runs a program over and over, and aborts it after $STOP_AFTER ms of CPU. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
	THOUSAND = 1000,
};

int run_once(int count, char **words) __asm__("__real_main");
int run_until_stopped(int count, char **words) __asm__("__wrap_main");

int run_until_stopped(int count, char **words)
{
	long delay = strtol(getenv("STOP_AFTER") ?: "1", NULL, 10);
	struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGABRT};
	struct itimerspec when = {
		.it_value = {delay / THOUSAND, delay % THOUSAND * THOUSAND * THOUSAND}};
	timer_t timer;
	if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
	    timer_settime(timer, 0, &when, NULL) != 0)
		return EXIT_FAILURE;
	while (run_once(count, words) == 0)
		continue;
	return EXIT_FAILURE;
}
