// Functions whose names end as those of source files do, and a loop that never ends.
package main

import "os"

var total int

type reader struct{ n int }

//go:noinline
func (r *reader) s() { r.n++ }

func inl(n int) int { return n * total }

//go:noinline
func c(n int) int {
	total += n
	return inl(n)
}

//go:noinline
func serve(n int) int { return c(n) + 1 }

//go:noinline
func spin() {
	for { // endless
	}
}

// The directive gives this one's file the same name.
//
//go:noinline
//line main.h:7
func h() { total++ }

//line lookalikes.go:100
func main() {
	if len(os.Args) > 2 {
		spin()
	}
	h()
	new(reader).s()
	serve(len(os.Args))
}
