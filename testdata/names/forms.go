// Each function that a test names is on one line, with a tag in a comment.
package main

import (
	"os"
	"path/filepath"
)

type Queue struct{ depth int }
type Stack struct{ depth int }

//go:noinline
func handle(n int) int { return n * 3 } // handle

//go:noinline
func (q *Queue) Push(n int) int { q.depth += n; return q.depth } // queue-push

//go:noinline
func (s *Stack) Push(n int) int { s.depth -= n; return s.depth } // stack-push

//go:noinline
func pick[T any](all []T) T { return all[len(all)/2] } // pick

func main() {
	path, _ := filepath.Rel("/", pick(os.Args))
	n := len(path)
	os.Exit(handle(n) + new(Queue).Push(n) + new(Stack).Push(n))
}
