package workspace

import (
	"cmp"
	"maps"
	"slices"

	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

const (
	maxToolRules = 20_000
	// maxHistory bounds the earlier addresses and records that a policy remembers.
	maxHistory = 100
)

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
	// Endpoint is where the server's URL led when the policy was set, and Visited where else it has led since.
	Endpoint string   `json:"endpoint,omitempty"`
	Visited  []string `json:"visited,omitempty"`
	// Forebears are the servers whose accepted tools count until this one has its own.
	Forebears []string `json:"forebears,omitempty"`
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
		if p.ServerID == serverID || p.Endpoint == endpoint || slices.Contains(p.Visited, endpoint) {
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

func (all policies) hold() bool {
	return slices.ContainsFunc(all, func(p *policy) bool { return p.HoldChanged })
}

// holders returns the servers that the policies hold tools to, each before its forebears.
func (all policies) holders() (ids []string) {
	for _, p := range slices.SortedFunc(slices.Values(all), func(a, b *policy) int { return cmp.Compare(b.ServerID, a.ServerID) }) {
		if p.HoldChanged {
			ids = append(append(ids, p.ServerID), p.Forebears...)
		}
	}
	return ids
}

func (all policies) merged(serverID string) policy {
	merged := policy{ServerID: serverID, Default: allow, Tools: map[string]rule{}, HoldChanged: all.hold()}
	for _, p := range all {
		merged.Default = stricter(merged.Default, p.Default)
		for tool := range p.Tools {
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
	// A misspelled deny must not pass for one that was set.
	fields, _ := rawjson.ToMap(in.args["changes"])
	maps.DeleteFunc(fields, func(name string, _ []byte) bool { return name == "default" || name == "tools" || name == "holdChanged" })
	if len(fields) > 0 || !rawjson.Is('{', in.args["changes"]) {
		return nil, invalidConfig("changes", "A policy is an object with no other fields than default, tools and holdChanged.")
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
		next.Default = *cmp.Or(changes.Default, &next.Default)
		next.HoldChanged = *cmp.Or(changes.HoldChanged, &next.HoldChanged)
		for tool, given := range changes.Tools {
			if delete(next.Tools, tool); given != nil {
				next.Tools[tool] = *given
			}
		}
		if len(next.Tools) > maxToolRules {
			return mcp.LimitExceeded("tool rules per server", maxToolRules)
		}
		for _, p := range bearing {
			if t.servers[p.ServerID].liveCount() == 0 {
				t.releaseAddress(*p, endpoint)
			}
		}
		t.putPolicy(next, endpoint, bearing)
		return nil
	})
	return rawjson.Marshal(next), err
}
