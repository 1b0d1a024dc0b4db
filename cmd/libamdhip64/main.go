// Command libamdhip64 is the HIP runtime: `make hip` links it as libamdhip64.so.5 and libamdhip64.so.6.
//
// This package only converts between HIP's C interface and package hip, which does the work.
package main

func main() {}
