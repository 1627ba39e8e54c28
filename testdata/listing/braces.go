// Functions whose ends are hard to find. FIRST and LAST mark the lines that -L must give.
package main

import "os"

type bin struct{ used int }

//go:noinline
func (b *bin) fill(n int) interface{} { // FIRST main.(*bin).fill
	b.used += n + '}'
	return `}\
}`[n:]

} // LAST main.(*bin).fill

//go:noinline
func adder(n int) func(int) int { // FIRST main.adder
	return func(m int) int { // FIRST main.adder.func1
		println(m)
		return n + m

	} // LAST main.adder.func1

} // LAST main.adder

//go:noinline
func leaf(n int) int {
	switch {
	case n > 9:
		return n * 3
	default:
		return n
	}

} // The end of leaf.

//go:noinline
func relay(n *int) int {
	return below(n) + 1 // The call in relay.
} // The end of relay.

func below(n *int) int {
	return *n * 5
}

func main() {
	println(relay(new(int)))
	println(new(bin).fill(len(os.Args)), adder(1)(2), leaf(3))
}
