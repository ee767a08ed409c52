package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

// maxCommitAttempts is how often a change is worked out again because another tab's came first.
const maxCommitAttempts = 50

// config mirrors the store's entries under "config/". Every change to them also replaces the head entry
// by compare-and-set, so one read tells whether the mirror is current, and changes never interleave.
type config struct {
	loaded    bool
	versions  map[string]string
	servers   map[string]*record
	variables map[string]*variable
	policies  map[string]*policy
	grants    map[serverUser][]byte
	// live counts the servers that are not deleted.
	live int
}

func newConfig() config {
	return config{
		versions: map[string]string{}, servers: map[string]*record{}, variables: map[string]*variable{},
		policies: map[string]*policy{}, grants: map[serverUser][]byte{},
	}
}

// transaction reads the configuration and collects changes to it. Workspace.mu is held meanwhile.
type transaction struct {
	*config
	changes []Change
}

func (t *transaction) put(key string, value []byte, secret bool) {
	t.changes = append(t.changes, Change{Entry: Entry{key, value, randomID()}, Secret: secret})
}

func (t *transaction) delete(key string) { t.put(key, nil, false) }

// mutate commits what change collects. It may run change more than once.
func (w *Workspace) mutate(ctx context.Context, change func(*transaction) error) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	for range maxCommitAttempts {
		t := &transaction{config: &w.config}
		head, err := w.collect(t, change)
		if err != nil || len(t.changes) == 0 {
			return err
		}
		t.put(headKey, fmt.Appendf(nil, `{"format":%d}`, storeFormat), false)
		t.changes[len(t.changes)-1].IfVersion = &head
		committed, err := w.commit(ctx, t.changes...)
		if err != nil {
			return err
		}
		if committed {
			entries := make([]Entry, len(t.changes))
			for index, change := range t.changes {
				entries[index] = change.Entry
			}
			return w.apply(entries)
		}
		if err := w.reload(ctx); err != nil {
			return err
		}
	}
	return mcp.Errorf(mcp.CodeConflict, "Other tabs kept changing the workspace.").WithHint("Try again.")
}

func (w *Workspace) collect(t *transaction, change func(*transaction) error) (head string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return t.versions[headKey], change(t)
}

// Sync takes in what another tab has stored. Every operation begins with it.
func (w *Workspace) Sync(ctx context.Context) error {
	if w.options.SoleWriter && w.loaded() {
		return nil
	}
	head, err := w.options.Store.Get(ctx, headKey)
	if err != nil {
		return storageFailure(ctx, err)
	}
	if format, _ := rawjson.Number(rawjson.Get(head.Value, "format")); format > storeFormat {
		return mcp.Errorf(mcp.CodeStorage, "The workspace was stored in format %v by a newer release; this one reads format %d.", format, storeFormat).
			WithHint("Reload the page, or update mcpwasm. Nothing was changed.")
	}
	current := func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.config.loaded && w.config.versions[headKey] == head.Version
	}
	if current() {
		return nil
	}
	w.writing.Lock()
	defer w.writing.Unlock()
	if current() {
		return nil
	}
	return w.reload(ctx)
}

func (w *Workspace) loaded() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.config.loaded
}

// reload needs Workspace.writing.
func (w *Workspace) reload(ctx context.Context) error {
	if !w.config.loaded {
		if err := w.loadStatuses(ctx); err != nil {
			return err
		}
	}
	stored, err := w.options.Store.List(ctx, configPrefix, "", 0)
	if err != nil {
		return storageFailure(ctx, err)
	}
	var changed []Entry
	present := make(map[string]bool, len(stored))
	for _, entry := range stored {
		if present[entry.Key] = true; entry.Version != w.config.versions[entry.Key] {
			changed = append(changed, entry)
		}
	}
	for key := range w.config.versions {
		if !present[key] {
			changed = append(changed, Entry{Key: key})
		}
	}
	return w.apply(changed)
}

// impact is what a change of the configuration touched.
type impact struct {
	servers map[string]bool
	// signIns lists the grants that came or went.
	signIns             []serverUser
	variables, policies bool
	// stale lists the links whose connections and caches must go.
	stale []*link
}

func (w *Workspace) apply(entries []Entry) error {
	touched := impact{servers: map[string]bool{}}
	w.mu.Lock()
	first := !w.config.loaded
	for _, entry := range entries {
		if err := w.applyEntry(entry, &touched); err != nil {
			w.config.loaded = false
			w.mu.Unlock()
			return mcp.Errorf(mcp.CodeStorage, "The stored entry %s cannot be read.", entry.Key).
				WithHint("Restore the storage from a backup, or delete that entry.")
		}
	}
	w.config.loaded = true
	w.unlinkOutdated(&touched)
	w.mu.Unlock()
	if !first {
		w.reconcile(&touched)
	}
	return nil
}

func (w *Workspace) applyEntry(entry Entry, touched *impact) (err error) {
	c := &w.config
	switch key := entry.Key; {
	case strings.HasPrefix(key, serverPrefix):
		id := unescapeKey(strings.TrimPrefix(key, serverPrefix))
		touched.servers[id] = true
		c.live -= c.servers[id].liveCount()
		err = mirror(c.servers, id, entry.Value)
		c.live += c.servers[id].liveCount()
	case strings.HasPrefix(key, variablePrefix):
		touched.variables = true
		err = mirror(c.variables, key, entry.Value)
	case strings.HasPrefix(key, policyPrefix):
		touched.policies = true
		err = mirror(c.policies, unescapeKey(strings.TrimPrefix(key, policyPrefix)), entry.Value)
	case strings.HasPrefix(key, acceptancePrefix):
		touched.policies = true
		w.baselines.Drop(unescapeKey(strings.TrimPrefix(key, acceptancePrefix)))
	case strings.HasPrefix(key, grantPrefix):
		owner := serverUserOf(grantPrefix, key)
		before := c.signedIn(owner)
		if c.grants[owner] = entry.Value; entry.Value == nil {
			delete(c.grants, owner)
		}
		if c.signedIn(owner) != before {
			touched.signIns = append(touched.signIns, owner)
		}
	case strings.HasPrefix(key, statusPrefix):
		delete(w.statuses, serverUserOf(statusPrefix, key))
	}
	if err == nil && strings.HasPrefix(entry.Key, configPrefix) {
		if c.versions[entry.Key] = entry.Version; entry.Value == nil {
			delete(c.versions, entry.Key)
		}
	}
	return err
}

func mirror[V any](values map[string]*V, key string, stored []byte) error {
	if stored == nil {
		delete(values, key)
		return nil
	}
	value := new(V)
	if err := json.Unmarshal(stored, value); err != nil {
		return err
	}
	values[key] = value
	return nil
}
