package main

var sink [2]int

//go:noinline
func outer(value int) {
	sink[0] = value // its own
	inner(value)
}

func inner(value int) {
	sink[1] = value * 7 // inlined
}

func main() {
	outer(1)
}
