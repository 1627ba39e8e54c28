// Variables that Go keeps on the heap, and calls "&name".
package main

//go:noinline
func each(f func(int)) { f(1) }

var kept *int

//go:noinline
func keep(n int) int {
	kept = &n
	*kept += 5
	each(func(int) {})
	return n // n has changed on the heap
}

func main() {
	t := 1000
	each(func(i int) {
		t += i // t is captured
	})
	println(t, keep(40))
}
