// The tests know what main() passes.
package main

import "runtime"

type Name string
type Point struct{ X, Y int32 }
type Order struct {
	Customer Name
	Points   []Point
	Price    float64
	Paid     bool
}

// The test's debugger follows only the first thread.
func init() { runtime.LockOSThread() }

var sink int

//go:noinline
func take(name string, numbers []int, point *Point) {
	sink += len(name) + int(name[0]) + len(numbers) + cap(numbers) + numbers[0] + int(point.X)
}

//go:noinline
func nested(words []string, order *Order) {
	sink += len(words) + len(words[0]) + len(order.Points)
}

func main() {
	take("sliced here"[:6], []int{1, -2, 3, 4}[:3], &Point{3, -4})
	nested([]string{"one", ""}, &Order{"Ada", []Point{{1, 2}}, 2.5, true})
}
