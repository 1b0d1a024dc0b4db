// Package isa decodes, encodes and prints AMD GCN and RDNA machine code.
//
// An [Inst] addresses its operands by [Role] and has its implicit operands
// filled in, so that an operation looks the same in every encoding and
// generation. Opcode numbers and bit layouts are generated from the ISA grammar.
package isa
