// Package verify says whether the IR is verified after each pass.
package verify

import "github.com/wavelift/wavelift/internal/selfcheck"

// Enabled is true in the tests of this module, and false in the product and in benchmarks.
func Enabled() bool { return selfcheck.On }
