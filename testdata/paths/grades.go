// A function with three returns, whose goroutines sleep inside it.
package main

import (
	"sync"
	"time"
)

//go:noinline
func grade(score int) int {
	time.Sleep(time.Millisecond)
	if score < 2 {
		return -1
	}
	if score%2 == 0 {
		time.Sleep(time.Millisecond)
		return 20
	}
	return 10
}

func main() {
	var group sync.WaitGroup
	for score := 0; score < 6; score++ {
		group.Add(1)
		go func(score int) {
			grade(score)
			group.Done()
		}(score)
	}
	group.Wait()
}
