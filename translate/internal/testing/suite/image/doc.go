// Package image tests image instructions and their bindings.
package image
