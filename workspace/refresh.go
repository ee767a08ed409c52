package workspace

import (
	"time"
)

const (
	// pollInterval stands in for a listening stream that could not be had.
	pollInterval = 30 * time.Second
	// refreshSpacing keeps a server that announces changes without pause from being listed without pause.
	refreshSpacing = 500 * time.Millisecond
)

// refreshState is a session's reloading in the background. session.state guards it.
type refreshState struct {
	timer *time.Timer
	// asked says that someone has wanted the tools, overdue that a timed refresh was skipped.
	asked, overdue bool
	// running says that a refresh is under way, and again that another is to follow.
	running, again bool
}

func (r *refreshState) stop() {
	if r.timer != nil {
		r.timer.Stop()
	}
}

// SetHidden pauses timed refreshing, or resumes it and catches up.
func (w *Workspace) SetHidden(hidden bool) {
	w.hidden.Store(hidden)
	w.refreshOverdue()
}

// Reload lists again the tools of every server that has been asked for them. It never starts a sign-in.
func (w *Workspace) Reload() {
	for _, l := range w.allLinks() {
		for _, s := range l.sessions() {
			s.listChanges.Add(1)
			s.refreshSoon()
		}
	}
	w.announce(eventTools, everyone, "")
}

func (s *session) wantsTimedRefresh() bool { return s.heard(eventTools, s.user) && !s.hidden.Load() }

func (w *Workspace) refreshOverdue() {
	for _, l := range w.allLinks() {
		for _, s := range l.sessions() {
			s.state.Lock()
			overdue := s.refresh.overdue
			s.state.Unlock()
			if overdue {
				s.refreshIfWanted()
			}
		}
	}
}

func (s *session) toolsChanged() {
	s.listChanges.Add(1)
	if s.options.Shared {
		s.announce(eventTools, s.user, s.serverID)
		return
	}
	s.refreshIfWanted()
}

func (s *session) refreshIfWanted() {
	wanted := s.wantsTimedRefresh()
	s.state.Lock()
	s.refresh.overdue = !wanted
	s.state.Unlock()
	if wanted {
		s.refreshSoon()
	}
}

func (s *session) noteAsked() {
	s.state.Lock()
	defer s.state.Unlock()
	s.refresh.asked = true
}

func (s *session) scheduleRefresh(poll bool) {
	after := s.options.CacheTTL
	if poll {
		after = min(after, pollInterval)
	}
	s.state.Lock()
	defer s.state.Unlock()
	s.refresh.stop()
	s.refresh.asked, s.refresh.overdue = true, false
	if !s.options.Shared && s.life.Err() == nil {
		s.refresh.timer = time.AfterFunc(after, s.refreshIfWanted)
	}
}

// refreshSoon reloads behind the held list. Requests that come while it does are served by one more reload.
func (s *session) refreshSoon() {
	s.state.Lock()
	defer s.state.Unlock()
	if !s.refresh.asked || s.refresh.running {
		s.refresh.again = s.refresh.running
		return
	}
	s.refresh.running = true
	go func() {
		// The status and the log have any failure.
		_ = guarded(s.refreshNow)
		time.AfterFunc(min(refreshSpacing, s.options.CacheTTL), func() {
			s.state.Lock()
			again := s.refresh.again
			s.refresh.running, s.refresh.again = false, false
			s.state.Unlock()
			if again {
				s.refreshSoon()
			}
		})
	}()
}

func (s *session) refreshNow() error {
	list, err := s.tools.Reload(s.life, s, s.toolLoader(false))
	if err == nil && list.changes != s.listChanges.Load() {
		s.refreshSoon() // The load that it joined began before the change.
	}
	return err
}
