// Prints its own stack as Go's runtime sees it, from inside inlined calls. With an argument, it
// then crashes there.
package main

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

type order struct{ amount int }

var total int
var missing *int

//go:noinline
func report() {
	var addresses [16]uintptr
	frames := runtime.CallersFrames(addresses[:runtime.Callers(2, addresses[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		println(frame.Function, frame.File, frame.Line)
	}
	if len(os.Args) > 1 {
		// With the runtime's handler gone, the fault dumps a core at once.
		var byDefault [4]uint64
		syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGSEGV), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
		total += *missing // crash
	}
}

func audit(o *order) {
	if o.amount == 7 {
		report()
	}
}

func (o *order) book() {
	total += o.amount
	audit(o)
}

//go:noinline
func serve(amount int) int {
	var scratch [2048]int
	for i := range scratch {
		scratch[i] = amount + i
	}
	o := order{scratch[total%2048] - total%2048}
	if amount%2 == 0 {
		return -1 // even
	}
	o.book()
	return 2 * amount // odd
}

type ledger struct{ amounts []int }

//go:noinline
func (l *ledger) carry() { total++ }

// After the first call, l is loaded again by code that has the line of the second.
//
//go:noinline
func (l *ledger) settle(amount int) {
	if amount == 3 {
		l.carry()
	}
	l.carry() // after a join
}

//go:noinline
func (l *ledger) enter(amount int) {
	amounts := l.amounts
	l.amounts = append(amounts, amount) // in pieces
}

func main() {
	var book ledger
	done := make(chan int)
	for amount := 0; amount < 10; amount++ {
		go func(amount int) { done <- serve(amount) }(amount)
		<-done
		book.settle(amount)
		book.enter(amount)
	}
}
