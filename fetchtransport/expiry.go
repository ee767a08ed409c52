package fetchtransport

import (
	"slices"
	"strings"
	"unicode"

	"mcpwasm/mcp"
)

const (
	rpcUnknownMethod = -32601
	rpcInvalidParams = -32602
	rpcInternalError = -32603
)

// expiryWords are all that the SDKs use to say that a session is gone. Any other word may come from a tool,
// since a broker has sessions too.
var expiryWords = strings.Fields(`bad request error message detail the server mcp mcp-session-id session sessionid id header
	is has been no not or for could valid invalid unknown missing required provided found find transport initialized expired terminated`)

// noteExpiry marks the refusal of a request that named a session, if the server has or may have forgotten it.
// The specification says 404, but the reference server and its many copies say 400.
func noteExpiry(failure *mcp.Error, effectful bool) {
	switch status := failure.Status; {
	case (status != 400 && status != 404) || failure.RPCCode == rpcUnknownMethod:
	case blamesSession(failure) || (status == 404 && failure.RPCCode == 0):
		failure.Code, failure.SessionExpired = mcp.CodeConnectionLost, true
		failure.Message = "The server has forgotten the session. " + failure.Message
		failure.Hint = "The next request opens a new session. Before repeating a tool call, find out whether it ran."
	case status == 404 || mentionsSession(failure):
		// It may as well be the tool's own answer. So the session is replaced, but a call is not sent again.
		failure.SessionExpired, failure.MayHaveRun = true, effectful
	}
}

func blamesSession(failure *mcp.Error) bool {
	aboutRequest := failure.RPCCode == rpcInvalidParams || failure.RPCCode == rpcInternalError
	words := strings.FieldsFunc(reasonOf(failure), func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) && char != '-' })
	// A word with a digit is the status or the session's id.
	foreign := func(word string) bool {
		return !slices.Contains(expiryWords, word) && !strings.ContainsAny(word, "0123456789")
	}
	return !aboutRequest && !slices.ContainsFunc(words, foreign) && mentionsSession(failure)
}

func mentionsSession(failure *mcp.Error) bool {
	reason := reasonOf(failure)
	return strings.Contains(reason, "session") || strings.Contains(reason, "not initialized")
}

// reasonOf returns the server's own words, in lower case.
func reasonOf(failure *mcp.Error) string {
	_, reason, found := strings.Cut(failure.Message, " answered HTTP ")
	if !found {
		reason = failure.Message
	}
	return strings.ToLower(reason)
}
