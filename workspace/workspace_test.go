//go:build !js

package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpwasm/fetchtransport"
	"mcpwasm/internal/rawjson"
	"mcpwasm/internal/sampleserver"
	"mcpwasm/mcp"
)

type memoryStore struct {
	mu      sync.Mutex
	entries map[string]Entry
	full    atomic.Bool
}

func (s *memoryStore) Get(_ context.Context, key string) (Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[key], nil
}

func (s *memoryStore) List(_ context.Context, prefix, _ string, _ int) (entries []Entry, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(s.entries))) {
		if strings.HasPrefix(key, prefix) {
			entries = append(entries, s.entries[key])
		}
	}
	return entries, nil
}

func (s *memoryStore) Commit(_ context.Context, changes []Change) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.full.Load() {
		return false, errors.New("full")
	}
	if slices.ContainsFunc(changes, func(c Change) bool { return c.IfVersion != nil && *c.IfVersion != s.entries[c.Key].Version }) {
		return false, nil
	}
	for _, change := range changes {
		if s.entries[change.Key] = change.Entry; change.Value == nil {
			delete(s.entries, change.Key)
		}
	}
	return true, nil
}

func (*memoryStore) Trim(context.Context, string, int) error { return nil }

// bench is a store and the sample server, with a record of what was sent to it.
type bench struct {
	*testing.T
	store *memoryStore
	url   string

	mu       sync.Mutex
	requests []*fetchtransport.Request
}

func newBench(t *testing.T) *bench {
	server := httptest.NewServer(sampleserver.Handler())
	t.Cleanup(server.Close)
	return &bench{T: t, store: &memoryStore{entries: map[string]Entry{}}, url: server.URL}
}

func (b *bench) open(shared bool) *Workspace {
	network := fetchtransport.NewHTTPFetcher(http.DefaultTransport)
	w := New(Options{ID: "desk", Store: b.store, AllowHosts: []string{"127.0.0.1"}, Shared: shared,
		Fetcher: fetchtransport.FetcherFunc(func(ctx context.Context, request *fetchtransport.Request) (*fetchtransport.Response, error) {
			b.mu.Lock()
			b.requests = append(b.requests, request)
			b.mu.Unlock()
			return network.Fetch(ctx, request)
		})})
	b.Cleanup(func() { w.Close(context.Background()) })
	return w
}

func (b *bench) sent(method string) []*fetchtransport.Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.requests), func(r *fetchtransport.Request) bool {
		return rawjson.String(rawjson.Get(r.Body, "method")) != method
	})
}

func (b *bench) try(w *Workspace, user, operation, args string) ([]byte, error) {
	return w.Invoke(b.Context(), &Caller{User: user, Access: Admin}, operation, []byte(strings.ReplaceAll(args, "$URL", b.url)))
}

func (b *bench) must(w *Workspace, user, operation, args string) []byte {
	b.Helper()
	result, err := b.try(w, user, operation, args)
	if err != nil {
		b.Errorf("%s: %v", operation, err)
	}
	return result
}

const (
	sample = `{"server":{"id":"s","name":"Sample","url":"$URL/mcp","headers":{"X-Key":"{{KEY}}"}}}`
	trade  = `{"serverId":"s","name":"position_size","arguments":{"account":"%d","riskPercent":1,"entry":50,"stop":49}}`
)

func TestFiftyAskersCauseOneList(t *testing.T) {
	b := newBench(t)
	w := b.open(false)
	b.must(w, "ann", "addServer", sample)
	// In the stateless revision this server says ttlMs: 0, so that a late asker rightly starts a refresh.
	b.must(w, "ann", "updateServer", `{"serverId":"s","changes":{"protocolVersion":"2025-11-25"}}`)
	var askers sync.WaitGroup
	for range 50 {
		askers.Go(func() { b.must(w, "ann", "discoverTools", `{}`) })
	}
	askers.Wait()
	if got := len(b.sent("tools/list")); got != 1 {
		t.Errorf("%d lists", got)
	}
}

func TestEachUserSendsTheirOwnVariables(t *testing.T) {
	b := newBench(t)
	w := b.open(true)
	b.must(w, "ann", "addServer", sample)
	for index, user := range []string{"ann", "bob"} {
		b.must(w, user, "setVariable", `{"scope":"personal","name":"KEY","value":"key of `+user+`","hosts":["127.0.0.1"]}`)
		b.must(w, user, "callTool", fmt.Sprintf(trade, 1000))
		if lists, calls := b.sent("tools/list"), b.sent("tools/call"); len(lists) != index+1 || calls[index].Header["x-key"] != "key of "+user {
			t.Errorf("%s: %d lists, and a call with %v", user, len(lists), calls[index].Header)
		}
	}
}

func TestEveryOperationChecksItsLevelFirst(t *testing.T) {
	w := newBench(t).open(true)
	for _, operation := range Operations() {
		below := map[Access]Access{Read: "none", Write: Read, Admin: Write}[operation.Access]
		if _, err := w.Invoke(t.Context(), &Caller{Access: below}, operation.Name, []byte(`{}`)); !mcp.HasCode(err, mcp.CodeForbidden) {
			t.Errorf("%s with %s access: got %v", operation.Name, below, err)
		}
	}
}

