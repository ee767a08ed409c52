package workspace

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"mcpwasm/internal/rawjson"
	"mcpwasm/internal/weburl"
	"mcpwasm/mcp"
)

const (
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
			quoted[1 : len(quoted)-1], strings.ReplaceAll(secret, "/", `\/`), strings.ReplaceAll(secret, "+", `\u002B`),
		} {
			replacements[spelling] = with
		}
	}
	// A server may echo one part of a value, such as the token without its scheme, or escape its punctuation in any way.
	addWithParts := func(secret, with string, shortest int) {
		isBreak := func(char rune) bool {
			return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune("-_.~", char)
		}
		scheme, credentials, _ := strings.Cut(secret, " ")
		parts := append(strings.FieldsFunc(secret, isBreak), strings.FieldsFunc(secret, func(char rune) bool { return strings.ContainsRune(` /?&=;,"`, char) })...)
		if decoded, err := base64.StdEncoding.DecodeString(credentials); err == nil && strings.EqualFold(scheme, "basic") {
			_, password, _ := strings.Cut(string(decoded), ":")
			parts = append(parts, string(decoded))
			add(password, with, shortest)
		}
		for _, part := range parts {
			add(part, with, shortestSecretPart)
		}
		add(credentials, with, shortest)
		add(secret, with, shortest)
	}
	for name, value := range l.record.Headers {
		if !holdsLiteral(value) || slices.Contains([]string{"accept", "content-type", "origin"}, strings.ToLower(name)) {
			continue
		}
		for _, p := range splitTemplate(value) {
			if p.name == "" && holdsLiteral(p.text) {
				addWithParts(p.text, hidden, shortestSecret)
			}
		}
	}
	address, query, _ := strings.Cut(l.record.URL, "?")
	for _, segment := range strings.Split(address, "/")[pathStart(address):] {
		if looksLikeKey(segment) {
			add(segment, hidden, shortestSecretPart)
		}
	}
	for pair := range strings.SplitSeq(literalPart(query), "&") {
		_, value, _ := strings.Cut(pair, "=")
		decoded, _ := url.QueryUnescape(value)
		add(value, hidden, shortestSecretPart)
		addWithParts(decoded, hidden, shortestSecretPart)
	}
	for _, secret := range append(l.authorizer.Secrets(), l.record.OAuth.ClientSecret) {
		add(secret, hidden, shortestSecret)
	}
	for name, v := range l.used {
		if v != nil {
			addWithParts(v.Value, "{{"+name+"}}", shortestSecret)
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
