// Arguments in the registers of Go's own calling convention.
package main

type base struct{ id int32 }

type request struct {
	base
	size int64
	path string
}

var sink int
var fallback = request{base{11}, 12, "/"}

//go:noinline
func handle(r *request, count int, label string, small int8) (total int) {
	return int(r.id) + int(r.size) + count + len(label) + int(label[0]) + int(small)
}

func main() {
	sink = handle(&request{base{7}, -8, "/index"}, 9, "label", -10) + len(fallback.path)
}
