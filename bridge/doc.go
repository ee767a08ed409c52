// Package bridge offers the workspace's operations to JavaScript as Promises, and passes the page's
// events on to it. It exists under js/wasm only: start with [Export], whose other side is web/core/runtime.ts.
//
// Only text crosses the boundary. A js.Func that blocks would freeze the page, so each one here
// starts a goroutine and returns.
package bridge
