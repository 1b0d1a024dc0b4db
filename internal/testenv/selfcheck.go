package testenv

import (
	"testing"

	"github.com/wavelift/wavelift/internal/selfcheck"
)

func init() { selfcheck.On = true }

// WithoutSelfChecks lets a benchmark measure the product as users run it, without the IR verifier.
func WithoutSelfChecks(b *testing.B) {
	was := selfcheck.On
	selfcheck.On = false
	b.Cleanup(func() { selfcheck.On = was })
}
