// Package fetchtransport carries MCP over HTTP: Streamable HTTP, with JSON or SSE replies, and the
// HTTP+SSE transport of 2024-11-05. Start with [Dial], which finds out what a URL speaks.
//
// All traffic goes through a [Fetcher]: the host's fetch under js/wasm, net/http elsewhere.
// A page's fetch hides redirects, enforces CORS, allows six requests per origin and may resend a POST
// unseen; set [Options].Page there.
package fetchtransport
