// Package workspace holds the product's rules: server records, variables, the URL policy, discovery,
// tool policies, calls and the audit log. Start with [New] and [Workspace.Invoke]; operations.go has
// the table of everything that can be invoked.
//
// Lasting state is in the [Store]. A Workspace holds only connections and caches, and may be lost at any moment.
package workspace

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mcpwasm/cache"
	"mcpwasm/fetchtransport"
	"mcpwasm/mcp"
)

// Options configure a [Workspace]. Store and Fetcher are required.
type Options struct {
	ID      string
	Store   Store
	Fetcher fetchtransport.Fetcher
	// SoleWriter says that nothing else writes to the Store, which spares each operation a read.
	SoleWriter bool
	// Validator checks arguments and structured results. Without one, the server decides.
	Validator Validator
	// Page is nil outside a browser.
	Page  *fetchtransport.Page
	Relay *Relay
	// AllowHosts are exempt from the URL policy.
	AllowHosts []string
	// Shared says that several people use the workspace and that it must be able to sleep:
	// variables must be bound to hosts, and no listening stream or refresh timer is kept.
	Shared bool
	// CacheTTL defaults to five minutes, ExecutionTimeout to one, and IdleTimeout, after which an
	// unused connection is closed, to six.
	CacheTTL, ExecutionTimeout, IdleTimeout time.Duration
	// MaxMessageBytes defaults to 32 MiB. One list may take twice that, and the tool cache four times.
	MaxMessageBytes int
	// OnAudit receives each audit entry as JSON, before dispatch and again with its outcome.
	OnAudit func(entry []byte)
}

// Relay is a way to servers that cannot be fetched directly.
type Relay struct {
	URL   string
	Token func(context.Context) (string, error)
	// Always skips the direct attempt.
	Always bool
}

// Workspace is safe for concurrent use.
type Workspace struct {
	options      Options
	urlPolicy    *URLPolicy
	maxListBytes int

	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup

	tools     *cache.Cache[*session, *toolList]
	answers   *cache.Cache[answerKey, []byte]
	baselines *cache.Cache[string, *baseline]

	listeners  listeners
	hidden     atomic.Bool
	auditCount atomic.Int64
	auditClock atomic.Int64
	// writing is held from reading the configuration to committing a change to it.
	writing sync.Mutex

	mu       sync.Mutex
	config   config
	statuses map[serverUser]status
	// links are by server, then user.
	links       map[string]map[string]*link
	connections map[*connection]bool
}

type serverUser struct{ serverID, user string }

// New returns a workspace. It reads the store on the first operation.
func New(options Options) *Workspace {
	options.CacheTTL = cmp.Or(options.CacheTTL, 5*time.Minute)
	options.ExecutionTimeout = cmp.Or(options.ExecutionTimeout, time.Minute)
	options.IdleTimeout = cmp.Or(options.IdleTimeout, 6*time.Minute)
	options.MaxMessageBytes = cmp.Or(options.MaxMessageBytes, fetchtransport.DefaultMaxMessageBytes)
	maxListBytes := max(2*options.MaxMessageBytes, 8<<20)
	w := &Workspace{
		options: options, urlPolicy: NewURLPolicy(options.AllowHosts), maxListBytes: maxListBytes,
		tools:     cache.New[*session, *toolList](2 * maxListBytes),
		answers:   cache.New[answerKey, []byte](maxListBytes / 4),
		baselines: cache.New[string, *baseline](maxListBytes),
		config:    newConfig(), statuses: map[serverUser]status{},
		links: map[string]map[string]*link{}, connections: map[*connection]bool{},
	}
	w.life, w.end = context.WithCancelCause(context.Background())
	return w
}

// Close cancels the operations under way and ends every session.
func (w *Workspace) Close(ctx context.Context) {
	w.mu.Lock()
	w.end(mcp.Errorf(mcp.CodeClosed, "The workspace is closed.").WithHint("Open it again."))
	w.mu.Unlock()
	w.running.Wait()

	for _, l := range w.allLinks() {
		l.retire()
	}
	var closing sync.WaitGroup
	w.mu.Lock()
	for open := range w.connections {
		closing.Go(func() { open.close(ctx) })
	}
	w.mu.Unlock()
	closing.Wait()
}

// begin registers work that Close must wait for, and returns a context that Close ends.
func (w *Workspace) begin(ctx context.Context) (_ context.Context, finish func(), _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.life.Err() != nil {
		return nil, nil, context.Cause(w.life)
	}
	w.running.Add(1)
	ctx, cancel := context.WithCancelCause(ctx)
	detach := context.AfterFunc(w.life, func() { cancel(context.Cause(w.life)) })
	return ctx, func() {
		detach()
		cancel(nil)
		w.running.Done()
	}, nil
}

// guarded turns a panic into an error, since it would end the instance and every workspace in it.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = mcp.Errorf(mcp.CodeInternal, "The operation failed unexpectedly: %v", cause).WithHint("Please report this.")
		}
	}()
	return work()
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

func milliseconds(duration time.Duration) float64 { return float64(duration.Microseconds()) / 1000 }
