package workspace

import (
	"cmp"
	"slices"
	"strings"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

const (
	workspaceScope = "workspace"
	personalScope  = "personal"
	maxVariables   = 5000
	maxBoundHosts  = 100
)

type variable struct {
	Scope     string   `json:"scope"`
	User      string   `json:"user,omitempty"`
	Name      string   `json:"name"`
	Value     string   `json:"value,omitempty"`
	Hosts     []string `json:"hosts"`
	UpdatedAt string   `json:"updatedAt"`
}

func (v *variable) key() string { return storeKey(variablePrefix, v.Scope, v.User, v.Name) }

// lookup lets the workspace's value override a personal one.
func (c *config) lookup(name, user string) *variable {
	return cmp.Or(
		c.variables[(&variable{Scope: workspaceScope, Name: name}).key()],
		c.variables[(&variable{Scope: personalScope, User: user, Name: name}).key()],
	)
}

func listVariables(in invocation) ([]byte, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	visible := []variable{}
	for _, v := range in.config.variables {
		if v.Scope == workspaceScope || v.User == in.caller.User {
			visible = append(visible, variable{Scope: v.Scope, Name: v.Name, Hosts: v.Hosts, UpdatedAt: v.UpdatedAt})
		}
	}
	slices.SortFunc(visible, func(a, b variable) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(b.Scope, a.Scope))
	})
	return rawjson.Marshal(visible), nil
}

func setVariable(in invocation) ([]byte, error) {
	v, err := in.addressedVariable()
	if err != nil {
		return nil, err
	}
	if !rawjson.Is('"', in.args["value"]) {
		return nil, invalidConfig("value", "The value of {{%s}} must be text.", v.Name)
	}
	if v.Value, v.UpdatedAt = trim(in.text("value")), timestamp(); len(v.Value) > maxTextLength {
		return nil, mcp.LimitExceeded("bytes per variable", maxTextLength)
	}
	if v.Hosts, err = parseHosts(in.args["hosts"]); err != nil {
		return nil, err
	}
	return nil, in.mutate(in.ctx, func(t *transaction) error {
		next, old := *v, t.variables[v.key()]
		// Replacing a key must not quietly unbind it: that takes an empty list.
		if old != nil && rawjson.Absent(in.args["hosts"]) {
			next.Hosts = old.Hosts
		}
		switch {
		case in.options.Shared && len(next.Hosts) == 0:
			return invalidConfig("hosts", "In a shared workspace, {{%s}} must be bound to the hosts that it may be sent to.", v.Name)
		case old == nil && len(t.variables) >= maxVariables:
			return mcp.LimitExceeded("variables per workspace", maxVariables).WithHint("Remove a variable.")
		case old != nil && old.Value == next.Value && slices.Equal(old.Hosts, next.Hosts):
			return nil
		}
		if in.caller.Agent {
			if r := in.secretMovedBy(v.Name); r != nil {
				return mcp.Errorf(mcp.CodeForbidden, "{{%s}} chooses the host of %q, which holds a secret that an agent may not send elsewhere.", v.Name, r.Name).
					WithHint("Have a member set it, or move that secret into a variable.")
			}
		}
		in.pinPoliciesUsing(t, v)
		t.put(next.key(), rawjson.Marshal(next), true)
		return nil
	})
}

// secretMovedBy returns a record with a literal secret whose host that variable decides. It needs Workspace.mu.
func (in invocation) secretMovedBy(name string) *record {
	for _, r := range in.config.sortedServers() {
		decides := false
		expand(r.URL, func(before, used string) (string, bool) {
			decides = decides || (used == name && inOrigin(before))
			if v := in.config.lookup(used, in.caller.User); v != nil {
				return v.Value, true
			}
			return "", true
		})
		if decides && (r.holdsSecret() || hideInURL(r.URL) != r.URL) {
			return r
		}
	}
	return nil
}

func removeVariable(in invocation) ([]byte, error) {
	v, err := in.addressedVariable()
	if err != nil {
		return nil, err
	}
	return nil, in.mutate(in.ctx, func(t *transaction) error {
		if t.variables[v.key()] != nil {
			in.pinPoliciesUsing(t, v)
			t.delete(v.key())
		}
		return nil
	})
}

func (in invocation) addressedVariable() (*variable, error) {
	v := &variable{Scope: in.text("scope"), Name: trim(in.text("name"))}
	switch {
	case len(v.Name) > maxIDLength:
		return nil, mcp.LimitExceeded("bytes per variable name", maxIDLength)
	case v.Name == "" || strings.ContainsAny(v.Name, "{}\r\n"):
		return nil, invalidConfig("name", "A variable needs a name, on one line and without braces.")
	case v.Scope == personalScope:
		v.User = in.caller.User
		return v, nil
	case v.Scope == workspaceScope:
		return v, in.caller.require(Write, "Changing a workspace variable")
	}
	return nil, invalidConfig("scope", "The scope must be workspace or personal.")
}

func parseHosts(list []byte) ([]string, error) {
	var given []string
	if err := decode("hosts", list, &given); err != nil {
		return nil, err
	}
	if len(given) > maxBoundHosts {
		return nil, mcp.LimitExceeded("hosts per variable", maxBoundHosts)
	}
	return normalizeHosts("hosts", given)
}
