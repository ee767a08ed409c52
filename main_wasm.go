//go:build js && wasm

// The module for browsers and Node. web/core/runtime.ts starts it.
package main

import (
	"runtime"
	"syscall/js"

	"mcpwasm/bridge"
)

func main() {
	// Never touched, this spaces out garbage collections, which in so small a heap would come several
	// times per large message.
	defer runtime.KeepAlive(make([]byte, 8<<20))
	js.Global().Get("mcpwasmReady").Invoke(bridge.Export())
	select {}
}

// goroutines lets the soak test see a leak.
//
//go:wasmexport goroutines
func goroutines() int32 { return int32(runtime.NumGoroutine()) }
