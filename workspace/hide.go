package workspace

import (
	"slices"
	"strings"
)

// hidden stands for a secret, and for any literal of a record that its viewer may not see.
const hidden = "***"

const shortestPathKey = 20

func hideLiteral(template string) string {
	if holdsLiteral(template) {
		return hidden
	}
	return template
}

// hideInURL hides the literal values of the query, and the segments of the path that look like keys.
func hideInURL(template string) string {
	address, query, hasQuery := strings.Cut(template, "?")
	segments := strings.Split(address, "/")
	for index := pathStart(address); index < len(segments); index++ {
		if looksLikeKey(segments[index]) {
			segments[index] = hidden
		}
	}
	if address = strings.Join(segments, "/"); !hasQuery {
		return address
	}
	pairs := strings.Split(query, "&")
	for index, pair := range pairs {
		if name, value, named := strings.Cut(pair, "="); named {
			pairs[index] = name + "=" + hideLiteral(value)
		} else {
			pairs[index] = hideLiteral(pair)
		}
	}
	return address + "?" + strings.Join(pairs, "&")
}

// pathStart counts the pieces between slashes that come before the path. A variable may stand for the whole origin.
func pathStart(address string) int {
	if strings.Contains(address, "//") {
		return 3
	}
	return 1
}

// looksLikeKey spares names such as "market-data-server-v2", whose digits stand in short words.
func looksLikeKey(segment string) bool {
	words := strings.FieldsFunc(segment, func(char rune) bool { return strings.ContainsRune("-_.", char) })
	random := func(word string) bool { return len(word) > len("2026") && strings.ContainsAny(word, "0123456789") }
	return len(segment) >= shortestPathKey && !strings.Contains(segment, "{{") && slices.ContainsFunc(words, random)
}

// fillHidden puts back what the stars in a record stand for, or refuses them.
func (in invocation) fillHidden(old *record, next *settings) error {
	if old != nil && !in.moved(old, next) {
		next.restoreHidden(&old.settings)
	}
	return next.refuseHidden()
}

// restoreHidden lets an edit send back what it was shown: stars keep the value that they stood for.
func (s *settings) restoreHidden(old *settings) {
	for name, value := range s.Headers {
		if before, known := old.Headers[name]; known && value == hidden {
			s.Headers[name] = before
		}
	}
	address, query, hasQuery := strings.Cut(s.URL, "?")
	oldAddress, oldQuery, _ := strings.Cut(old.URL, "?")
	if s.URL = restorePieces(address, oldAddress, "/"); hasQuery {
		s.URL += "?" + restorePieces(query, oldQuery, "&")
	}
}

// restorePieces matches by position, and by the name before the stars.
func restorePieces(text, old, separator string) string {
	pieces, oldPieces := strings.Split(text, separator), strings.Split(old, separator)
	for index, piece := range pieces[:min(len(pieces), len(oldPieces))] {
		if name, starred := strings.CutSuffix(piece, hidden); starred && strings.HasPrefix(oldPieces[index], name) {
			pieces[index] = oldPieces[index]
		}
	}
	return strings.Join(pieces, separator)
}

// refuseHidden keeps stars from being saved in the place of a secret.
func (s *settings) refuseHidden() error {
	field := ""
	if slices.Contains(strings.FieldsFunc(s.URL, func(char rune) bool { return strings.ContainsRune("/?&=", char) }), hidden) {
		field = "url"
	}
	for _, value := range s.Headers {
		if value == hidden {
			field = "headers"
		}
	}
	if field == "" {
		return nil
	}
	return invalidConfig(field, "%q holds %s, which stands for a hidden value. Give the value itself, or a {{VARIABLE}}.", field, hidden)
}
