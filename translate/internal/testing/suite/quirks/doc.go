// Package quirks tests the workarounds for drivers' faults.
package quirks
