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

type Reply struct {
	Ok    bool
	Text  string
	Price float64
	Code  int16
}

//go:noinline
func reply(length int, done func()) Reply {
	done()
	return Reply{true, "answered"[:length], 0.5, -7}
}

func main() {
	take("sliced here"[:6], []int{1, -2, 3, 4}[:3], &Point{3, -4})
	nested([]string{"one", ""}, &Order{"Ada", []Point{{1, 2}}, 2.5, true})
	sink += len(reply(6, func() { sink++ }).Text)
}
