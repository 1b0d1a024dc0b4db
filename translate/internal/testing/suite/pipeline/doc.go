// Package pipeline tests draws with several stages, in assembly whose rings are laid out unlike any compiler's.
package pipeline
