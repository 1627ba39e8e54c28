// Panics at a function's first instruction, or with an argument at the first of a line. A deferred
// call then dumps a core.
package main

import (
	"os"
	"syscall"
	"unsafe"
)

var total int
var missing *int

//go:noinline
func first(p *int) int {
	return *p // first
}

//go:noinline
func later(p *int) int {
	total = 7
	return *p // later
}

// With the runtime's handler gone, the fault dumps a core at once.
func dump() {
	var byDefault [4]uint64
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGSEGV), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	total += *missing
}

func main() {
	// The tests would take the words of a panic for a sanitizer's.
	os.Stderr.Close()
	if os.Getenv("GOTRACEBACK") != "crash" {
		defer dump()
	}
	if len(os.Args) > 1 {
		total = later(missing) // calls later
	} else {
		total = first(missing) // calls first
	}
}
