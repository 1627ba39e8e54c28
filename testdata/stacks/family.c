/*
 * For sampling. Each of its tasks burns time in a function of its own: a thread, a forked child,
 * and the parent, which also reads the clock and then runs the program in its arguments.
 */
#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

volatile unsigned long sink;

KEEP void burn(void)
{
	for (int i = 0; i < 20000000; i++)
		sink += i;
}

KEEP void *in_thread(void *argument)
{
	burn();
	sink++;
	return argument;
}

KEEP void in_child(void)
{
	burn();
	sink++;
}

KEEP void read_clock(void)
{
	struct timespec now;
	for (int i = 0; i < 500000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
	sink++;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	if (fork() == 0) {
		in_child();
		return 0;
	}
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	read_clock();
	wait(NULL);
	return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
