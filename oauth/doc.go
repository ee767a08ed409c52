// Package oauth authorizes the requests to one MCP server.
//
// Start with [New]. The [Authorizer] it returns is a Fetcher that wraps a Fetcher: it adds the token,
// renews it and notes the server's refusals, and never involves a person. When [Authorizer.NeedsSignIn]
// says that a person could help, the caller decides whether to run [Authorizer.SignIn].
//
// The package does not use net/http or golang.org/x/oauth2, which would double the module's size.
package oauth
