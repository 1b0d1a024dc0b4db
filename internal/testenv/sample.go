package testenv

import (
	"hash/crc32"
	"os"
	"testing"
)

// Exhaustive reports whether tests are to try every combination, as they do under `make test-all`.
func Exhaustive() bool { return os.Getenv("WAVELIFT_EXHAUSTIVE") != "" }

// Sample returns every nth of the ways in which a costly test can be repeated, or all of them if [Exhaustive].
// The test's name decides which comes first, so tests that share a list cover it between them.
func Sample[Way any](tb testing.TB, n int, all []Way) []Way {
	return SampleFor(tb.Name(), n, all)
}

// SampleFor is [Sample] for one of the many subjects of a test.
func SampleFor[Way any](subject string, n int, all []Way) []Way {
	if Exhaustive() || len(all) == 0 {
		return all
	}
	var some []Way
	for i := int(crc32.ChecksumIEEE([]byte(subject)) % uint32(min(n, len(all)))); i < len(all); i += n {
		some = append(some, all[i])
	}
	return some
}

// Count returns how many random cases a test tries: the first number, or the second if [Exhaustive].
func Count[N int | uint64](usual, exhaustive N) N {
	if Exhaustive() {
		return exhaustive
	}
	return usual
}
