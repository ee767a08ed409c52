package fetchtransport

import (
	"context"
	"io"
)

// Fetcher performs one HTTP exchange. It follows no redirect, and ending ctx aborts it, body included.
// A failure to reach the server is an *mcp.Error with code "network".
type Fetcher interface {
	Fetch(ctx context.Context, request *Request) (*Response, error)
}

// FetcherFunc adapts a function to [Fetcher].
type FetcherFunc func(ctx context.Context, request *Request) (*Response, error)

// Fetch calls f.
func (f FetcherFunc) Fetch(ctx context.Context, request *Request) (*Response, error) {
	return f(ctx, request)
}

// Header holds HTTP fields under their lower-case names.
type Header map[string]string

// Request is an HTTP request. A Fetcher that wraps another changes only a copy.
type Request struct {
	Method string
	URL    string
	Header Header
	Body   []byte
	// Once marks a request that may have run even when it is refused, because the browser may have
	// sent an earlier copy unseen. It is never sent again.
	Once bool
	// NoCORS asks a page for an unreadable response, which tells CORS from an outage.
	NoCORS bool

	// effectful marks a call of a tool that is not safe to repeat, in a page or not.
	effectful bool
}

// Response is an HTTP response. The caller closes Body, which is never nil.
type Response struct {
	// Status is 0 where a page hides it: for a redirect, and with NoCORS.
	Status int
	Header Header
	Body   io.ReadCloser

	// movedTo is the URL that answered, when [FollowRedirects] followed one.
	movedTo string
}
