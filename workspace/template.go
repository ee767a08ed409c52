package workspace

import (
	"strings"

	"mcpwasm/internal/weburl"
)

// piece is a stretch of a template: literal text, or a placeholder with its name.
type piece struct{ text, name string }

// splitTemplate finds each {{NAME}}. The texts of the pieces add up to the template.
func splitTemplate(template string) []piece {
	var pieces []piece
	literalFrom, open := 0, -1
	for index := 0; index+1 < len(template); index++ {
		switch {
		case template[index:index+2] == "{{":
			open = index
		case template[index:index+2] == "}}" && open >= 0:
			if name := trim(template[open+2 : index]); name != "" && !strings.ContainsAny(name, "{}") {
				pieces = append(pieces, piece{text: template[literalFrom:open]}, piece{template[open : index+2], name})
				literalFrom = index + 2
			}
			open = -1
		}
	}
	return append(pieces, piece{text: template[literalFrom:]})
}

func literalPart(template string) string {
	var literal strings.Builder
	for _, p := range splitTemplate(template) {
		if p.name == "" {
			literal.WriteString(p.text)
		}
	}
	return literal.String()
}

// expand replaces each placeholder once; a value is never read as a template. before is the text so far.
func expand(template string, replace func(before, name string) (value string, found bool)) string {
	var expanded strings.Builder
	for _, p := range splitTemplate(template) {
		if p.name != "" {
			if value, found := replace(expanded.String(), p.name); found {
				p.text = value
			}
		}
		if expanded.WriteString(p.text); expanded.Len() > 4*maxTextLength {
			break // Far past every limit, which the caller enforces.
		}
	}
	return expanded.String()
}

// inOrigin reports whether what follows the start of a URL can still decide its host.
func inOrigin(start string) bool {
	_, rest, _ := strings.Cut(start, ":")
	return !strings.ContainsAny(strings.TrimLeft(rest, `/\`), "/?#")
}

// escapeForURL keeps a value within the part of the URL where its placeholder stands.
// In the origin it goes as it is, so that a variable can hold a whole URL.
func escapeForURL(before, value string) string {
	switch {
	case strings.Contains(before, "?"):
		return weburl.EscapeQuery(value)
	case inOrigin(before):
		return value
	}
	return strings.ReplaceAll(strings.ReplaceAll(value, "?", "%3F"), "#", "%23")
}
