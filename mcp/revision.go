package mcp

import (
	"slices"
	"strings"
)

const (
	modernRevision = "2026-07-28"
	latestLegacy   = "2025-11-25"
)

// Revisions returns the protocol revisions that the client speaks, newest first.
func Revisions() []string {
	return []string{modernRevision, latestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// Stateless reports whether a revision does without the handshake and sessions.
func Stateless(revision string) bool { return revision >= modernRevision }

// newestShared returns "" when the two sides have no revision in common.
func newestShared(ours, theirs []string) string {
	for _, revision := range ours {
		if slices.Contains(theirs, revision) {
			return revision
		}
	}
	return ""
}

func noSharedRevision(ours, theirs []string) *Error {
	hint := "Update the server, or this client, so that they share a revision."
	if len(ours) == 1 {
		hint = "Remove protocolVersion from the server's record, or pin a revision that the server speaks."
	}
	return Errorf(CodeUnsupportedVersion, "No protocol revision is shared: the server speaks %s, and this client %s.",
		Excerpt(strings.Join(theirs, ", ")), strings.Join(ours, ", ")).
		WithHint("%s", hint).With("client", ours).With("server", theirs)
}
