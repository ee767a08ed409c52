//go:build js && wasm

// The module for browsers and Node. web/core/runtime.ts starts it.
package main

import (
	"syscall/js"

	"mcpwasm/bridge"
)

func main() {
	js.Global().Get("mcpwasmReady").Invoke(bridge.Export())
	select {}
}
