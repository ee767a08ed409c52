package fetchtransport

import "testing"

func TestOnlyTheSDKsWordsLetACallBeSentAgain(t *testing.T) {
	for reason, again := range map[string]bool{
		"Bad Request: No valid session ID provided":                true,
		"Bad Request: Server not initialized":                      true,
		"Bad Request: Mcp-Session-Id header is required":           true,
		"Not Found: Invalid or expired session ID":                 true,
		"No transport found for sessionId 123e4567-e89b":           true,
		`{"error":"Session not found"}`:                            true,
		"Order 1 placed; hedge leg failed: broker session expired": false,
		"No session is open for XNYS":                              false,
		"The risk engine is not initialized":                       false,
	} {
		failure := refusalOf(400, nil, reason)
		if noteExpiry(failure, true); !failure.SessionExpired || failure.MayHaveRun == again {
			t.Errorf("%q: got %+v", reason, *failure)
		}
	}
}
