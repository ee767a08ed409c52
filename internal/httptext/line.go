package httptext

import (
	"encoding/binary"
	"math/bits"
)

// LineLength counts the bytes before the first CR or LF. In WebAssembly, one pass over whole words is several
// times as fast as bytes.IndexByte for each of the two.
func LineLength(text []byte) int {
	for pos := 0; ; pos++ {
		for ; pos+32 <= len(text); pos += 32 {
			block := (*[32]byte)(text[pos:])
			if lowBytes(block[:])|lowBytes(block[8:])|lowBytes(block[16:])|lowBytes(block[24:]) != 0 {
				break
			}
		}
		for ; pos+8 <= len(text); pos += 8 {
			if low := lowBytes(text[pos:]); low != 0 {
				pos += bits.TrailingZeros64(low) / 8
				break
			}
		}
		if pos == len(text) || text[pos] == '\n' || text[pos] == '\r' {
			return pos
		}
	}
}

// lowBytes has its lowest bit set in the first of eight bytes that is CR or below, and is zero without one.
func lowBytes(text []byte) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	word := binary.LittleEndian.Uint64(text)
	return (word - ones*('\r'+1)) &^ word & highs
}
