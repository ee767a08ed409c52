//go:build !js

package weburl

import (
	"cmp"
	"net/url"
	"strings"
)

// Resolve reads a URL that may be relative to base.
func Resolve(text, base string) (URL, bool) {
	from, err := url.Parse(base)
	if err != nil {
		return URL{}, false
	}
	full, err := from.Parse(strings.TrimSpace(text))
	if err != nil || full.Scheme == "" || (full.Host == "" && strings.HasPrefix(full.Scheme, "http")) {
		return URL{}, false
	}
	parsed := URL{
		Scheme: full.Scheme, Host: strings.ToLower(full.Hostname()), Port: strings.TrimLeft(full.Port(), "0"),
		Path: cmp.Or(full.EscapedPath(), "/"), HasUserinfo: full.User != nil,
	}
	if strings.Contains(parsed.Host, ":") {
		parsed.Host = "[" + parsed.Host + "]"
	}
	if parsed.Port == defaultPort(parsed.Scheme) {
		parsed.Port = ""
	}
	if full.RawQuery != "" {
		parsed.Query = "?" + full.RawQuery
	}
	return parsed, true
}
