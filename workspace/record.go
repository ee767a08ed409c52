package workspace

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"mcpwasm/internal/httptext"
	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

const (
	maxIDLength    = 128
	maxNameLength  = 512
	maxTextLength  = 16 << 10
	maxHeaders     = 100
	maxRetries     = 100
	maxTimeoutMs   = 1<<31 - 1
	defaultTimeout = 30_000
	defaultRetries = 3

	clientCredentials = "client_credentials"
)

// settings are the fields of a record that a user sets: ServerInput in JavaScript.
type settings struct {
	ID              string            `json:"id"`
	Name            string            `json:"name"`
	Description     string            `json:"description"`
	Transport       string            `json:"transport"`
	URL             string            `json:"url,omitempty"`
	Headers         map[string]string `json:"headers"`
	Timeout         int               `json:"timeout"`
	Retries         int               `json:"retries"`
	Enabled         bool              `json:"enabled"`
	ProtocolVersion string            `json:"protocolVersion,omitempty"`
	OAuth           oauthSettings     `json:"oauth,omitzero"`
}

type oauthSettings struct {
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	Scope        string `json:"scope,omitempty"`
	Grant        string `json:"grant,omitempty"`
}

// record is a stored server. It is replaced, never changed.
type record struct {
	settings
	Revision  int    `json:"revision"`
	UpdatedAt string `json:"updatedAt"`
	DeletedAt string `json:"deletedAt,omitempty"`
	// SecretOrigin is where the URL led when the client secret was supplied.
	SecretOrigin string `json:"secretOrigin,omitempty"`
}

func (r *record) liveCount() int {
	if r == nil || r.DeletedAt != "" {
		return 0
	}
	return 1
}

// parseSettings fills in the defaults, which null also selects, and tidies what people paste.
func parseSettings(input []byte) (settings, error) {
	s := settings{Transport: "streamable-http", Timeout: defaultTimeout, Retries: defaultRetries, Enabled: true}
	if !rawjson.Is('{', input) {
		return s, invalidConfig("server", "A server must be an object with a name and a url.")
	}
	if err := decode("server", input, &s); err != nil {
		return s, err
	}
	for _, text := range []*string{&s.Name, &s.URL, &s.ProtocolVersion, &s.OAuth.ClientID, &s.OAuth.ClientSecret, &s.OAuth.Scope} {
		*text = trim(*text)
	}
	var err error
	if s.Headers, err = tidyHeaders(s.Headers); err != nil {
		return s, err
	}
	return s, s.validate()
}

// trim also removes the invisible characters that come along when text is copied from a page.
func trim(text string) string {
	return strings.TrimFunc(text, func(char rune) bool { return unicode.IsSpace(char) || char == '\uFEFF' || char == '\u200B' })
}

func (s *settings) validate() error {
	switch {
	case len(s.ID) > maxIDLength:
		return mcp.LimitExceeded("bytes per id", maxIDLength)
	case len(s.Name) > maxNameLength:
		return mcp.LimitExceeded("bytes per name", maxNameLength)
	case max(len(s.Description), len(s.OAuth.ClientID), len(s.OAuth.ClientSecret), len(s.OAuth.Scope)) > maxTextLength:
		return mcp.LimitExceeded("bytes per description or OAuth setting", maxTextLength)
	case s.Name == "":
		return invalidConfig("name", "A server needs a name.")
	case !slices.Contains([]string{"http", "sse", "streamable-http"}, s.Transport):
		return invalidConfig("transport", "The transport must be http, sse or streamable-http, not %q.", mcp.Excerpt(s.Transport))
	case s.URL == "" && s.Enabled:
		return invalidConfig("url", "An enabled server needs a url.")
	case s.Timeout < 1 || s.Timeout > maxTimeoutMs:
		return invalidConfig("timeout", "The timeout must be from 1 to %d milliseconds.", maxTimeoutMs)
	case s.Retries < 0 || s.Retries > maxRetries:
		return invalidConfig("retries", "The retries must be from 0 to %d.", maxRetries)
	case s.ProtocolVersion != "" && !slices.Contains(mcp.Revisions(), s.ProtocolVersion):
		return invalidConfig("protocolVersion", "The protocolVersion must be one of %s.", strings.Join(mcp.Revisions(), ", "))
	case !slices.Contains([]string{"", "authorization_code", clientCredentials}, s.OAuth.Grant):
		return invalidConfig("oauth.grant", "The OAuth grant must be authorization_code or client_credentials.")
	}
	return checkURLLength(s.URL)
}

func tidyHeaders(given map[string]string) (map[string]string, error) {
	headers, seen := map[string]string{}, map[string]bool{}
	for _, spelled := range slices.Sorted(maps.Keys(given)) {
		name, value := trim(spelled), trim(given[spelled])
		switch {
		case name == "" || value == "":
			continue
		case len(headers) == maxHeaders:
			return nil, mcp.LimitExceeded("headers per server", maxHeaders)
		case len(name)+len(value) > maxTextLength:
			return nil, mcp.LimitExceeded("bytes per header", maxTextLength)
		case !httptext.IsToken(name):
			// A whole header line, or its value, may have been pasted as the name.
			start := name[:strings.IndexAny(name+" ", ": =")]
			return nil, invalidConfig("headers", "The header name that starts with %q may hold only ASCII letters, digits and punctuation such as - and _.", mcp.Excerpt(start))
		case seen[strings.ToLower(name)]:
			return nil, invalidConfig("headers", "The header %s is given twice.", name)
		case !httptext.IsValue(literalPart(value)):
			return nil, unsendableHeader(name)
		}
		headers[name], seen[strings.ToLower(name)] = value, true
	}
	return headers, nil
}

func unsendableHeader(name string) error {
	return invalidConfig("headers", "The value of the header %s holds a line break or another character that HTTP cannot carry.", name)
}

// holdsLiteral reports whether a header's value has more in it than variables and the name of a scheme.
func holdsLiteral(value string) bool {
	rest := strings.ToLower(strings.Trim(literalPart(value), " :"))
	return !slices.Contains([]string{"", "bearer", "basic", "token"}, rest)
}

func (s *settings) holdsSecret() bool {
	return s.OAuth.ClientSecret != "" || slices.ContainsFunc(slices.Collect(maps.Values(s.Headers)), holdsLiteral)
}

// sameConnection reports whether the two differ at most in how they are shown.
func (s *settings) sameConnection(other *settings) bool {
	return s.Transport == other.Transport && s.URL == other.URL && maps.Equal(s.Headers, other.Headers) &&
		s.Timeout == other.Timeout && s.Retries == other.Retries && s.Enabled == other.Enabled &&
		s.ProtocolVersion == other.ProtocolVersion && s.OAuth == other.OAuth
}

func (s *settings) equal(other *settings) bool {
	return s.Name == other.Name && s.Description == other.Description && s.sameConnection(other)
}
