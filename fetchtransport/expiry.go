package fetchtransport

import (
	"slices"
	"strings"

	"mcpwasm/mcp"
)

const (
	rpcUnknownMethod = -32601
	rpcInvalidParams = -32602
	rpcInternalError = -32603
)

// expiryPhrases are how the SDKs word it. "Session" alone will not do: a broker has trading sessions.
var expiryPhrases = []string{
	"session id", "sessionid", "session-id", "session_id", "mcp session", "not initialized",
	"session not found", "find session", "invalid session", "unknown session", "no valid session", "no session",
	"session expired", "session has expired", "session terminated", "session has been terminated",
}

// noteExpiry marks the refusal of a request that named a session, if the server has or may have forgotten it.
// The specification says 404, but the reference server and its many copies say 400.
func noteExpiry(failure *mcp.Error, effectful bool) {
	switch status := failure.Status; {
	case (status != 400 && status != 404) || failure.RPCCode == rpcUnknownMethod:
	case blamesSession(failure) || (status == 404 && failure.RPCCode == 0):
		failure.Code, failure.SessionExpired = mcp.CodeConnectionLost, true
		failure.Message = "The server has forgotten the session. " + failure.Message
		failure.Hint = "The next request opens a new session. Before repeating a tool call, find out whether it ran."
	case status == 404 || strings.Contains(reasonOf(failure), "session"):
		// It may as well be the tool's own answer. So the session is replaced, but a call is not sent again.
		failure.SessionExpired, failure.MayHaveRun = true, effectful
	}
}

func blamesSession(failure *mcp.Error) bool {
	reason := reasonOf(failure)
	aboutRequest := failure.RPCCode == rpcInvalidParams || failure.RPCCode == rpcInternalError
	return !aboutRequest && slices.ContainsFunc(expiryPhrases, func(phrase string) bool { return strings.Contains(reason, phrase) })
}

// reasonOf returns the server's own words, in lower case.
func reasonOf(failure *mcp.Error) string {
	_, reason, found := strings.Cut(failure.Message, " answered HTTP ")
	if !found {
		reason = failure.Message
	}
	return strings.ToLower(reason)
}
