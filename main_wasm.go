//go:build js && wasm

// The module for browsers and Node. web/core/runtime.ts starts it.
package main

import (
	"runtime"
	"syscall/js"

	"mcpwasm/bridge"
)

// Never touched, ballast spaces out garbage collections, which in so small a heap would come several times per
// large message.
var ballast []byte //nolint:unused // Holding it is its use.

func main() {
	// Allocating it now would start a collection, and have the host compile the collector, before the first request.
	runtime.SetFinalizer(new([32]byte), func(*[32]byte) { ballast = make([]byte, 8<<20) })
	js.Global().Get("mcpwasmReady").Invoke(bridge.Export())
	select {}
}

// goroutines lets the soak test see a leak.
//
//go:wasmexport goroutines
func goroutines() int32 { return int32(runtime.NumGoroutine()) } //nolint:unused // The host calls it.
