// Package state tests that each piece of the hardware's state is followed, or draws a warning or a refusal.
package state
