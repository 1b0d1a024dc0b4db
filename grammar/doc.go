// Package grammar holds the data that wavelift's tables are generated from.
//
// The spirv folder has Khronos' core and GLSL.std.450 grammars, unchanged, and
// an overlay with what they do not say. The isa folder describes AMD's
// instruction sets. The vulkan folder has Khronos' registry, unchanged, and the
// list of what the binding takes from it; only the generator reads them.
// After changing any, run `go generate ./...`.
package grammar
