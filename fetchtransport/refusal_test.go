package fetchtransport

import (
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"mcpwasm/mcp"
)

func refusalOf(status int, header Header, body string) *mcp.Error {
	return refusal("https://broker.example/mcp?key=secret", &Response{Status: status, Header: header, Body: io.NopCloser(strings.NewReader(body))})
}

func TestRefusals(t *testing.T) {
	page := Header{"content-type": "text/html; charset=utf-8"}
	for _, test := range []struct {
		status     int
		header     Header
		body       string
		code       mcp.Code
		ending     string
		mayHaveRun bool
	}{
		{502, page, `<style>p{}</style><SCRIPT>if (a<b) x()</SCRIPT><h1>Bad <b>gateway</b></h1>`, mcp.CodeHTTP, "web page: “Bad gateway”", true},
		{401, nil, `{"error":"invalid_token","error_description":"The key expired"}`, mcp.CodeUnauthorized, "401: The key expired", false},
		{401, Header{"www-authenticate": `Bearer error_description="Revoked"`}, "", mcp.CodeUnauthorized, "401: Revoked", false},
		{404, nil, "", mcp.CodeNotFound, "https://broker.example/mcp answered HTTP 404 with an empty body.", false},
		{408, nil, "late", mcp.CodeHTTP, "408: late", true},
		{500, nil, `{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"No feed"}}`, mcp.CodeRPC, "No feed", true},
	} {
		got := refusalOf(test.status, test.header, test.body)
		if got.Code != test.code || !strings.HasSuffix(got.Message, test.ending) || got.MayHaveRun != test.mayHaveRun || got.Status != test.status {
			t.Errorf("%d %q: got %+v", test.status, test.body, *got)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{"2": 2 * time.Second, "-1": 0, "NaN": 0, "soon": 0, "Sun, 06 Nov 1994 08:49:37 GMT": 0} {
		if got := retryAfter(value); got != want {
			t.Errorf("%q: got %v", value, got)
		}
	}
	if got := retryAfter("Fri, 01 Jan 2100 00:00:00 GMT"); got < time.Hour {
		t.Errorf("a date to come: got %v", got)
	}
}

func FuzzRefusal(f *testing.F) {
	f.Add("text/html", "<script>a</script><p>Sign in")
	f.Add("application/json", `{"error":{"message":"no"}}`)
	f.Fuzz(func(t *testing.T, contentType, body string) {
		got := refusalOf(400, Header{"content-type": contentType, "retry-after": body, "www-authenticate": body}, body)
		if got.Code == mcp.CodeHTTP && (len(got.Message) > 1100 || !utf8.ValidString(got.Message) || strings.Contains(got.Message, "\n")) {
			t.Fatalf("not one short line: %q", got.Message)
		}
	})
}
