// Package stage tests the graphics stages by drawing with them.
package stage
