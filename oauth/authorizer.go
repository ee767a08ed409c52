package oauth

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"mcpwasm/fetchtransport"
	"mcpwasm/internal/weburl"
	"mcpwasm/mcp"
)

// Config describes one user's access to one server.
type Config struct {
	ServerURL string
	// ClientID and ClientSecret name a client that was registered beforehand.
	ClientID, ClientSecret string
	// Scope replaces the scopes that the server suggests.
	Scope string
	// ClientCredentials obtains tokens with the client's own secret, without a person.
	ClientCredentials bool
	Storage           Storage
	// CheckURL applies the URL policy to the authorization URL, which is opened rather than fetched.
	CheckURL func(url string) error
}

// Authorizer is a Fetcher that adds a bearer token to the requests for one server.
type Authorizer struct {
	next   fetchtransport.Fetcher
	config Config
	server weburl.URL

	mu          sync.Mutex
	challenge   challenge
	needsSignIn bool
	secrets     []string
	renewal     *flight
	signIn      *flight
	decoded     snapshot
}

// flight is work that several callers wait for. The other fields are set before done is closed.
type flight struct {
	done      chan struct{}
	err       error
	abandoned bool
}

// New returns an Authorizer. next applies the URL policy and follows redirects.
func New(next fetchtransport.Fetcher, config Config) *Authorizer {
	server, _ := weburl.Parse(config.ServerURL)
	a := &Authorizer{next: next, config: config, server: server}
	a.noteSecrets(config.ClientSecret)
	return a
}

// Fetch sends the request with the token, and once more if a refused token could be renewed.
// A refusal that it cannot mend is returned as the Response.
func (a *Authorizer) Fetch(ctx context.Context, request *fetchtransport.Request) (*fetchtransport.Response, error) {
	if target, _ := weburl.Parse(request.URL); request.NoCORS || target.Origin() != a.server.Origin() {
		return a.next.Fetch(ctx, request)
	}
	held, err := a.currentGrant(ctx)
	if err != nil {
		return nil, err
	}
	token := held.accessToken()
	var renewalErr error
	if held.isDue(time.Now()) {
		// The old token may still be good, so a failure counts only if the server refuses it.
		var renewed string
		if renewed, renewalErr = a.renew(ctx, token); renewed != "" {
			token = renewed
		}
	}
	response, err := a.send(ctx, request, token)
	if err != nil || !a.noteRefusal(response) {
		return response, err
	}

	// Some servers refuse their optional stream with 401, which is no reason to discard a token.
	if request.Method == "GET" && held != nil && held.RefreshToken == "" && !held.Unattended {
		return response, nil
	}

	var renewed string
	if renewalErr == nil {
		renewed, renewalErr = a.renew(ctx, token)
	}
	mayHaveRun := request.Once && token != "" && response.Status == 401
	if renewed == "" && renewalErr == nil && !mayHaveRun {
		return response, nil
	}
	_ = response.Body.Close()
	if renewed != "" || renewalErr != nil {
		a.setNeedsSignIn(false)
	}
	switch {
	case renewalErr != nil:
		failure := mcp.AsError(renewalErr)
		failure.MayHaveRun = mayHaveRun
		return nil, failure
	case request.Once:
		return nil, notSentAgain(response.Status, mayHaveRun)
	}
	if response, err = a.send(ctx, request, renewed); err == nil {
		a.noteRefusal(response)
	}
	return response, err
}

func (a *Authorizer) send(ctx context.Context, request *fetchtransport.Request, token string) (*fetchtransport.Response, error) {
	if token == "" {
		return a.next.Fetch(ctx, request)
	}
	authorized := *request
	authorized.Header = make(fetchtransport.Header, len(request.Header)+1)
	maps.Copy(authorized.Header, request.Header)
	authorized.Header["authorization"] = "Bearer " + token
	return a.next.Fetch(ctx, &authorized)
}

// noteRefusal remembers a challenge, and reports whether a token obtained without a person could answer it.
func (a *Authorizer) noteRefusal(response *fetchtransport.Response) (renewable bool) {
	if response.Status != 401 && response.Status != 403 {
		return false
	}
	refusal := parseChallenge(response.Header["www-authenticate"])
	mendable := response.Status == 401 || refusal.stepUp
	a.mu.Lock()
	defer a.mu.Unlock()
	a.needsSignIn = mendable && !a.config.ClientCredentials
	if mendable {
		a.challenge = refusal
	}
	// Refreshing cannot widen a scope.
	return mendable && (response.Status == 401 || a.config.ClientCredentials)
}

func notSentAgain(status int, mayHaveRun bool) *mcp.Error {
	err := failure("The server refused the call's access token, and the call was not sent again.").
		WithHint("A browser can send a request twice unseen. Find out whether the tool ran, then call it again.")
	err.Status, err.MayHaveRun = status, mayHaveRun
	return err
}

// NeedsSignIn reports whether the last refusal is one that signing in could mend.
func (a *Authorizer) NeedsSignIn() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.needsSignIn
}

func (a *Authorizer) setNeedsSignIn(needed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.needsSignIn = needed
}

func (a *Authorizer) lastChallenge() challenge {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.challenge
}

// Secrets returns the recent tokens, codes and client secrets, for masking.
func (a *Authorizer) Secrets() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.secrets)
}

func (a *Authorizer) noteSecrets(secrets ...string) {
	const kept = 32
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, secret := range secrets {
		if secret != "" {
			a.secrets = append(slices.DeleteFunc(a.secrets, func(known string) bool { return known == secret }), secret)
		}
	}
	a.secrets = a.secrets[max(0, len(a.secrets)-kept):]
}

// failure returns an error of the sign-in itself, as opposed to the MCP server's refusal.
func failure(format string, args ...any) *mcp.Error {
	return mcp.Errorf(mcp.CodeUnauthorized, format, args...).With("cause", "oauth")
}
