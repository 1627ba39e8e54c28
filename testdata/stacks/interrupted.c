/* For sampling. Its time goes to a signal handler that stands on: victim, main. */
#include <signal.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

volatile unsigned long sink;

KEEP void handler(int signal_number)
{
	for (int i = 0; i < 50000000; i++)
		sink += signal_number;
	_exit(0);
}

KEEP void victim(void)
{
	*(volatile int *)sink = 1;
}

int main(void)
{
	signal(SIGSEGV, handler);
	victim();
	return sink;
}
