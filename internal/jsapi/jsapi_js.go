// Package jsapi wraps syscall/js so that exceptions become errors and Promises can be waited for.
package jsapi

import (
	"context"
	"sync"
	"syscall/js"
	"unsafe"
)

// Thrown is an exception or a rejection. JavaScript allows any value to be one.
type Thrown struct{ Value js.Value }

func (t Thrown) Error() string {
	if message := Text(t.Value, "message"); message != "" {
		return message
	}
	text, err := Try(func() js.Value { return js.Global().Get("String").Invoke(t.Value) })
	if err != nil {
		return "unknown error"
	}
	return text.String()
}

// Try returns what call throws as a [Thrown], and any other panic of syscall/js as it is.
func Try(call func() js.Value) (value js.Value, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case js.Error:
			err = Thrown{cause.Value}
		case error:
			err = cause
		default:
			err = Thrown{js.ValueOf(cause)}
		}
	}()
	return call(), nil
}

// Text follows a path of properties to a string, and returns "" where there is none.
func Text(value js.Value, path ...string) string {
	for _, name := range path {
		if value.Type() != js.TypeObject {
			return ""
		}
		value = property(value, name)
	}
	if value.Type() != js.TypeString {
		return ""
	}
	return value.String()
}

// property goes through Reflect.get, because a getter that throws under Value.Get cannot be recovered from.
func property(object js.Value, name string) js.Value {
	value, _ := Try(func() js.Value { return reflectGet.Invoke(object, name) })
	return value
}

// String hands UTF-8 to JavaScript, which decodes it straight from the instance's memory.
func String(text []byte) js.Value {
	return js.ValueOf(unsafe.String(unsafe.SliceData(text), len(text)))
}

type settlement struct {
	value     js.Value
	fulfilled bool
}

var (
	promise         = js.Global().Get("Promise")
	abortController = js.Global().Get("AbortController")
	reflectGet      = js.Global().Get("Reflect").Get("get")

	waitersMu  sync.Mutex
	waiters    = map[int]chan settlement{}
	lastWaiter int

	// One js.Func serves every Await, so that a Promise that never settles leaks nothing.
	settle = js.FuncOf(func(_ js.Value, args []js.Value) any {
		waitersMu.Lock()
		defer waitersMu.Unlock()
		id := args[0].Int()
		if waiter := waiters[id]; waiter != nil {
			delete(waiters, id)
			waiter <- settlement{append(args, js.Undefined())[2], args[1].Bool()}
		}
		return nil
	})
)

// Await runs call and waits for its value, which may be a Promise. Never call it on a js.Func's own goroutine.
func Await(ctx context.Context, call func() js.Value) (js.Value, error) {
	value, err := Try(call)
	if err != nil || value.Type() != js.TypeObject || property(value, "then").Type() != js.TypeFunction {
		return value, err
	}
	waiter := make(chan settlement, 1)
	waitersMu.Lock()
	lastWaiter++
	id := lastWaiter
	waiters[id] = waiter
	waitersMu.Unlock()
	defer func() {
		waitersMu.Lock()
		defer waitersMu.Unlock()
		delete(waiters, id)
	}()

	if _, err := Try(func() js.Value {
		return value.Call("then", settle.Call("bind", nil, id, true), settle.Call("bind", nil, id, false))
	}); err != nil {
		return js.Undefined(), err
	}
	select {
	case settled := <-waiter:
		if !settled.fulfilled {
			return js.Undefined(), Thrown{settled.value}
		}
		return settled.value, nil
	case <-ctx.Done():
		return js.Undefined(), context.Cause(ctx)
	}
}

// NewPromise returns a pending Promise with the functions that settle it.
func NewPromise() (pending, resolve, reject js.Value) {
	executor := js.FuncOf(func(_ js.Value, args []js.Value) any {
		resolve, reject = args[0], args[1]
		return nil
	})
	defer executor.Release()
	pending = promise.New(executor)
	return pending, resolve, reject
}

// Controllers is the Set of the AbortControllers in use. The host aborts them if the instance dies.
var Controllers = js.Global().Get("Set").New()

// AbortSignal returns a signal that is aborted when ctx ends, unless release was called first.
func AbortSignal(ctx context.Context) (signal js.Value, release func()) {
	controller := abortController.New()
	Controllers.Call("add", controller)
	detach := context.AfterFunc(ctx, func() {
		Controllers.Call("delete", controller)
		_, _ = Try(func() js.Value { return controller.Call("abort") })
	})
	return controller.Get("signal"), func() {
		if detach() {
			Controllers.Call("delete", controller)
		}
	}
}
