package weburl

import (
	"strings"
	"sync"
	"syscall/js"

	"mcpwasm/internal/jsapi"
)

// recent spares the crossing for the few URLs that every request checks.
var (
	recent   = map[[2]string]URL{}
	recentMu sync.Mutex
)

const maxRecent = 256

// Resolve reads a URL that may be relative to base.
func Resolve(text, base string) (URL, bool) {
	recentMu.Lock()
	defer recentMu.Unlock()
	if known, ok := recent[[2]string{text, base}]; ok {
		return known, true
	}
	arguments := []any{text}
	if base != "" {
		arguments = append(arguments, base)
	}
	value, err := jsapi.Try(func() js.Value { return js.Global().Get("URL").New(arguments...) })
	if err != nil {
		return URL{}, false
	}
	part := func(name string) string { return value.Get(name).String() }
	parsed := URL{
		Scheme: strings.TrimSuffix(part("protocol"), ":"), Host: part("hostname"), Port: part("port"),
		Path: part("pathname"), Query: part("search"), HasUserinfo: part("username")+part("password") != "",
	}
	if len(recent) >= maxRecent {
		clear(recent)
	}
	recent[[2]string{text, base}] = parsed
	return parsed, true
}
