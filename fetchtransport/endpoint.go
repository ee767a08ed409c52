package fetchtransport

import (
	"context"
	"encoding/base64"
	"maps"
	"strings"

	"mcpwasm/mcp"
)

// endpoint is what the two transports share: a way to make requests with the record's headers.
type endpoint struct{ *Options }

func (e endpoint) request(method, url, accept string) *Request {
	header := make(Header, len(e.Header)+6)
	maps.Copy(header, e.Header)
	if accept != "" {
		header["accept"] = accept
	}
	return &Request{Method: method, URL: url, Header: header}
}

func (e endpoint) streamRequest(url string) *Request {
	return e.request("GET", url, "text/event-stream")
}

func (e endpoint) postRequest(url string, message *mcp.Outgoing) *Request {
	request := e.request("POST", url, "application/json, text/event-stream")
	request.Header["content-type"] = "application/json"
	request.Body, request.effectful = message.Body, message.Once
	request.Once = message.Once && e.Page != nil
	return request
}

// fetch returns only 2xx responses. inSession says that the request names a session, which may have expired.
func (e endpoint) fetch(ctx context.Context, request *Request, inSession bool) (*Response, *mcp.Error) {
	response, err := e.Fetcher.Fetch(ctx, request)
	if err != nil {
		return nil, mcp.AsError(err)
	}
	if response.ok() {
		return response, nil
	}
	defer response.close()
	failure := refusal(request.URL, response)
	if inSession {
		noteExpiry(failure, request.effectful)
	}
	// These refusals depend on the moment, so an unseen first copy may have got through.
	if request.Once && (failure.SessionExpired || failure.Status == 429 || failure.Status == 409) {
		failure.MayHaveRun = true
	}
	return nil, failure
}

// encodeField makes any text a value of Mcp-Name or Mcp-Param-*.
func encodeField(value string) string {
	const prefix, suffix = "=?base64?", "?="
	if strings.ContainsFunc(value, func(char rune) bool { return char < ' ' || char > '~' }) ||
		strings.Trim(value, " ") != value || (strings.HasPrefix(value, prefix) && strings.HasSuffix(value, suffix)) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(value)) + suffix
	}
	return value
}
