package fetchtransport

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall/js"
	"testing"

	"mcpwasm/internal/jsapi"
	"mcpwasm/internal/jsapi/jstest"
	"mcpwasm/mcp"
)

func script(source string) js.Value { return jstest.Eval("(" + source + ")") }

// `make test-browser` starts the sample server, on another origin than this page's.
func TestThePagesFetchReachesARealServer(t *testing.T) {
	origin := os.Getenv("SAMPLE_ORIGIN")
	for path, revision := range map[string]string{"/mcp": "2026-07-28", "/mcp/": "2025-11-25", "/sse": "2024-11-05"} {
		options := Options{URL: origin + path, Fetcher: FollowRedirects(NewJSFetcher(js.Global().Get("fetch")))}
		connection, err := Dial(t.Context(), options, mcp.Options{Revision: revision})
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		list, err := connection.ListTools(t.Context())
		if err != nil || list.ByName["position_size"] == nil || connection.Server().Revision != revision {
			t.Errorf("%s: got %+v, %v at revision %s", path, list, err, connection.Server().Revision)
		}
		connection.Close(t.Context())
	}
}

func TestEventsAreReadWhileTheStreamIsOpen(t *testing.T) {
	server := script(`{
		fetch(url, init) {
			this.init = init;
			this.cancelled = new Promise((resolve) => { this.noteCancel = resolve });
			const stream = new ReadableStream({ start: (controller) => { this.controller = controller }, cancel: () => this.noteCancel() });
			return new Response(stream, { headers: { "Content-Type": "text/event-stream" } });
		},
		send(text) { this.controller.enqueue(new TextEncoder().encode(text)) },
	}`)
	response, err := NewJSFetcher(server.Get("fetch").Call("bind", server)).Fetch(t.Context(), &Request{Method: "GET", URL: "https://broker.example/"})
	if err != nil || !response.isEventStream() || jsapi.Text(server, "init", "redirect") != "manual" {
		t.Fatalf("got %+v, %v", response, err)
	}
	server.Call("send", "data: one\n\ndata: t")
	seen := ""
	if err := readEvents(response.Body, &cursor{}, 100, func(events []event) bool {
		seen += string(events[0].data) + " "
		server.Call("send", "wo\n\n")
		return seen != "one "
	}); err != nil || seen != "one two " {
		t.Errorf("saw %q, %v", seen, err)
	}
	response.close()
	if _, err := jsapi.Await(t.Context(), func() js.Value { return server.Get("cancelled") }); err != nil {
		t.Error("the reader was not released:", err)
	}
}

func TestNoFetchPanics(t *testing.T) {
	for _, fetch := range []string{
		`() => { throw 7 }`, `() => Promise.reject()`, `async () => null`, `() => ({ status: "fine" })`, `"not a function"`,
		`async () => { throw { get message() { throw 1 } } }`,
	} {
		if _, err := NewJSFetcher(script(fetch)).Fetch(t.Context(), &Request{Method: "GET", URL: "https://broker.example/"}); !mcp.HasCode(err, mcp.CodeNetwork) {
			t.Errorf("%s: got %v", fetch, err)
		}
	}
}

func TestEndingTheContextEndsARead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	response, err := NewJSFetcher(script(`() => new Response(new ReadableStream())`)).Fetch(ctx, &Request{Method: "GET", URL: "https://broker.example/"})
	if err != nil {
		t.Fatal(err)
	}
	defer response.close()
	go cancel()
	if _, err := io.ReadAll(response.Body); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
