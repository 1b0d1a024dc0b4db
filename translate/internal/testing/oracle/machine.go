// Package oracle is a plain interpreter of the ALU instructions, for tests to
// hold the translator to.
//
// It is written from AMD's manuals and shares no code with the translator. It
// takes an operand's type from the mnemonic, not from the ISA grammar, so that
// a mistake in the grammar shows too.
//
// A result is one pattern of bits, except in three ways. A NaN stands for any
// NaN. An approximate instruction has a named tolerance. And where the manuals
// are silent or disagree, each reading is allowed: every such place calls
// either, or leaves the lane open, and says why.
package oracle

import (
	"math"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// Mode holds the fields of the MODE register that change results.
type Mode struct {
	Floats                        program.FloatMode
	IEEE, DX10Clamp, FP16Overflow bool
}

// A Machine is the registers of one wave.
type Machine struct {
	Mode    Mode
	SCC     bool
	Scalars [isa.NumScalars]uint32
	// Vectors is indexed by register and then by lane.
	Vectors [256][64]uint32

	// spare is where a scalar instruction runs as a vector one.
	spare *Machine
	// accumulators is nil until an instruction names one.
	accumulators *[256][64]uint32
}

// An operation runs one instruction on the whole wave.
type operation func(m *Machine, inst *isa.Inst) Result

var operations [isa.NumOps]operation

// Has reports whether an operation is modelled.
func Has(op isa.Op) bool { return operations[op] != nil }

// Execute runs an instruction, as the decoder gives it, whose operation is
// modelled. It leaves one of the allowed results in the registers.
func (m *Machine) Execute(inst *isa.Inst) Result {
	if inst.Encoding == isa.VOPD {
		return m.dual(inst)
	}
	return operations[inst.Op](m, inst)
}

// define gives an operation to each of the mnemonics in names.
func define(names string, run operation) {
	for name := range strings.FieldsSeq(names) {
		op, ok := isa.LookupOp(name)
		if !ok || Has(op) {
			panic("oracle: " + name + " is unknown or is defined twice")
		}
		operations[op] = run
	}
}

// A kind is the way that an operation reads an operand or writes its result.
type kind struct {
	bits   int
	signed bool
	// format is nil for an integer.
	format *format
}

var (
	u16, u32, u64 = kind{bits: 16}, kind{bits: 32}, kind{bits: 64}
	i16, i32, i64 = kind{bits: 16, signed: true}, kind{bits: 32, signed: true}, kind{bits: 64, signed: true}
	f16, f32, f64 = kind{bits: 16, format: half}, kind{bits: 32, format: single}, kind{bits: 64, format: double}
	bf16          = kind{bits: 16, format: brain}
)

// kindOf returns the kind that ends a mnemonic.
func kindOf(name string) kind {
	return map[string]kind{
		"b16": u16, "b32": u32, "b64": u64, "u16": u16, "u32": u32, "u64": u64,
		"i16": i16, "i32": i32, "i64": i64, "f16": f16, "f32": f32, "f64": f64,
	}[name[len(name)-3:]]
}

// ones returns n set bits; any n from 64 on gives all of them.
func ones(n int) uint64 { return 1<<n - 1 }

// extend copies bit n-1 of x into the bits above it.
func extend(x uint64, n int) int64 { return int64(x<<(64-n)) >> (64 - n) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (m *Machine) scalars(r isa.Reg, bits int) uint64 {
	if bits <= 32 {
		return uint64(m.Scalars[r])
	}
	return uint64(m.Scalars[r]) | uint64(m.Scalars[r+1])<<32
}

func (m *Machine) setScalars(r isa.Reg, bits int, x uint64) {
	if r == isa.Null {
		return
	}
	m.Scalars[r] = uint32(x)
	if bits > 32 {
		m.Scalars[r+1] = uint32(x >> 32)
	}
}

func (m *Machine) exec(inst *isa.Inst) uint64 { return m.scalars(isa.ExecLo, int(inst.Wave)) }

// read returns the 32 or 64 bits that an operand gives a lane, before any modifier.
func (m *Machine) read(inst *isa.Inst, o *isa.Operand, k kind, lane int) uint64 {
	var x uint64
	switch o.Kind {
	case isa.Vector:
		if x = uint64(m.Register(o, 0)[lane]); k.bits == 64 {
			x |= uint64(m.Vectors[o.Reg+1][lane]) << 32
		}
	case isa.Scalar:
		x = m.scalars(o.Reg, k.bits)
	case isa.Special:
		x = bit(o.Reg == isa.SCC && m.SCC || o.Reg == isa.EXECZ && m.exec(inst) == 0 ||
			o.Reg == isa.VCCZ && m.scalars(isa.VCCLo, int(inst.Wave)) == 0)
	case isa.InlineInt:
		x = uint64(int32(o.Value))
	case isa.InlineFloat:
		x = inlineFloat(inst.Arch, o.Value, k)
	case isa.Literal, isa.Immediate:
		switch x = uint64(o.Value); k {
		case f64:
			x <<= 32
		case i64:
			x = uint64(int32(o.Value))
		}
	}
	return x & ones(max(k.bits, 32))
}

// inlineFloat gives a constant at the operand's width. A 16-bit integer operand
// gets the 32-bit float, as does everything before there was 16-bit arithmetic.
func inlineFloat(arch isa.Arch, bits uint32, k kind) uint64 {
	const inverse2Pi16, inverse2Pi32, inverse2Pi64 = 0x3118, 0x3e22f983, 0x3fc45f306dc9c882
	x := float64(math.Float32frombits(bits))
	switch isHalf := k == f16 && arch != isa.GFX700; {
	case k == bf16:
		return uint64(bits >> 16)
	case k.bits == 64 && bits == inverse2Pi32:
		return inverse2Pi64
	case k.bits == 64:
		return math.Float64bits(x)
	case isHalf && bits == inverse2Pi32:
		return inverse2Pi16
	case isHalf:
		return half.encode(x)
	}
	return uint64(bits)
}
