// Package verify holds the switch for the IR verifier.
package verify

// Always makes every translation verify its IR after each pass. Tests set it before they start.
var Always bool
