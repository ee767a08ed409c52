package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

// maxServers bounds the live records. As many deleted ones are kept, and the oldest go first.
const maxServers = 1000

func listServers(in invocation) ([]byte, error) {
	withDeleted := rawjson.True(in.args["deleted"])
	in.mu.Lock()
	defer in.mu.Unlock()
	views := []serverView{}
	for _, r := range in.config.sortedServers() {
		if withDeleted || r.DeletedAt == "" {
			views = append(views, in.view(r))
		}
	}
	return rawjson.Marshal(views), nil
}

func addServer(in invocation) ([]byte, error) {
	added, err := parseSettings(in.args["server"])
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(added.refuseHidden(), in.urlPolicy.checkTemplate(added.URL)); err != nil {
		return nil, err
	}
	added.ID = cmp.Or(added.ID, "mcp-"+randomID())
	return in.changeServer(added.ID, func(t *transaction) error {
		if t.servers[added.ID].liveCount() > 0 {
			return mcp.Errorf(mcp.CodeConflict, "A server with the id %q exists.", added.ID).WithHint("Update that one, or use another id.")
		}
		if t.servers[added.ID] != nil {
			t.dropGrants(added.ID)
		}
		in.save(t, added, true)
		return t.roomForOne()
	})
}

func updateServer(in invocation) ([]byte, error) {
	id := in.text("serverId")
	changes, _ := rawjson.ToMap(in.args["changes"])
	if !rawjson.Is('{', in.args["changes"]) || cmp.Or(rawjson.String(changes["id"]), id) != id {
		return nil, invalidConfig("changes", "The changes must be an object, and cannot give the server another id.")
	}
	return in.changeServer(id, func(t *transaction) error {
		old, err := t.liveServer(id)
		if err != nil {
			return err
		}
		if expected := in.args["ifRevision"]; !rawjson.Absent(expected) {
			if revision, _ := rawjson.Number(expected); revision != float64(old.Revision) {
				return mcp.Errorf(mcp.CodeConflict, "%q was changed meanwhile: it is at revision %d.", old.Name, old.Revision).
					WithHint("Load it again and repeat the edit.").With("revision", old.Revision)
			}
		}
		kept := old.settings
		kept.OAuth.ClientSecret = "" // save brings it back where it may stay.
		merged, _ := rawjson.ToMap(rawjson.Marshal(kept))
		maps.Copy(merged, changes)
		next, err := parseSettings(rawjson.FromMap(merged))
		if err == nil {
			err = in.fillHidden(old, &next)
		}
		if err == nil && next.URL != old.URL {
			err = in.urlPolicy.checkTemplate(next.URL)
		}
		if err != nil {
			return err
		}
		if changes["headers"] == nil && old.URL != "" && in.moved(old, &next) {
			maps.DeleteFunc(next.Headers, func(_, value string) bool { return holdsLiteral(value) })
		}
		next.ID = id
		in.save(t, next, mentionsSecret(changes["oauth"]))
		return nil
	})
}

// mentionsSecret reports whether the OAuth settings of an edit supply or clear the client secret.
func mentionsSecret(oauth []byte) bool {
	return string(oauth) == "null" || rawjson.Get(oauth, "clientSecret") != nil
}

func removeServer(in invocation) ([]byte, error) {
	return nil, in.mutate(in.ctx, func(t *transaction) error {
		r, err := t.liveServer(in.text("serverId"))
		if err == nil {
			in.deleteServer(t, r)
			in.purgeDeleted(t, 1, nil)
		}
		return err
	})
}

func restoreServer(in invocation) ([]byte, error) {
	id := in.text("serverId")
	return in.changeServer(id, func(t *transaction) error {
		switch r := t.servers[id]; {
		case r == nil:
			return noSuchServer(id)
		case r.DeletedAt != "":
			t.setDeleted(r, "")
			return t.roomForOne()
		}
		return nil
	})
}

