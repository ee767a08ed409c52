package httptext

import (
	"bytes"
	"testing"
)

func TestLineLengthFindsTheFirstEndAtAnyOffset(t *testing.T) {
	for _, filler := range []string{"a", "\t", "a\x00\x0b\x0e\x8a\x8d\xff", "plain text that spans several words, then a tab\t"} {
		for length := range 100 {
			line := bytes.Repeat([]byte(filler), 100)[:length:length]
			for _, rest := range []string{"", "\n", "\r", "\r\n", "\nand a second line, long enough to fill a block\r"} {
				if got := LineLength(append(line, rest...)); got != length {
					t.Fatalf("%q then %q: got %d", line, rest, got)
				}
			}
		}
	}
}
