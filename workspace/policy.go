package workspace

import (
	"cmp"
	"maps"
	"slices"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

const maxToolRules = 20_000

type rule string

const (
	allow rule = "allow"
	ask   rule = "ask"
	deny  rule = "deny"
)

// strictness is -1 for what is not a rule.
func (r rule) strictness() int { return slices.Index([]rule{allow, ask, deny}, r) }

func stricter(a, b rule) rule {
	if a.strictness() > b.strictness() {
		return a
	}
	return b
}

type policy struct {
	ServerID    string          `json:"serverId"`
	Default     rule            `json:"default"`
	Tools       map[string]rule `json:"tools"`
	HoldChanged bool            `json:"holdChanged"`
	// Endpoint is where the server's URL led when the policy was set.
	Endpoint string `json:"endpoint,omitempty"`
}

func (p *policy) ruleFor(tool string) rule { return cmp.Or(p.Tools[tool], p.Default) }

// policies are all that bear on one server. The strictest rule counts.
type policies []*policy

// policiesFor returns the policy that was set for this record at this address. Failing that, it returns
// those set for either, so that neither a new record nor an edited URL sheds one.
func (c *config) policiesFor(serverID, endpoint string) policies {
	if own := c.policies[serverID]; own != nil && own.Endpoint == endpoint {
		return policies{own}
	}
	var bearing policies
	for _, p := range c.policies {
		if p.ServerID == serverID || p.Endpoint == endpoint {
			bearing = append(bearing, p)
		}
	}
	return bearing
}

func (l *link) policies() policies {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.config.policiesFor(l.serverID, l.policyKey)
}

func (all policies) ruleFor(tool string) rule {
	strictest := allow
	for _, p := range all {
		strictest = stricter(strictest, p.ruleFor(tool))
	}
	return strictest
}

// holder returns the id of a server whose policy holds changed tools, or "".
func (all policies) holder() string {
	holder := ""
	for _, p := range all {
		if p.HoldChanged {
			holder = max(holder, p.ServerID)
		}
	}
	return holder
}

func (all policies) merged(serverID string) policy {
	merged := policy{ServerID: serverID, Default: allow, Tools: map[string]rule{}, HoldChanged: all.holder() != ""}
	for _, p := range all {
		merged.Default = stricter(merged.Default, p.Default)
		for tool := range maps.Keys(p.Tools) {
			merged.Tools[tool] = all.ruleFor(tool)
		}
	}
	return merged
}

func listPolicies(in invocation) ([]byte, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	list := []policy{}
	for _, r := range in.config.sortedServers() {
		if r.DeletedAt == "" {
			list = append(list, in.config.policiesFor(r.ID, in.resolve(r, in.caller.User).endpoint()).merged(r.ID))
		}
	}
	return rawjson.Marshal(list), nil
}

func setPolicy(in invocation) ([]byte, error) {
	var changes struct {
		Default     *rule            `json:"default"`
		Tools       map[string]*rule `json:"tools"`
		HoldChanged *bool            `json:"holdChanged"`
	}
	if err := decode("changes", in.args["changes"], &changes); err != nil {
		return nil, err
	}
	for _, given := range append(slices.Collect(maps.Values(changes.Tools)), changes.Default) {
		if given != nil && given.strictness() < 0 {
			return nil, invalidConfig("changes", "A rule must be allow, ask or deny, not %q.", mcp.Excerpt(string(*given)))
		}
	}
	var next policy
	err := in.mutate(in.ctx, func(t *transaction) error {
		r, err := t.liveServer(in.text("serverId"))
		if err != nil {
			return err
		}
		endpoint := in.resolve(r, in.caller.User).endpoint()
		bearing := t.policiesFor(r.ID, endpoint)
		next = bearing.merged(r.ID)
		next.Endpoint, next.Default = endpoint, *cmp.Or(changes.Default, &next.Default)
		next.HoldChanged = *cmp.Or(changes.HoldChanged, &next.HoldChanged)
		for tool, given := range changes.Tools {
			if delete(next.Tools, tool); given != nil {
				next.Tools[tool] = *given
			}
		}
		if len(next.Tools) > maxToolRules {
			return mcp.LimitExceeded("tool rules per server", maxToolRules)
		}
		// The new policy takes over from those that deleted records left at this address.
		for _, p := range bearing {
			if t.servers[p.ServerID].liveCount() == 0 {
				t.delete(storeKey(policyPrefix, p.ServerID))
			}
		}
		t.put(storeKey(policyPrefix, r.ID), rawjson.Marshal(next), false)
		return nil
	})
	next.Endpoint = ""
	return rawjson.Marshal(next), err
}
