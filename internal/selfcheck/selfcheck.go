// Package selfcheck holds the switch for checks that cost too much to make outside tests.
package selfcheck

// On is false in the product. Package testenv sets it before any test starts.
var On bool
