package oauth_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"

	"mcpwasm/fetchtransport"
	"mcpwasm/mcp"
	"mcpwasm/oauth"
)

const (
	serverURL    = "https://broker.example/mcp"
	resourceURL  = "https://broker.example/.well-known/oauth-protected-resource/mcp"
	issuer       = "https://login.example"
	issuerURL    = issuer + "/.well-known/oauth-authorization-server"
	tokenURL     = issuer + "/token"
	registerURL  = issuer + "/register"
	redirectURI  = "https://app.example/callback"
	readScope    = `Bearer scope="read"`
	missingWrite = `Bearer error="insufficient_scope", scope="write"`
)

type object = map[string]any

type memory struct {
	mu      sync.Mutex
	value   []byte
	version int
	refusal error
}

func (m *memory) Load(context.Context) ([]byte, string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.value, strconv.Itoa(m.version), nil
}

func (m *memory) Save(_ context.Context, value []byte, ifVersion string) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refusal != nil || ifVersion != strconv.Itoa(m.version) {
		return false, m.refusal
	}
	m.value, m.version = value, m.version+1
	return true, nil
}

// world is a server, an issuer that rotates refresh tokens, a person and a storage, without a network.
type world struct {
	*testing.T
	storage memory
	// documents answers by URL. What is not there fails as a 404 without CORS does in a page.
	documents map[string]object
	// intercept may answer a request first.
	intercept func(*fetchtransport.Request) *fetchtransport.Response
	// tamper may change what the person comes back with.
	tamper func(url.Values)

	mu             sync.Mutex
	requests       []*fetchtransport.Request
	authorizations []url.Values
	issued         int
	access, renew  string
}

func newWorld(t *testing.T) *world {
	return &world{T: t, documents: map[string]object{
		resourceURL: {"resource": serverURL, "authorization_servers": []string{issuer}},
		issuerURL:   metadataOf(issuer),
		registerURL: {"client_id": "registered"},
	}}
}

func metadataOf(issuer string) object {
	return object{
		"issuer": issuer, "authorization_endpoint": issuer + "/authorize?tenant=1", "token_endpoint": issuer + "/token",
		"registration_endpoint": issuer + "/register", "code_challenge_methods_supported": []string{"S256"},
	}
}

func respond(status int, challenge string, body object) *fetchtransport.Response {
	text, _ := json.Marshal(body)
	return &fetchtransport.Response{
		Status: status, Header: fetchtransport.Header{"www-authenticate": challenge}, Body: io.NopCloser(strings.NewReader(string(text))),
	}
}

func formOf(request *fetchtransport.Request) url.Values {
	form, _ := url.ParseQuery(string(request.Body))
	return form
}

func (w *world) Fetch(_ context.Context, request *fetchtransport.Request) (*fetchtransport.Response, error) {
	w.mu.Lock()
	w.requests = append(w.requests, request)
	w.mu.Unlock()
	if w.intercept != nil {
		if response := w.intercept(request); response != nil {
			return response, nil
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.documents[request.URL] != nil:
		return respond(200, "", w.documents[request.URL]), nil
	case strings.HasSuffix(request.URL, "/token"):
		return w.issue(formOf(request)), nil
	case string(request.Body) != "call":
		return nil, mcp.Errorf(mcp.CodeNetwork, "Failed to fetch")
	case w.access != "" && request.Header["authorization"] == "Bearer "+w.access:
		return respond(200, "", nil), nil
	}
	return respond(401, readScope, nil), nil
}

func (w *world) issue(form url.Values) *fetchtransport.Response {
	valid := true
	switch form.Get("grant_type") {
	case "refresh_token":
		valid = form.Get("refresh_token") == w.renew
	case "authorization_code":
		digest := sha256.Sum256([]byte(form.Get("code_verifier")))
		valid = w.authorizations[len(w.authorizations)-1].Get("code_challenge") == base64.RawURLEncoding.EncodeToString(digest[:])
	}
	if !valid {
		w.access, w.renew = "", ""
		return respond(400, "", object{"error": "invalid_grant"})
	}
	w.issued++
	w.access, w.renew = fmt.Sprint("access-", w.issued), fmt.Sprint("refresh-", w.issued)
	return respond(200, "", object{"access_token": w.access, "refresh_token": w.renew, "token_type": "bearer", "expires_in": "3600"})
}

func (w *world) authorize(_ context.Context, address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.authorizations = append(w.authorizations, parsed.Query())
	back := url.Values{"code": {"the-code"}, "state": {parsed.Query().Get("state")}}
	if w.tamper != nil {
		w.tamper(back)
	}
	return redirectURI + "?" + back.Encode(), nil
}

func (w *world) prompt() oauth.Prompt {
	return oauth.Prompt{RedirectURI: redirectURI, Authorize: w.authorize}
}

func (w *world) open(config oauth.Config) *oauth.Authorizer {
	config.ServerURL, config.Storage = cmp.Or(config.ServerURL, serverURL), &w.storage
	return oauth.New(w, config)
}

// signedIn returns an Authorizer that was refused and has signed in.
func (w *world) signedIn() *oauth.Authorizer {
	w.Helper()
	authorizer := w.open(oauth.Config{})
	w.expectStatus(authorizer, 401)
	equal(w.T, authorizer.SignIn(w.Context(), w.prompt()), nil)
	return authorizer
}

func call(url string) *fetchtransport.Request {
	return &fetchtransport.Request{Method: "POST", URL: url, Body: []byte("call")}
}

func (w *world) expectStatus(authorizer *oauth.Authorizer, status int) {
	w.Helper()
	response, err := authorizer.Fetch(w.Context(), call(serverURL))
	if err != nil || response.Status != status {
		w.Errorf("got %+v, %v; want status %d", response, err, status)
	}
}

func (w *world) sentTo(url string) (requests []*fetchtransport.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, request := range w.requests {
		if request.URL == url {
			requests = append(requests, request)
		}
	}
	return requests
}

func (w *world) lastSentTo(url string) *fetchtransport.Request {
	requests := w.sentTo(url)
	return requests[len(requests)-1]
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}
