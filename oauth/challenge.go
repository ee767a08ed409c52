package oauth

import "strings"

// challenge is what a WWW-Authenticate header says about the Bearer scheme.
type challenge struct {
	metadataURL, scope string
	stepUp             bool
}

// parseChallenge reads a header that may list several schemes (RFC 9110, section 11.6.1).
func parseChallenge(header string) challenge {
	var found challenge
	inBearer := false
	for {
		header = strings.TrimLeft(header, " \t,")
		end := strings.IndexAny(header, " \t,=")
		if end < 0 {
			return found
		}
		name := strings.ToLower(header[:end])
		rest, isParameter := strings.CutPrefix(strings.TrimLeft(header[end:], " \t"), "=")
		if !isParameter {
			inBearer, header = name == "bearer", rest
			continue
		}
		var value string
		value, header = cutValue(strings.TrimLeft(rest, " \t"))
		switch {
		case !inBearer:
		case name == "resource_metadata":
			found.metadataURL = value
		case name == "scope":
			found.scope = value
		case name == "error":
			found.stepUp = value == "insufficient_scope"
		}
	}
}

func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		if end := strings.IndexAny(text, " \t,"); end >= 0 {
			return text[:end], text[end:]
		}
		return text, ""
	}
	var unquoted strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return unquoted.String(), text[i+1:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return unquoted.String(), ""
}
