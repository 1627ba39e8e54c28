// Aborts in C, which runs on another stack than the Go code that called it.
package main

/*
#include <signal.h>
#include <stdlib.h>

__attribute__((noinline)) int give_up(int code)
{
	signal(SIGABRT, SIG_DFL);
	if (code)
		abort();
	return code;
}
*/
import "C"

import "time"

//go:noinline
func inner(code int) int { return int(C.give_up(C.int(code))) + 1 }

//go:noinline
func outer(code int) int { return inner(code) + 1 }

//go:noinline
func spin() { for {} }

func main() {
	// This leaves other threads idle in the scheduler.
	time.Sleep(20 * time.Millisecond)
	outer(1)
	spin()
}
