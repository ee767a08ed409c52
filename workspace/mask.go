package workspace

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mcpwasm/internal/rawjson"
	"mcpwasm/internal/weburl"
	"mcpwasm/mcp"
)

const (
	hidden = "***"
	// Shorter texts turn up in any message by chance, so masking them would only garble it.
	shortestSecret     = 4
	shortestSecretPart = 8
)

// masker replaces a variable's value with its placeholder, and any other secret with stars.
type masker struct{ *strings.Replacer }

func (l *link) masker() masker {
	replacements := map[string]string{}
	add := func(secret, with string, shortest int) {
		if len(secret) < shortest {
			return
		}
		quoted := string(rawjson.Quote(secret))
		for _, spelling := range []string{
			secret, strings.ToLower(secret), weburl.EscapeQuery(secret), url.QueryEscape(secret), (&url.URL{Path: secret}).EscapedPath(),
			quoted[1 : len(quoted)-1], strings.ReplaceAll(secret, "/", `\/`),
		} {
			replacements[spelling] = with
		}
	}
	// A server may echo one part of a value: the token without its scheme, or a key out of a URL.
	addWithParts := func(secret, with string) {
		for part := range strings.FieldsFuncSeq(secret, func(char rune) bool { return strings.ContainsRune(` /?&=;,"`, char) }) {
			add(part, with, shortestSecretPart)
		}
		_, credentials, _ := strings.Cut(secret, " ")
		add(credentials, with, shortestSecret)
		add(secret, with, shortestSecret)
	}
	for name, value := range l.record.Headers {
		if holdsLiteral(value) && !slices.Contains([]string{"accept", "content-type", "origin"}, strings.ToLower(name)) {
			addWithParts(literalPart(value), hidden)
		}
	}
	_, query, _ := strings.Cut(literalPart(l.record.URL), "?")
	for pair := range strings.SplitSeq(query, "&") {
		_, value, _ := strings.Cut(pair, "=")
		add(value, hidden, shortestSecretPart)
	}
	for _, secret := range append(l.authorizer.Secrets(), l.record.OAuth.ClientSecret) {
		add(secret, hidden, shortestSecret)
	}
	for name, v := range l.used {
		if v != nil {
			addWithParts(v.Value, "{{"+name+"}}")
		}
	}
	var pairs []string
	for _, secret := range slices.SortedFunc(maps.Keys(replacements), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, secret, replacements[secret])
	}
	return masker{strings.NewReplacer(pairs...)}
}

func (m masker) value(value any) any {
	switch typed := value.(type) {
	case string:
		return m.Replace(typed)
	case []string:
		masked := make([]string, len(typed))
		for index, text := range typed {
			masked[index] = m.Replace(text)
		}
		return masked
	}
	return value
}

func (m masker) details(details map[string]any) map[string]any {
	masked := maps.Clone(details)
	for name, value := range details {
		if name != "cause" {
			masked[name] = m.value(value)
		}
	}
	return masked
}

func (m masker) json(value []byte) json.RawMessage {
	if len(value) == 0 {
		return nil
	}
	return rawjson.Rewrite(value, m.Replace)
}

// explain makes an error fit to leave the workspace. It is applied once, where an operation ends.
func (l *link) explain(err error) *mcp.Error {
	failure, m := mcp.AsError(err), l.masker()
	failure.Message, failure.Hint = m.Replace(failure.Message), m.Replace(failure.Hint)
	failure.Details, failure.RPCData = m.details(failure.Details), m.json(failure.RPCData)
	blameless := []mcp.Code{mcp.CodeAborted, mcp.CodeClosed, mcp.CodeDenied, mcp.CodeInvalidArguments, mcp.CodeStorage}
	if missing := l.missing(); len(missing) > 0 && !slices.Contains(blameless, failure.Code) {
		names := "{{" + strings.Join(missing, "}}, {{") + "}}"
		failure.Message += " (Not set: " + names + ".)"
		failure.Hint = strings.TrimSpace("Set " + names + " as a workspace or personal variable. " + failure.Hint)
		return failure.With("missing", missing)
	}
	return failure
}

// explainWarnings masks warnings and names their server.
func (l *link) explainWarnings(warnings []mcp.Warning) []mcp.Warning {
	explained := make([]mcp.Warning, len(warnings))
	if len(warnings) == 0 {
		return explained
	}
	m := l.masker()
	for index, warning := range warnings {
		details := map[string]any{"serverId": l.serverID}
		maps.Copy(details, m.details(warning.Details))
		explained[index] = mcp.Warning{Code: warning.Code, Message: m.Replace(warning.Message), Details: details}
	}
	return explained
}

func hideLiteral(template string) string {
	if holdsLiteral(template) {
		return hidden
	}
	return template
}

func hideQueryValues(template string) string {
	start, query, found := strings.Cut(template, "?")
	if !found {
		return template
	}
	pairs := strings.Split(query, "&")
	for index, pair := range pairs {
		if name, value, named := strings.Cut(pair, "="); named {
			pairs[index] = name + "=" + hideLiteral(value)
		} else {
			pairs[index] = hideLiteral(pair)
		}
	}
	return start + "?" + strings.Join(pairs, "&")
}
