package fetchtransport

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/url"
	"strconv"

	"mcpwasm/mcp"
)

// The relay's envelope. Every exchange is a POST to one URL that is answered with 200, so a plain
// rewrite can carry it, one preflight covers it, and no secret in a target's URL reaches an access log.
const (
	relayRequestHeader = "relay-request" // form-encoded: id, method, url
	relayStatusHeader  = "relay-status"  // the target's status; absent from the relay's own refusals
	relayFieldsHeader  = "relay-headers" // form-encoded header fields, in both directions

	maxRefusalBytes = 16 << 10
)

// Relay returns a Fetcher that sends each request through the Worker's /relay, which next can reach.
// token may be nil where a same-origin rewrite adds it. A target's redirect comes back with its real
// status and location. The relay's own refusals are errors, never responses, and carry the detail "relay".
func Relay(next Fetcher, relayURL string, token func(context.Context) (string, error)) Fetcher {
	return FetcherFunc(func(ctx context.Context, request *Request) (*Response, error) {
		wrapped := wrapForRelay(request, relayURL)
		if token != nil {
			bearer, err := token(ctx)
			if err != nil {
				if ctx.Err() != nil {
					return nil, ctx.Err()
				}
				return nil, mcp.Errorf(mcp.CodeForbidden, "The relay's token could not be obtained: %v", err).With("relay", true)
			}
			wrapped.Header["authorization"] = "Bearer " + bearer
		}
		response, err := next.Fetch(ctx, wrapped)
		if mcp.HasCode(err, mcp.CodeNetwork) {
			failure := mcp.AsError(err)
			failure.Message = "The relay could not be reached: " + failure.Message
			return nil, failure.With("relay", true).
				WithHint("Check the relay's URL, and that its ALLOWED_ORIGINS lists this page's origin.")
		}
		if err != nil {
			return nil, err
		}
		return unwrapFromRelay(response)
	})
}

func wrapForRelay(request *Request, relayURL string) *Request {
	fields := url.Values{}
	for name, value := range request.Header {
		fields.Set(name, value)
	}
	// The id lets the relay refuse a copy that the browser sends unseen.
	target := url.Values{"id": {rand.Text()}, "method": {request.Method}, "url": {request.URL}}
	return &Request{
		Method: "POST",
		URL:    relayURL,
		Header: Header{
			"content-type":     "application/octet-stream",
			relayRequestHeader: target.Encode(),
			relayFieldsHeader:  fields.Encode(),
		},
		Body: request.Body,
		Once: request.Once,
	}
}

func unwrapFromRelay(response *Response) (*Response, error) {
	status, statusErr := strconv.Atoi(response.Header[relayStatusHeader])
	fields, fieldsErr := url.ParseQuery(response.Header[relayFieldsHeader])
	if statusErr != nil || fieldsErr != nil {
		defer func() { _ = response.Body.Close() }()
		return nil, relayRefusal(response).With("relay", true).With("relayStatus", response.Status)
	}
	header := make(Header, len(fields))
	for name := range fields {
		header[name] = fields.Get(name)
	}
	return &Response{Status: status, Header: header, Body: response.Body}, nil
}

// relayRefusal leaves Status unset, since that field is the target's.
func relayRefusal(response *Response) *mcp.Error {
	var refusal struct {
		Code         mcp.Code `json:"code"`
		Error        string   `json:"error"`
		Hint         string   `json:"hint"`
		MayHaveRun   bool     `json:"mayHaveRun"`
		RetryAfterMs int64    `json:"retryAfterMs"`
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes))
	explained := err == nil && json.Unmarshal(body, &refusal) == nil && refusal.Code != "" && refusal.Error != ""
	switch {
	case response.Status == 401 || response.Status == 403 && refusal.Code != mcp.CodeURLBlocked:
		// Not "unauthorized", which would ask the person to sign in to the server.
		return mcp.Errorf(mcp.CodeForbidden, "The relay refused this caller (HTTP %d). %s", response.Status, refusal.Error).
			WithHint("Give the relay a valid token, from an origin that its ALLOWED_ORIGINS lists.")
	case explained:
		return &mcp.Error{
			Code: refusal.Code, Message: "Relay: " + refusal.Error, Hint: refusal.Hint,
			MayHaveRun: refusal.MayHaveRun, RetryAfterMs: refusal.RetryAfterMs,
		}
	case response.Status >= 500 || response.Status == 408:
		failure := mcp.Errorf(mcp.CodeNetwork, "The relay, or a proxy before it, failed with HTTP %d.", response.Status)
		failure.MayHaveRun = true
		return failure
	default:
		return mcp.Errorf(mcp.CodeInvalidConfig, "The relay's URL answered with HTTP %d, and not as a relay.", response.Status).
			WithHint("Point relay.url at the Worker's /relay, or at a rewrite that passes its Relay-* headers both ways.")
	}
}
