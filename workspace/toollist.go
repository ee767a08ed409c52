package workspace

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"mcpwasm/cache"
	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

// toolOverhead is roughly what a tool takes in memory besides its JSON.
const toolOverhead = 256

// toolList is one load of a server's tools.
type toolList struct {
	*mcp.ToolList
	// generation names the content, so that a host that has parsed it need not do so again.
	generation string
	loadedAt   time.Time
	// changes is the session's count of list_changed when the load began.
	changes int64
	review  atomic.Pointer[review]
}

type freshness int

const (
	// forCall and forDiscovery differ for a list with ttlMs 0, which only discovery refreshes.
	forCall freshness = iota
	forDiscovery
	forced
)

func (s *session) toolList(ctx context.Context, wanted freshness) (*toolList, error) {
	if list := s.heldTools(wanted); list != nil {
		return list, nil
	}
	announced := s.listChanges.Load()
	load := s.tools.Get
	if wanted == forced {
		load = s.tools.Refresh
	}
	list, err := load(ctx, s, s.toolLoader(wanted == forced))
	if err == nil && list.changes < announced {
		// The load that it joined had begun before a change that the caller may know of.
		return s.tools.Refresh(ctx, s, s.toolLoader(false))
	}
	return list, err
}

// heldTools returns nil, having expired the entry, when a load is needed.
func (s *session) heldTools(wanted freshness) *toolList {
	list, fresh, _ := s.tools.Peek(s)
	switch {
	case !fresh || wanted == forced:
		return nil
	case list.changes != s.listChanges.Load() || (list.TTL > 0 && time.Since(list.loadedAt) >= list.TTL):
		s.tools.Expire(s)
		return nil
	case list.TTL == 0 && wanted == forDiscovery:
		s.refreshSoon()
	}
	return list
}

// toolLoader announces a load that found a difference, and with always, any load.
func (s *session) toolLoader(always bool) cache.Loader[*toolList] {
	return func(ctx context.Context) (cache.Item[*toolList], error) {
		previous, _, _ := s.tools.Peek(s)
		list := &toolList{generation: randomID()}
		poll := false
		err := s.read(ctx, stepTools, func(ctx context.Context, c *connection) (err error) {
			s.noteAsked()
			list.changes = s.listChanges.Load()
			if list.ToolList, err = s.listTools(ctx, c.Client); err == nil {
				list.Warnings = slices.Concat(c.Warnings, list.Warnings)
				poll = c.MissesToolChanges()
			}
			return err
		})
		if ctx.Err() != nil {
			return cache.Item[*toolList]{}, context.Cause(ctx)
		}
		s.scheduleRefresh(poll)
		if err == nil {
			list.loadedAt = time.Now()
			if previous != nil && slices.EqualFunc(previous.Tools, list.Tools, sameTool) {
				list.generation = previous.generation
			}
			s.recordConnected(ctx, len(list.Tools))
		}
		item := cache.Item[*toolList]{Value: list, TTL: s.options.CacheTTL}
		if always || (err != nil && previous != nil) || (err == nil && (previous == nil || previous.generation != list.generation)) {
			item.Landed = func() { s.announce(eventTools, s.user, s.serverID) }
		}
		if err == nil {
			for _, tool := range list.Tools {
				item.Bytes += len(tool.JSON) + toolOverhead
			}
		}
		return item, err
	}
}

func sameTool(a, b *mcp.Tool) bool { return rawjson.Equal(a.JSON, b.JSON) }
