package fetchtransport

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mcpwasm/internal/rawjson"
	"mcpwasm/internal/weburl"
	"mcpwasm/mcp"
)

// Values of Details["cause"], which tells apart the failures that share a code.
const (
	causeUnreachable   = "unreachable"
	causeRedirect      = "redirect"
	causeWebPage       = "web_page"
	causeNotMCP        = "not_mcp"
	causeMixedContent  = "mixed_content"
	causeCSP           = "csp"
	causeCORS          = "cors"
	causeHiddenSession = "hidden_session"
	causeForeign       = "foreign_endpoint"
)

const (
	maxErrorBody      = 1 << 20
	errorBodyPatience = time.Second
)

func unreachable(url, reason string) *mcp.Error {
	return mcp.Errorf(mcp.CodeNetwork, "Could not reach %s: %s", weburl.Display(url), reason).
		WithHint("Check the address, and that the server is running and reachable from here.").With("cause", causeUnreachable)
}

// refusal explains a response that is not 2xx, in the server's own words where it gave any.
func refusal(url string, response *Response) *mcp.Error {
	giveUp := time.AfterFunc(errorBodyPatience, response.close)
	defer giveUp.Stop()
	body, _ := readBody(response.Body, maxErrorBody) // The status alone will do.

	status := response.Status
	err := mcp.ErrorIn(body)
	if err == nil {
		err = mcp.Errorf(mcp.CodeHTTP, "%s answered HTTP %d%s", weburl.Display(url), status, describeBody(response, body))
		err.Hint = "Check that the URL is the server's MCP endpoint."
		if isWebPage(response, body) {
			err = err.With("cause", causeWebPage)
		}
	}
	// A 4xx turns the request away at the door, unless its body tells of a failure inside.
	failedInside := err.RPCCode == rpcInternalError && status != 401 && status != 403 && status != 429
	err.Status, err.MayHaveRun = status, status == 408 || status < 400 || status >= 500 || failedInside
	err.RetryAfterMs = retryAfter(response.Header["retry-after"]).Milliseconds()
	switch {
	case status == 401:
		err.Code, err.Hint = mcp.CodeUnauthorized, "Sign in, or check the key in the server's headers."
	case status == 403:
		err.Code, err.Hint = mcp.CodeForbidden, "Check that the key or account has access, and that the server accepts this origin."
	case status == 429:
		err.Code, err.Hint = mcp.CodeRateLimited, "Wait, then try again."
	case status == 404 && err.Code == mcp.CodeHTTP:
		err.Code, err.Hint = mcp.CodeNotFound, "Check the path: MCP endpoints usually end in /mcp or /sse."
	case status >= 500 && err.Code == mcp.CodeHTTP:
		err.Hint = "The server, or a gateway before it, is failing. Check its log."
	}
	return err
}

// notMCP explains a 2xx response that is something else.
func notMCP(url string, response *Response, body []byte) *mcp.Error {
	cause := causeNotMCP
	if isWebPage(response, body) {
		cause = causeWebPage
	}
	err := mcp.Errorf(mcp.CodeProtocol, "%s gave no MCP response. It answered HTTP %d%s", weburl.Display(url), response.Status, describeBody(response, body))
	err.MayHaveRun = true
	return err.WithHint("Enter the server's MCP endpoint, which usually ends in /mcp or /sse. "+
		"If this is a login page, the server needs a key.").With("cause", cause)
}

func isWebPage(response *Response, body []byte) bool {
	return response.mediaType() == "text/html" && rawjson.Scan(body).Peek() != '{'
}

// describeBody returns the rest of a sentence that ends with the status.
func describeBody(response *Response, body []byte) string {
	const enough = 64 << 10
	text := string(body[:min(len(body), enough)])
	if isWebPage(response, body) {
		return fmt.Sprintf(" with a web page: “%s”", mcp.Excerpt(visibleText(text)))
	}
	reason := func(path ...string) string { return rawjson.String(rawjson.Get(body, path...)) }
	_, challenged, _ := strings.Cut(response.Header["www-authenticate"], `error_description="`)
	challenged, _, _ = strings.Cut(challenged, `"`)
	if text = mcp.Excerpt(cmp.Or(reason("error_description"), reason("error", "message"), reason("message"), text, challenged)); text == "" {
		return " with an empty body."
	}
	return ": " + text
}

// visibleText drops a page's tags, scripts and styles. The result is only ever shown as text.
func visibleText(page string) string {
	var text strings.Builder
	hiddenUntil := ""
	for page != "" {
		before, rest, _ := strings.Cut(page, "<")
		if hiddenUntil == "" {
			text.WriteString(before + " ")
		}
		name := strings.ToLower(rest[:min(len(rest), len("/script"))])
		switch {
		case hiddenUntil != "" && !strings.HasPrefix(name, hiddenUntil):
			page = rest
			continue
		case strings.HasPrefix(name, "script"):
			hiddenUntil = "/script"
		case strings.HasPrefix(name, "style"):
			hiddenUntil = "/style"
		default:
			hiddenUntil = ""
		}
		_, page, _ = strings.Cut(rest, ">")
	}
	return text.String()
}

func retryAfter(value string) time.Duration {
	if value == "" {
		return 0
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && seconds < 1e9 {
		return time.Duration(seconds * float64(time.Second))
	}
	if date, err := time.Parse("Mon, 02 Jan 2006 15:04:05 GMT", value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
