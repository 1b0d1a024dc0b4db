package load

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// isOD knows the output of od and of plain hexdump by its first offset, which has no colon and is shorter than a word.
func isOD(text string) bool {
	return strings.HasPrefix(text, "000000 ") || strings.HasPrefix(text, "0000000 ")
}

// parseOD reads lines of an offset, little-endian numbers of one size, and perhaps characters after a ">".
func parseOD(text string) ([]byte, error) {
	var code []byte
	number, digits := 0, 0
	for line := range strings.Lines(text) {
		number++
		line, _, _ = strings.Cut(line, ">")
		for i, token := range strings.Fields(line) {
			if token == "*" {
				return nil, fmt.Errorf("line %d: %w", number, errSqueezed)
			}
			if i == 0 {
				continue
			}
			if digits == 0 {
				digits = len(token)
			}
			value, err := hex.DecodeString(token)
			if err != nil || len(token) != digits || !slices.Contains([]int{1, 2, 4, 8}, len(value)) {
				return nil, fmt.Errorf("line %d: %.20q is not a number as od -t x1, x2, x4 or x8 prints it", number, token)
			}
			slices.Reverse(value)
			code = append(code, value...)
		}
	}
	return code, nil
}
