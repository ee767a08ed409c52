package workspace

import (
	"context"
	"strings"
	"time"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

const (
	maxAuditEntries  = 10_000
	auditTrimEvery   = 250
	defaultAuditPage = 50
	maxAuditPage     = 500
)

// auditEntry is AuditEntry in JavaScript. It never holds an argument's value.
type auditEntry struct {
	ID          string   `json:"id"`
	At          string   `json:"at"`
	WorkspaceID string   `json:"workspaceId"`
	User        string   `json:"user"`
	ServerID    string   `json:"serverId"`
	Tool        string   `json:"tool"`
	Outcome     string   `json:"outcome"`
	Code        mcp.Code `json:"code,omitempty"`
	MayHaveRun  bool     `json:"mayHaveRun,omitempty"`
	DurationMs  *float64 `json:"durationMs,omitempty"`
}

// newAuditID sorts by time, also where the clock stands still between calls, as it does on Cloudflare.
func (w *Workspace) newAuditID() string {
	for {
		last := w.auditClock.Load()
		if next := max(time.Now().UnixMicro(), last+1); w.auditClock.CompareAndSwap(last, next) {
			return hexOf(uint64(next))[2:] + randomID()[:10]
		}
	}
}

func (w *Workspace) audit(ctx context.Context, entry *auditEntry) error {
	text := rawjson.Marshal(entry)
	if w.options.OnAudit != nil {
		w.options.OnAudit(text)
	}
	if _, err := w.commit(ctx, Change{Entry: Entry{auditPrefix + entry.ID, text, entry.Outcome}}); err != nil {
		return err
	}
	w.emit(eventAudit, everyone, text)
	if entry.DurationMs != nil && w.auditCount.Add(1)%auditTrimEvery == 1 {
		// The next trim makes up for one that fails.
		_ = w.options.Store.Trim(ctx, auditPrefix, maxAuditEntries)
	}
	return nil
}

func listAudit(in invocation) ([]byte, error) {
	limit := defaultAuditPage
	if err := decode("limit", in.args["limit"], &limit); err != nil {
		return nil, err
	}
	limit = min(max(limit, 1), maxAuditPage)
	before := ""
	if cursor := in.text("cursor"); cursor != "" {
		before = storeKey(auditPrefix, cursor)
	}
	stored, err := in.options.Store.List(in.ctx, auditPrefix, before, limit+1)
	if err != nil {
		return nil, storageFailure(in.ctx, err)
	}
	var page rawjson.Object
	if len(stored) > limit {
		stored = stored[:limit]
		page = page.With("nextCursor", rawjson.Quote(strings.TrimPrefix(stored[limit-1].Key, auditPrefix)))
	}
	entries := make([][]byte, len(stored))
	for index, entry := range stored {
		entries[index] = entry.Value
	}
	return page.With("entries", rawjson.Array(entries)), nil
}