func TestTwoInstancesOnOneStoreLoseNoWrite(t *testing.T) {
	b := newBench(t)
	tabs := []*Workspace{b.open(false), b.open(false)}
	var writers sync.WaitGroup
	for index := range 40 {
		writers.Go(func() { b.must(tabs[index%2], "ann", "addServer", `{"server":{"name":"Draft","enabled":false}}`) })
	}
	writers.Wait()
	for _, tab := range append(tabs, b.open(false)) {
		if got := strings.Count(string(b.must(tab, "ann", "listServers", `{}`)), `"Draft"`); got != 40 {
			t.Errorf("%d records", got)
		}
	}
}

func TestACallThatCannotBeAuditedIsNotSent(t *testing.T) {
	b := newBench(t)
	w := b.open(false)
	b.must(w, "ann", "addServer", sample)
	b.store.full.Store(true)
	if _, err := b.try(w, "ann", "callTool", fmt.Sprintf(trade, 1000)); !mcp.HasCode(err, mcp.CodeStorage) || len(b.sent("tools/call")) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	b := newBench(t)
	b.store.entries[headKey] = Entry{headKey, []byte(`{"format":2}`), "v"}
	if _, err := b.try(b.open(false), "ann", "addServer", sample); !mcp.HasCode(err, mcp.CodeStorage) || len(b.store.entries) != 1 {
		t.Errorf("got %v, with %d entries", err, len(b.store.entries))
	}
}

// Mostly for the race detector: calls, edits, reloads and aborts at once, over all three transports.
func TestCallsAmidEditsGetTheirOwnAnswers(t *testing.T) {
	b := newBench(t)
	w := b.open(false)
	b.must(w, "ann", "addServer", sample)
	defer w.Subscribe("ann", []string{eventTools, eventTraffic, eventLog}, func(string, []byte) {})()
	edits := []string{`{"url":"$URL/sse","protocolVersion":null}`, `{"url":"$URL/mcp"}`, `{"protocolVersion":"2025-11-25"}`, `{"name":"Renamed"}`}
	var answered atomic.Int64
	var workers sync.WaitGroup
	for worker := range 6 {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(7, uint64(worker)))
			for step := range 60 {
				units := 1 + worker*100 + step
				switch random.IntN(12) {
				case 0:
					b.must(w, "ann", "updateServer", `{"serverId":"s","changes":`+edits[random.IntN(len(edits))]+`}`)
				case 1:
					w.Reload()
					b.must(w, "ann", "discoverTools", `{"force":true}`)
				case 2:
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(3000))*time.Microsecond)
					_, _ = w.Invoke(ctx, &Caller{User: "ann", Access: Read}, "callTool", fmt.Appendf(nil, trade, units*100))
					cancel()
				default:
					result, err := b.try(w, "ann", "callTool", fmt.Sprintf(trade, units*100))
					if got := string(rawjson.Get(result, "result", "structuredContent", "units")); got == fmt.Sprint(units) {
						answered.Add(1)
					} else if !mcp.HasCode(err, mcp.CodeConflict) || mcp.AsError(err).MayHaveRun {
						t.Errorf("wanted %d units, got %q, %v", units, got, err)
					}
				}
			}
		})
	}
	workers.Wait()
	if w.Close(t.Context()); answered.Load() == 0 || len(w.connections) > 0 {
		t.Errorf("%d calls were answered, and %d connections stay open", answered.Load(), len(w.connections))
	}
}

func FuzzOperations(f *testing.F) {
	for index := range operations {
		f.Add(uint8(index), `{"serverId":"s","name":"n","uri":"u","scope":"personal","value":"v","changes":{"headers":{"a":"{{b}}"}},"servers":[{"name":"x","url":"{{a}}"}],"server":{"name":"y","url":"https://a.example"}}`)
	}
	f.Fuzz(func(t *testing.T, index uint8, args string) {
		// The only Fetcher refuses, so that no generated URL is ever fetched.
		w := New(Options{Store: &memoryStore{entries: map[string]Entry{}},
			Fetcher: fetchtransport.FetcherFunc(func(context.Context, *fetchtransport.Request) (*fetchtransport.Response, error) {
				return nil, mcp.Errorf(mcp.CodeForbidden, "refused")
			})})
		defer w.Close(t.Context())
		caller := &Caller{Access: Admin}
		if _, err := w.Invoke(t.Context(), caller, "addServer", []byte(`{"server":{"id":"s","name":"s","url":"https://a.example"}}`)); err != nil {
			t.Fatal(err)
		}
		result, err := w.Invoke(t.Context(), caller, operations[int(index)%len(operations)].Name, []byte(args))
		if mcp.HasCode(err, mcp.CodeInternal) || (err == nil && rawjson.Check(result) != nil) {
			t.Fatalf("got %q, %v", result, err)
		}
	})
}
