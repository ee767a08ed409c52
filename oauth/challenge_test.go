package oauth

import (
	"strings"
	"testing"
)

func TestParseChallenge(t *testing.T) {
	for header, want := range map[string]challenge{
		`Bearer`: {},
		`bearer Scope = read,error=insufficient_scope`:                       {scope: "read", stepUp: true},
		`Bearer resource_metadata=https://a.example/m?x=1 scope="a b"`:       {metadataURL: "https://a.example/m?x=1", scope: "a b"},
		`Bearer error_description="no \"scope=x\", sorry", scope="a"`:        {scope: "a"},
		`Negotiate abc==, Basic scope="x", Bearer scope="a", DPoP scope="y"`: {scope: "a"},
	} {
		if got := parseChallenge(header); got != want {
			t.Errorf("%s: got %+v, want %+v", header, got, want)
		}
	}
}

func FuzzQuotedValueSurvives(f *testing.F) {
	f.Add(`a "b", \ scope=c`)
	f.Fuzz(func(t *testing.T, value string) {
		parseChallenge(value)
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
		if got := parseChallenge("Bearer realm=" + quoted + ", scope=" + quoted); got != (challenge{scope: value}) {
			t.Errorf("got %+v", got)
		}
	})
}
