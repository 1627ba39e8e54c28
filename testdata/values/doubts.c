/* Probes that the kernel takes, but that would not show what they seem to. */
#include <stdlib.h>

struct wide { long a, b, c; };
volatile long sink;

__attribute__((noinline)) void nothing(int n) { sink = n; }
__attribute__((noinline)) double real(int n) { return sink = n; }
__attribute__((noinline)) struct wide big(int n) { return (struct wide){sink = n, n, n}; }
__attribute__((noinline)) int plain(int n) { return sink = n; }
__attribute__((noinline)) static int unheard(int n) { sink = n; return n * 7; }
__attribute__((noinline, noreturn)) void leave(int n) { exit(n); }

int main(int argc, char **argv)
{
	nothing(argc); /* before */
	int late = plain(argc); /* declared */
	unheard(late); /* after */
	leave(real(argc) + big(argc).a);
}
