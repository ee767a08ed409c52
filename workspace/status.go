package workspace

import (
	"context"
	"encoding/json"
	"maps"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

// status is what was last seen of a server.
type status struct {
	ConnectionStatus string   `json:"connectionStatus"`
	LastError        string   `json:"lastError,omitempty"`
	LastErrorCode    mcp.Code `json:"lastErrorCode,omitempty"`
	Relayed          bool     `json:"relayed,omitempty"`
	ToolCount        int      `json:"toolCount"`
	LastConnected    string   `json:"lastConnected,omitempty"`
	LastToolsRefresh string   `json:"lastToolsRefresh,omitempty"`
	// Basis is the target's fingerprint: a status says nothing of a record that has since changed.
	Basis string `json:"basis,omitempty"`
}

// serverView is Server in JavaScript.
type serverView struct {
	record
	status
	OAuth *oauthView `json:"oauth,omitempty"`
}

type oauthView struct {
	oauthSettings
	SignedIn bool `json:"signedIn"`
}

// view needs Workspace.mu.
func (in invocation) view(r *record) serverView {
	owner := serverUser{r.ID, in.caller.User}
	view := serverView{record: *r, status: status{ConnectionStatus: "disconnected"}}
	if r.Enabled && r.DeletedAt == "" {
		resolved := in.resolve(r, in.caller.User)
		if seen := in.statuses[in.statusOwner(resolved)]; seen.Basis == resolved.fingerprint {
			view.status = seen
		}
	}
	view.SecretOrigin, view.Basis = "", ""
	if signedIn := in.config.signedIn(owner); signedIn || r.OAuth != (oauthSettings{}) || view.LastErrorCode == mcp.CodeUnauthorized {
		view.OAuth = &oauthView{r.OAuth, signedIn}
		view.OAuth.ClientSecret = ""
	}
	if !in.caller.Access.includes(Write) {
		view.URL, view.Headers = hideInURL(r.URL), maps.Clone(r.Headers)
		for name, value := range view.Headers {
			view.Headers[name] = hideLiteral(value)
		}
	}
	return view
}

// statusOwner shares a status among users, unless it was reached with something of one user's own.
// It needs Workspace.mu.
func (w *Workspace) statusOwner(t *target) serverUser {
	if t.personal || w.config.grants[t.serverUser] != nil {
		return t.serverUser
	}
	return serverUser{serverID: t.serverID}
}

func (w *Workspace) loadStatuses(ctx context.Context) error {
	stored, err := w.options.Store.List(ctx, statusPrefix, "", 0)
	if err != nil {
		return storageFailure(ctx, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, entry := range stored {
		var seen status
		if json.Unmarshal(entry.Value, &seen) == nil {
			w.statuses[serverUserOf(statusPrefix, entry.Key)] = seen
		}
	}
	return nil
}

// recordConnected takes a negative toolCount when no tools were listed.
func (l *link) recordConnected(ctx context.Context, toolCount int) {
	l.updateStatus(ctx, func(s *status) {
		s.ConnectionStatus, s.LastError, s.LastErrorCode = "connected", "", ""
		s.Relayed, s.LastConnected = l.relayed.Load(), timestamp()
		if toolCount >= 0 {
			s.ToolCount, s.LastToolsRefresh = toolCount, s.LastConnected
		}
	})
}

// recordFailure updates the status and the log, unless the caller merely gave up.
func (l *link) recordFailure(ctx context.Context, step string, err error) {
	if ctx.Err() != nil {
		return
	}
	failure := l.explain(err)
	l.updateStatus(ctx, func(s *status) {
		s.ConnectionStatus, s.LastError, s.LastErrorCode, s.ToolCount = "error", mcp.Excerpt(failure.Message), failure.Code, 0
	})
	l.logFailure(l.user, &l.record.settings, step, failure)
}

// recordCall lets a call show that a server has gone or refuses the key, and that it is back.
func (s *session) recordCall(ctx context.Context, err error) {
	switch {
	case mcp.HasCode(err, mcp.CodeNetwork) || mcp.HasCode(err, mcp.CodeUnauthorized):
		s.callFailed.Store(true)
		s.recordFailure(ctx, stepConnect, err)
	case err == nil && s.callFailed.Swap(false):
		toolCount := -1
		if list, _, _ := s.tools.Peek(s); list != nil && list.ToolList != nil {
			toolCount = len(list.Tools)
		}
		s.recordConnected(ctx, toolCount)
	}
}

func (l *link) updateStatus(ctx context.Context, update func(*status)) {
	if l.unsaved || l.life.Err() != nil {
		return
	}
	l.mu.Lock()
	owner := l.statusOwner(l.target)
	seen := l.statuses[owner]
	if seen.Basis != l.fingerprint {
		seen = status{Basis: l.fingerprint}
	}
	update(&seen)
	l.statuses[owner] = seen
	l.mu.Unlock()
	// A status can be found out again, so a store that refuses it fails nothing.
	_, _ = l.commit(ctx, Change{Entry: Entry{owner.key(statusPrefix), rawjson.Marshal(seen), "1"}, Secret: true})
	l.announce(eventServers, owner.user, l.serverID)
}
