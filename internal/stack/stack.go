// Package stack spares a new goroutine the repeated doubling of its stack, which is slow in WebAssembly.
package stack

// Grow makes room for a whole request at once, while there is next to nothing to move.
func Grow() { reserve(0) }

//go:noinline
func reserve(index int) byte {
	if index == 0 {
		return 0
	}
	var frame [10 << 10]byte
	return frame[index]
}
