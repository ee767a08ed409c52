package workspace

import (
	"context"
	"encoding/json"
	"slices"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

// toolChange is ToolChange in JavaScript.
type toolChange struct {
	ServerID string          `json:"serverId"`
	Name     string          `json:"name"`
	Accepted json.RawMessage `json:"accepted,omitempty"`
	Digest   string          `json:"digest"`
	Held     bool            `json:"held"`
}

// review compares one list with one baseline.
type review struct {
	baseline *baseline
	holding  bool
	changes  []toolChange
	warnings []mcp.Warning
}

func (r *review) change(tool string) *toolChange {
	if index := slices.IndexFunc(r.changes, func(change toolChange) bool { return change.Name == tool }); index >= 0 {
		return &r.changes[index]
	}
	return nil
}

// reviewTools finds the changed tools. A server's first list is accepted as it is, and so are new
// tools later on, unless the server holds changes.
func (s *session) reviewTools(ctx context.Context, list *toolList) (*review, error) {
	for range maxCommitAttempts {
		own, err := s.baselineOf(ctx, s.serverID)
		if err != nil {
			return nil, err
		}
		bearing := s.policies()
		if last := list.review.Load(); last != nil && last.baseline.version == own.version && last.holding == bearing.hold() {
			return last, nil
		}
		accepted := own
		for _, holder := range bearing.holders() {
			if own.version != "" || len(accepted.tools) > 0 {
				break
			}
			inherited, err := s.baselineOf(ctx, holder)
			if err != nil {
				return nil, err
			}
			accepted = &baseline{tools: inherited.tools}
		}
		found, newcomers := s.compare(list, accepted, bearing.hold())
		if len(newcomers) > 0 || len(accepted.tools) > len(own.tools) {
			switch _, err := s.extendBaseline(ctx, s.serverID, accepted, newcomers, list); {
			case err == nil:
				continue
			case found.holding:
				return nil, err
			default:
				found.warnings = []mcp.Warning{{Code: "storage", Message: "Changes to new tools will go unnoticed. " + err.Error()}}
			}
		}
		list.review.Store(found)
		return found, nil
	}
	return nil, mcp.Errorf(mcp.CodeConflict, "The accepted tools kept changing.").WithHint("Try again.")
}

func (s *session) compare(list *toolList, accepted *baseline, holding bool) (_ *review, newcomers []*mcp.Tool) {
	found := &review{baseline: accepted, holding: holding}
	for _, tool := range list.Tools {
		before, known := accepted.tools[tool.Name]
		now := definitionOf(tool)
		switch {
		case known && before.same(now):
		case !known && (!holding || len(accepted.tools) == 0):
			newcomers = append(newcomers, tool)
		default:
			change := toolChange{ServerID: s.serverID, Name: tool.Name, Digest: now.digest(), Held: holding}
			if known {
				change.Accepted = before.json()
			}
			found.changes = append(found.changes, change)
		}
	}
	return found, newcomers
}

func acceptTools(in invocation) ([]byte, error) {
	var named []toolChange
	if err := decode("changes", in.args["changes"], &named); err != nil {
		return nil, err
	}
	s, err := in.session(in.text("serverId"))
	if err != nil {
		return nil, err
	}
	if err := s.accept(in.ctx, named, rawjson.Absent(in.args["changes"])); err != nil {
		return nil, s.explain(err)
	}
	return nil, in.mutate(in.ctx, func(t *transaction) error {
		t.put(storeKey(acceptancePrefix, s.serverID), []byte("{}"), false)
		return nil
	})
}

func (s *session) accept(ctx context.Context, named []toolChange, all bool) error {
	list, err := s.toolList(ctx, forCall)
	if err != nil {
		return err
	}
	found, err := s.reviewTools(ctx, list)
	if err != nil {
		return err
	}
	if all {
		named = found.changes
	}
	digests := make(map[string]string, len(found.changes))
	for _, change := range found.changes {
		digests[change.Name] = change.Digest
	}
	outdated := mcp.Errorf(mcp.CodeConflict, "The tools have changed again since they were shown.").WithHint("Look at the changes again.")
	var accepted []*mcp.Tool
	for _, change := range named {
		switch current, pending := digests[change.Name]; {
		case pending && current != change.Digest:
			return outdated
		case pending:
			accepted = append(accepted, list.ByName[change.Name])
		}
	}
	if written, err := s.extendBaseline(ctx, s.serverID, found.baseline, accepted, list); err != nil || written {
		return err
	}
	return outdated
}