// setServers leaves the URL policy to the first request, so that one refused record does not hide the host's others.
func setServers(in invocation) ([]byte, error) {
	if !rawjson.Is('[', in.args["servers"]) {
		return nil, invalidConfig("servers", "The servers must be an array.")
	}
	var wanted []settings
	var withSecret []bool
	given := map[string]bool{}
	scanner := rawjson.Scan(in.args["servers"])
	for index := range scanner.Elements() {
		if index == maxServers {
			return nil, tooManyServers()
		}
		input := scanner.Value()
		parsed, err := parseSettings(input)
		if err == nil && parsed.ID != "" && given[parsed.ID] {
			err = invalidConfig("id", "Its id %q is given twice.", parsed.ID)
		}
		if err != nil {
			failure := mcp.AsError(err).With("index", index)
			failure.Message = "Server " + string(rawjson.Quote(mcp.Excerpt(parsed.Name))) + ": " + failure.Message
			return nil, failure
		}
		given[parsed.ID] = true
		wanted, withSecret = append(wanted, parsed), append(withSecret, mentionsSecret(rawjson.Get(input, "oauth")))
	}

	err := in.mutate(in.ctx, func(t *transaction) error {
		// A record without an id takes over the unclaimed one of its name.
		unclaimed := map[string][]*record{}
		for _, r := range t.sortedServers() {
			if r.DeletedAt == "" && !given[r.ID] {
				unclaimed[r.Name] = append(unclaimed[r.Name], r)
			}
		}
		for index, next := range wanted {
			if namesakes := unclaimed[next.Name]; next.ID == "" && len(namesakes) > 0 {
				next.ID, unclaimed[next.Name] = namesakes[0].ID, namesakes[1:]
			}
			next.ID = cmp.Or(next.ID, "mcp-"+randomID())
			if err := in.fillHidden(t.servers[next.ID], &next); err != nil {
				return mcp.AsError(err).With("index", index)
			}
			in.save(t, next, withSecret[index])
		}
		dropped := slices.Concat(slices.Collect(maps.Values(unclaimed))...)
		for _, r := range dropped {
			in.deleteServer(t, r)
		}
		in.purgeDeleted(t, len(dropped), given)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return listServers(in)
}

func (in invocation) changeServer(id string, change func(*transaction) error) ([]byte, error) {
	if err := in.mutate(in.ctx, change); err != nil {
		return nil, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	r := in.config.servers[id]
	if r == nil {
		return nil, noSuchServer(id)
	}
	return rawjson.Marshal(in.view(r)), nil
}

// save stores a record unless nothing changed. What was granted to one origin does not follow it to another.
func (in invocation) save(t *transaction, next settings, secretSupplied bool) {
	saved := record{settings: next, Revision: 1, UpdatedAt: timestamp()}
	if next.OAuth.ClientSecret != "" {
		saved.SecretOrigin = t.originOf(next.URL, in.caller.User)
	}
	if old := t.servers[next.ID]; old != nil {
		saved.Revision = old.Revision + 1
		if !secretSupplied {
			in.carrySecret(old, &saved)
		}
		if old.DeletedAt == "" && old.equal(&saved.settings) && old.SecretOrigin == saved.SecretOrigin {
			return
		}
		if old.URL != next.URL {
			in.pinPolicy(t, old)
		}
		if in.moved(old, &next) || old.OAuth.ClientID != next.OAuth.ClientID {
			t.dropGrants(next.ID)
		}
	}
	t.put(storeKey(serverPrefix, next.ID), rawjson.Marshal(saved), true)
}

func (in invocation) carrySecret(old, next *record) {
	if old.OAuth.ClientID == next.OAuth.ClientID && (old.URL == "" || !in.moved(old, &next.settings)) {
		next.OAuth.ClientSecret, next.SecretOrigin = old.OAuth.ClientSecret, old.SecretOrigin
	}
}

func (in invocation) moved(old *record, next *settings) bool {
	return old.URL != next.URL && in.config.originOf(old.URL, in.caller.User) != in.config.originOf(next.URL, in.caller.User)
}

func (in invocation) deleteServer(t *transaction, r *record) {
	if t.policies[r.ID] != nil {
		in.pinPolicy(t, r)
	}
	t.setDeleted(r, timestamp())
}

func (t *transaction) setDeleted(r *record, at string) {
	next := *r
	next.Revision, next.UpdatedAt, next.DeletedAt = r.Revision+1, timestamp(), at
	t.put(storeKey(serverPrefix, r.ID), rawjson.Marshal(next), true)
}

// purgeDeleted makes room for more deleted records. Their policies, and what those hold tools to, stay.
func (in invocation) purgeDeleted(t *transaction, more int, spared map[string]bool) {
	excess := len(t.servers) - t.live + more - maxServers
	if excess <= 0 {
		return
	}
	deleted := slices.DeleteFunc(t.sortedServers(), func(r *record) bool { return r.DeletedAt == "" || spared[r.ID] })
	slices.SortFunc(deleted, func(a, b *record) int { return strings.Compare(a.DeletedAt, b.DeletedAt) })
	for _, r := range deleted[:min(excess, len(deleted))] {
		t.delete(storeKey(serverPrefix, r.ID))
		t.dropGrants(r.ID)
		if t.policies[r.ID] == nil {
			t.delete(storeKey(baselinePrefix, r.ID))
			t.delete(storeKey(acceptancePrefix, r.ID))
		}
		for owner := range in.statuses {
			if owner.serverID == r.ID {
				t.delete(owner.key(statusPrefix))
			}
		}
	}
}

func (t *transaction) roomForOne() error {
	if t.live >= maxServers {
		return tooManyServers()
	}
	return nil
}

func tooManyServers() error {
	return mcp.LimitExceeded("servers per workspace", maxServers).WithHint("Delete a server, or use another workspace.")
}

func (c *config) sortedServers() []*record {
	return slices.SortedFunc(maps.Values(c.servers), func(a, b *record) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), strings.Compare(a.ID, b.ID))
	})
}

func (c *config) liveServer(id string) (*record, error) {
	if r := c.servers[id]; r.liveCount() > 0 {
		return r, nil
	}
	return nil, noSuchServer(id)
}

func noSuchServer(id string) error {
	return mcp.Errorf(mcp.CodeNotFound, "There is no server with the id %q.", mcp.Excerpt(id)).
		WithHint("It may have been deleted; listServers gives the current ids.").With("serverId", mcp.Excerpt(id))
}
