/*
 * usage: hung MODE [COUNT]
 * Prints a line once its threads are in place, and ends when its input does.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

struct job {
	int number;
	const char *title;
};

static atomic_long ready, sent, received, longest_gap;
static atomic_bool is_over;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_t receiver;
static volatile long sink;

KEEP void take_lock(struct job *job, int ticket)
{
	ready++;
	pthread_mutex_lock(&held);
	sink += job->number + ticket;
}

KEEP void *locker(void *unused)
{
	struct job *job = malloc(sizeof(*job));
	*job = (struct job){42, "payroll"};
	take_lock(job, 7);
	return unused;
}

KEEP void *spinner(void *unused)
{
	for (ready++; !is_over;)
		;
	return unused;
}

KEEP void handler(int number)
{
	for (ready++;;)
		pause();
}

KEEP void *on_other_stack(void *unused)
{
	sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
	raise(SIGUSR1);
	return unused;
}

KEEP void descend(int depth)
{
	volatile char room[4096];
	room[0] = 1;
	if (depth > 1)
		descend(depth - 1);
	else if (++ready)
		pause();
	sink += room[0];
}

KEEP void *deep(void *unused)
{
	descend(500);
	return unused;
}

/* No signal but SIGKILL wakes the parent of a vfork(). */
KEEP void *unstoppable(void *unused)
{
	if (vfork() == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (ready++;;)
			pause();
	}
	sink++;
	return unused;
}

static void count_signal(int number)
{
	received++;
}

/* Real-time signals are queued, so each must arrive. */
KEEP void *sender(void *unused)
{
	for (ready++; !is_over; usleep(100))
		sent += pthread_kill(receiver, SIGRTMIN) == 0;
	return unused;
}

KEEP void *brief(void *unused)
{
	return unused;
}

KEEP void *spawner(void *unused)
{
	for (ready++; !is_over;) {
		pthread_t thread;
		pthread_create(&thread, NULL, brief, NULL);
		pthread_join(thread, NULL);
	}
	return unused;
}

static long microseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

KEEP void *watcher(void *unused)
{
	ready++;
	for (long last = microseconds(); !is_over; usleep(50)) {
		long now = microseconds();
		if (now - last > longest_gap)
			longest_gap = now - last;
		last = now;
	}
	return unused;
}

static pthread_t start(void *(*run)(void *), const char *name)
{
	pthread_t thread;
	long before = ready;
	pthread_create(&thread, NULL, run, NULL);
	pthread_setname_np(thread, name);
	while (ready == before)
		usleep(100);
	return thread;
}

/* Answers each line with the longest time, in microseconds, for which the watcher has not run. */
KEEP void *serve(void *unused)
{
	printf("ready\n");
	fflush(stdout);
	for (char line[16]; fgets(line, sizeof(line), stdin); fflush(stdout))
		printf("%ld\n", atomic_exchange(&longest_gap, 0));
	is_over = 1;
	for (int tries = 0; receiver && tries < 2000 && (!tries || received != sent); tries++)
		usleep(1000);
	printf("%ld %ld\n", (long)sent, (long)received);
	exit(0);
}

int main(int argc, char **argv)
{
	const char *mode = argv[1];
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	pthread_mutex_lock(&held);
	if (strcmp(mode, "watched") == 0)
		start(watcher, "watcher");
	for (int i = 0; i < (argc > 2 ? atoi(argv[2]) : 1); i++)
		start(locker, "locker");

	if (strcmp(mode, "varied") == 0) {
		start(spinner, "spin\033[1m\nner");
		start(on_other_stack, "handling");
		start(deep, "deep");
		start(unstoppable, "unstoppable");
	} else if (strcmp(mode, "signals") == 0) {
		signal(SIGRTMIN, count_signal);
		receiver = start(locker, "receiver");
		start(sender, "sender");
	} else if (strcmp(mode, "churn") == 0) {
		start(spawner, "spawner");
	} else if (strcmp(mode, "headless") == 0) {
		pthread_t thread;
		pthread_create(&thread, NULL, serve, NULL);
		pthread_exit(NULL);
	}
	serve(NULL);
}
