// Package spirv builds, checks and reads SPIR-V modules.
//
// A [Builder] has one method for each instruction, named after the opcode. The
// opcode decides where an instruction lands, so calls come in whatever order
// suits the caller, and [Builder.Finish] adds the capabilities, extensions and
// entry point interfaces that follow from them. [Check] verifies how a module
// uses its IDs, and [Parse] splits one into instructions and operands.
//
// The enums, the emitters and the table of instruction shapes are generated
// from Khronos' grammar.
package spirv
