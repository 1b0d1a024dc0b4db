// Package plural puts counts into messages.
package plural

import "fmt"

// Of gives a count with its noun, which takes an s unless the count is one.
func Of[N ~int | ~uint32](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
