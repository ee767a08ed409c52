package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mcpwasm/fetchtransport"
	"mcpwasm/internal/httptext"
	"mcpwasm/internal/rawjson"
	"mcpwasm/internal/weburl"
	"mcpwasm/mcp"
)

// target is a record with one user's variables filled in.
type target struct {
	serverUser
	record *record
	url    weburl.URL
	header fetchtransport.Header
	// used holds the variables by name, nil for a missing one.
	used     map[string]*variable
	personal bool
	// fault is why nothing may be sent.
	fault error
	// fingerprint changes with the record's connection settings and the variables that it uses.
	fingerprint string
}

// resolve needs Workspace.mu.
func (w *Workspace) resolve(r *record, user string) *target {
	t := &target{serverUser: serverUser{r.ID, user}, record: r, header: fetchtransport.Header{}, used: map[string]*variable{}}
	value := func(_, name string) (string, bool) {
		v := w.config.lookup(name, user)
		if t.used[name] = v; v == nil {
			return "", false
		}
		t.personal = t.personal || v.Scope == personalScope
		return v.Value, true
	}
	address := expand(r.URL, func(before, name string) (string, bool) {
		text, found := value(before, name)
		if found && w.options.Shared && t.used[name].Scope == personalScope && inOrigin(before) && r.holdsSecret() {
			t.fault = invalidConfig("url", "The personal variable {{%s}} cannot choose the host of a server that holds a shared secret.", name)
		}
		return escapeForURL(before, text), found
	})
	for name, template := range r.Headers {
		expanded := expand(template, value)
		switch {
		case len(expanded) > maxTextLength:
			t.fault = mcp.LimitExceeded("bytes per header", maxTextLength)
		case !httptext.IsValue(literalPart(expanded)):
			t.fault = unsendableHeader(name)
		case !httptext.IsValue(expanded):
			expanded = weburl.EscapeQuery(expanded) // A missing name, in a script that HTTP cannot carry.
		}
		t.header[strings.ToLower(name)] = expanded
	}
	if given := r.OAuth.ClientID + r.OAuth.ClientSecret + r.OAuth.Scope; literalPart(given) != given {
		t.fault = invalidConfig("oauth", "Variables expand only in the URL and headers. Enter the OAuth client id, secret and scope themselves.")
	}
	var err error
	if t.url, err = w.urlPolicy.parse(address); err == nil {
		err = t.checkBindings()
	}
	t.fault = cmp.Or(t.fault, err)

	basis := r.settings
	basis.Name, basis.Description, basis.OAuth.ClientSecret = "", "", r.SecretOrigin+r.OAuth.ClientSecret
	versions := []string{string(rawjson.Marshal(basis))}
	for _, name := range slices.Sorted(maps.Keys(t.used)) {
		if v := t.used[name]; v != nil {
			versions = append(versions, w.config.versions[v.key()])
		}
	}
	t.fingerprint = digest(versions...)
	return t
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func (t *target) checkBindings() error {
	for _, name := range slices.Sorted(maps.Keys(t.used)) {
		if v := t.used[name]; v != nil && len(v.Hosts) > 0 && !matchesHost(v.Hosts, t.url) {
			return mcp.Errorf(mcp.CodeURLBlocked, "The variable {{%s}} is bound to other hosts than %s, so nothing was sent.", name, t.url.Host).
				WithHint("Correct the URL, or set the variable again with this host.").With("cause", "bound_variable").With("variable", name)
		}
	}
	return nil
}

func (t *target) missing() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.used)), func(name string) bool { return t.used[name] != nil })
}

func (t *target) warnings() []mcp.Warning {
	warnings := []mcp.Warning{}
	for _, name := range t.missing() {
		warnings = append(warnings, mcp.Warning{
			Code: "missing_variable", Message: fmt.Sprintf("The variable {{%s}} is not set, so it was left as written.", name),
			Details: map[string]any{"name": name},
		})
	}
	return warnings
}

// endpoint identifies the server behind a URL however it is spelled, so that a policy can follow it.
func (t *target) endpoint() string {
	if t.url.Host == "" {
		return digest(t.record.URL)
	}
	path, err := url.PathUnescape(t.url.Path)
	if err != nil {
		path = t.url.Path
	}
	segments := strings.FieldsFunc(strings.ToLower(path), func(char rune) bool { return char == '/' })
	if last := len(segments) - 1; last >= 0 && (segments[last] == "mcp" || segments[last] == "sse") {
		segments = segments[:last]
	}
	return digest(append(segments, strings.TrimSuffix(t.url.Host, "."), t.url.Port)...)
}

// originOf falls back on the template itself when that gives no URL.
func (c *config) originOf(template, user string) string {
	parsed, ok := weburl.Parse(expand(template, func(before, name string) (string, bool) {
		if v := c.lookup(name, user); v != nil {
			return escapeForURL(before, v.Value), true
		}
		return "", false
	}))
	if !ok {
		return template
	}
	return parsed.Origin()
}
