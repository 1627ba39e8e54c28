// Strings that end in no NUL.
package main

import "os"

//go:noinline
func greet(whole []byte, part string) bool {
	return whole[0] == part[0]
}

func main() {
	text := []byte("longer_than_the_small_buffer." + os.Args[0])
	greet(text[:28], string(text)[7:11])
}
