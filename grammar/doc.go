// Package grammar holds the data that wavelift's tables are generated from.
//
// The spirv folder has Khronos' core and GLSL.std.450 grammars, unchanged, and
// an overlay with what they do not say. The isa folder describes AMD's
// instruction sets. After changing either, run `go generate ./...`.
package grammar
