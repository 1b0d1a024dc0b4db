// Package memory tests every kind of memory access, and indexed registers, on a device.
package memory
