// Package random holds random programs, on a device, to the host and to interpreters of whole waves.
package random
