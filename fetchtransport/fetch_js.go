package fetchtransport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"syscall/js"

	"mcpwasm/internal/jsapi"
	"mcpwasm/internal/rawjson"
)

var (
	fromEntries  = js.Global().Get("Object").Get("fromEntries")
	stringify    = js.Global().Get("JSON").Get("stringify")
	jsUint8Array = js.Global().Get("Uint8Array")
)

// NewJSFetcher returns a Fetcher over a JavaScript function like fetch.
func NewJSFetcher(fetch js.Value) Fetcher {
	return FetcherFunc(func(caller context.Context, request *Request) (*Response, error) {
		ctx, cancel := context.WithCancel(caller)
		signal, release := jsapi.AbortSignal(ctx)
		body := &jsBody{ctx: ctx, cancel: cancel, release: release}
		response := &Response{Header: Header{}, Body: body}
		value, err := jsapi.Await(ctx, func() js.Value { return fetch.Invoke(request.URL, requestInit(request, signal)) })
		if err == nil {
			_, err = jsapi.Try(func() js.Value { return readResponse(value, response, body) })
		}
		if err != nil {
			cancel()
			return nil, fetchFailure(caller, request.URL, err)
		}
		return response, nil
	})
}

func requestInit(request *Request, signal js.Value) js.Value {
	headers := make(map[string][]byte, len(request.Header))
	for name, value := range request.Header {
		headers[name] = rawjson.Quote(value)
	}
	fixed := `{"redirect":"manual"}`
	if request.NoCORS {
		fixed = `{"mode":"no-cors","credentials":"omit"}` // Fetch refuses "manual" in this mode.
	}
	init := jsapi.Parse(rawjson.Object(fixed).With("method", rawjson.Quote(request.Method)).With("headers", rawjson.FromMap(headers)))
	init.Set("signal", signal)
	if request.Body != nil {
		init.Set("body", jsapi.String(request.Body))
	}
	if request.Method == "GET" {
		// Chromium's cache makes a second GET of a URL wait for the first, which for a stream is long.
		init.Set("cache", "no-store")
	}
	return init
}

func readResponse(value js.Value, response *Response, body *jsBody) js.Value {
	response.Status = value.Get("status").Int()
	scanner := rawjson.Scan([]byte(stringify.Invoke(fromEntries.Invoke(value.Get("headers"))).String()))
	for name := range scanner.Members() {
		response.Header[string(name)] = rawjson.String(scanner.Value())
	}
	if stream := value.Get("body"); stream.Truthy() {
		body.reader = stream.Call("getReader")
	} else {
		body.ended = true
	}
	return value
}

func fetchFailure(ctx context.Context, url string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	thrown, _ := errors.AsType[jsapi.Thrown](err)
	// Node's TypeError says only "fetch failed"; its cause says why.
	code := jsapi.Text(thrown.Value, "cause", "code")
	failure := unreachable(url, cmp.Or(jsapi.Text(thrown.Value, "cause", "message"), code, err.Error()))
	failure.MayHaveRun = code != "ECONNREFUSED" && code != "ENOTFOUND"
	return failure
}

// jsBody reads a ReadableStream.
type jsBody struct {
	ctx     context.Context
	cancel  context.CancelFunc
	release func()
	reader  js.Value
	ended   bool
	unread  []byte
}

func (b *jsBody) nextChunk() ([]byte, error) {
	if b.ended {
		return nil, io.EOF
	}
	read, err := jsapi.Await(b.ctx, func() js.Value { return b.reader.Call("read") })
	if err != nil {
		return nil, err
	}
	if b.ended = read.Get("done").Truthy(); b.ended {
		return b.nextChunk()
	}
	value := read.Get("value")
	if !value.InstanceOf(jsUint8Array) {
		return nil, errors.New("the response body is not a stream of bytes")
	}
	chunk := make([]byte, value.Length())
	js.CopyBytesToGo(chunk, value)
	return chunk, nil
}

func (b *jsBody) Read(into []byte) (count int, err error) {
	for len(b.unread) == 0 && err == nil {
		b.unread, err = b.nextChunk()
	}
	count = copy(into, b.unread)
	b.unread = b.unread[count:]
	return count, err
}

func (b *jsBody) Close() error {
	if b.ended {
		b.release()
	}
	b.cancel()
	if !b.ended {
		// An injected fetch may ignore the signal. With its context ended, Await only swallows the outcome.
		_, _ = jsapi.Await(b.ctx, func() js.Value { return b.reader.Call("cancel") })
	}
	return nil
}
