// Goroutines that sleep inside a call, and wake on another thread with a stack that has moved.
package main

import (
	"runtime"
	"sync"
	"time"
)

//go:noinline
func grow(depth int) int {
	var room [512]byte
	if depth == 0 {
		return 0
	}
	room[depth] = 1
	return grow(depth-1) + int(room[depth/2])
}

//go:noinline
func serve(ticket int) int {
	time.Sleep(time.Duration(ticket) * time.Millisecond)
	grow(100)
	return 1000 + ticket
}

func main() {
	runtime.GOMAXPROCS(4)
	var group sync.WaitGroup
	for ticket := 1; ticket <= 20; ticket++ {
		group.Add(1)
		go func(ticket int) {
			serve(ticket)
			// A goroutine that ends while locked takes its thread with it.
			runtime.LockOSThread()
			group.Done()
		}(ticket)
	}
	group.Wait()
}
