package workspace

import (
	"context"
	"testing"

	"mcpwasm/fetchtransport"
)

func TestTrafficIsGatheredOnlyWhileItsUserListens(t *testing.T) {
	w := New(Options{})
	server := &record{settings: settings{ID: "s", URL: "https://broker.example/mcp", Headers: map[string]string{"X-Key": "secret"}}}
	l := w.newLink(w.resolve(server, "ann"), &passingGrant{})
	request, response := &fetchtransport.Request{Method: "POST", URL: server.URL}, &fetchtransport.Response{Status: 200}
	observed := l.observed(fetchtransport.FetcherFunc(func(context.Context, *fetchtransport.Request) (*fetchtransport.Response, error) {
		return response, nil
	}))
	expect := func(when string, wanted bool) {
		t.Helper()
		allocations := testing.AllocsPerRun(20, func() {
			_, _ = observed.Fetch(t.Context(), request)
			if traced := l.tracer() != nil; traced != wanted {
				t.Fatalf("%s, messages are traced: %v", when, traced)
			}
		})
		if gathered := allocations > 0; gathered != wanted {
			t.Errorf("%s, an exchange makes %v allocations", when, allocations)
		}
	}
	ignore := func(string, []byte) {}

	w.Subscribe("ann", []string{eventTools, eventAudit}, ignore)
	w.Subscribe("bob", []string{eventTraffic}, ignore)
	expect("with other listeners", false)
	stop := w.Subscribe("ann", []string{eventTraffic}, ignore)
	expect("with a listener", true)
	stop()
	expect("after it has left", false)
}
