// Spins in a known stack, and then in the collector, which runs on another stack.
package main

import "runtime"

var sink int

//go:noinline
func leaf(n int) { sink += n }

//go:noinline
func inner(n int) {
	for i := 0; i < n; i++ {
		sink = sink*31 + i*i*i
		if i == n/2 {
			leaf(i)
		}
	}
	leaf(sink*7 + n)
}

//go:noinline
func outer() { inner(50000000); sink++ }

func main() {
	outer()
	for i := 0; i < 300; i++ {
		runtime.GC()
	}
}
