package workspace

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"strings"

	"mcpwasm/mcp"
)

// Store keeps a workspace's lasting state outside the instance. Keys are ASCII, and values are JSON.
type Store interface {
	// Get returns an Entry with no Value when there is none.
	Get(ctx context.Context, key string) (Entry, error)
	// List returns the entries under prefix in descending key order: with before, only smaller keys;
	// with a limit above zero, at most that many.
	List(ctx context.Context, prefix, before string, limit int) ([]Entry, error)
	// Commit applies every change, or none and returns false when an IfVersion does not hold.
	Commit(ctx context.Context, changes []Change) (bool, error)
	// Trim deletes all but the keep greatest keys under prefix.
	Trim(ctx context.Context, prefix string, keep int) error
}

// Entry is a stored value. The writer chooses its Version.
type Entry struct {
	Key     string
	Value   []byte
	Version string
}

// Change stores an Entry, or deletes it when its Value is nil.
type Change struct {
	Entry
	// IfVersion is the version that the entry must have now, "" if it must not exist. Nil writes regardless.
	IfVersion *string
	// Secret asks a store that outlives the page to encrypt the value.
	Secret bool
}

// The layout of the store, which docs/architecture.md describes.
const (
	storeFormat = 1

	configPrefix   = "config/"
	headKey        = configPrefix + "head"
	serverPrefix   = configPrefix + "server/"
	variablePrefix = configPrefix + "variable/"
	policyPrefix   = configPrefix + "policy/"
	grantPrefix    = configPrefix + "oauth/"
	// An acceptance entry holds nothing: its version tells other tabs that a baseline has changed.
	acceptancePrefix = configPrefix + "acceptance/"
	statusPrefix     = "status/"
	baselinePrefix   = "accepted/"
	auditPrefix      = "audit/"
)

func storeKey(prefix string, parts ...string) string {
	escaped := make([]string, len(parts))
	for index, part := range parts {
		escaped[index] = url.QueryEscape(part)
	}
	return prefix + strings.Join(escaped, "/")
}

func (s serverUser) key(prefix string) string { return storeKey(prefix, s.serverID, s.user) }

func serverUserOf(prefix, key string) serverUser {
	serverID, user, _ := strings.Cut(strings.TrimPrefix(key, prefix), "/")
	return serverUser{unescapeKey(serverID), unescapeKey(user)}
}

func unescapeKey(part string) string {
	text, _ := url.QueryUnescape(part) // storeKey wrote it.
	return text
}

// randomID is unique, and not meant to be secret.
func randomID() string { return hexOf(rand.Uint64()) }

func hexOf(number uint64) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, number))
}

func storageFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return mcp.Errorf(mcp.CodeStorage, "The workspace's storage failed: %v", err).
		WithHint("Nothing was changed. Check the storage's free space, permissions and key.")
}

// commit runs to its end, so that its caller always knows whether the changes were made.
func (w *Workspace) commit(ctx context.Context, changes ...Change) (bool, error) {
	ctx = context.WithoutCancel(ctx)
	ok, err := w.options.Store.Commit(ctx, changes)
	if err != nil {
		return false, storageFailure(ctx, err)
	}
	return ok, nil
}
