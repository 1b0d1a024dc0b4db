// Libwavelift is the C library. `make lib` builds it, wavelift.h declares it,
// and docs/embedding.md says how to use it. Without cgo the package is empty.
package main

func main() {}
