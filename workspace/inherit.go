package workspace

import (
	"cmp"
	"slices"
	"strings"

	"mcpwasm/internal/rawjson"
)

// putPolicy stores next in the place of those that bore on its server. endpoint is where it counts alone, if anywhere.
func (t *transaction) putPolicy(next policy, endpoint string, bearing policies) {
	next.Endpoint, next.Forebears = endpoint, without(bearing.holders(), next.ServerID)
	t.put(storeKey(policyPrefix, next.ServerID), rawjson.Marshal(next), false)
}

// pinPolicy writes down what bears on a record at its present address, before the record leaves it.
func (in invocation) pinPolicy(t *transaction, r *record) {
	if len(t.policies) == 0 || r.URL == "" {
		return
	}
	endpoint := in.resolve(r, in.caller.User).endpoint()
	bearing, own := t.policiesFor(r.ID, endpoint), t.policies[r.ID]
	if len(bearing) == 0 || (own != nil && own.Endpoint == endpoint) {
		return
	}
	next := bearing.merged(r.ID)
	own = cmp.Or(own, &policy{})
	next.Visited = without(append([]string{endpoint}, own.Visited...), "")
	t.putPolicy(next, own.Endpoint, bearing)
}

// pinPoliciesUsing comes before a variable changes. One member's own variable must not tighten a policy for all.
func (in invocation) pinPoliciesUsing(t *transaction, v *variable) {
	if in.options.Shared && v.Scope == personalScope {
		return
	}
	for _, r := range t.servers {
		if r.DeletedAt == "" && strings.Contains(r.URL, v.Name) {
			in.pinPolicy(t, r)
		}
	}
}

// releaseAddress lets a new policy take over from a deleted record's, which stays for as long as that can be restored.
func (t *transaction) releaseAddress(left policy, endpoint string) {
	if left.Visited = without(left.Visited, endpoint); left.Endpoint == endpoint {
		left.Endpoint = ""
	}
	if key := storeKey(policyPrefix, left.ServerID); t.servers[left.ServerID] == nil && left.Endpoint == "" && len(left.Visited) == 0 {
		t.delete(key)
	} else {
		t.put(key, rawjson.Marshal(left), false)
	}
}

// without returns the first maxHistory different items, other than unwanted and "".
func without(items []string, unwanted string) (kept []string) {
	for _, item := range items {
		if item != unwanted && item != "" && len(kept) < maxHistory && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
