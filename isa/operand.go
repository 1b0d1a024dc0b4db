package isa

// Role is what an operand is to its operation. It indexes [Inst.Args].
type Role uint8

// The roles.
const (
	// Dst is the result. An atomic has one only if it returns the old value,
	// and v_cmpx has none from generation 10.
	Dst Role = iota
	// SDst is a lane mask written beside the result: a carry out, the mask of
	// v_div_scale, or EXEC for v_cmpx.
	SDst
	Src0
	Src1
	// Src2 is also a carry in, the condition of v_cndmask_b32, and the old
	// value of Dst where the operation adds to it (v_mac, v_fmac, v_dot*c,
	// v_interp_p2_f32).
	Src2
	// Src3 is the fourth source of an export, the VCC that v_div_fmas reads, and
	// the old value of Dst in a product with a sparse matrix, whose indices are Src2.
	Src3
	Addr     // the address in VGPRs; for a buffer, the index and then the offset
	Data     // what a store or an atomic sends to memory
	Data1    // the second data operand of an LDS instruction
	Base     // the address in SGPRs (sbase, saddr); the descriptor of s_buffer_*
	Resource // the buffer or image descriptor of a vector memory instruction
	Sampler  // the sampler descriptor
	SOffset  // a scalar byte offset

	NumRoles = iota
)

// Kind says where an operand's value is.
type Kind uint8

// The kinds.
const (
	None        Kind = iota // absent, or "off"
	Scalar                  // Width scalar registers from Reg, all below NumScalars
	Vector                  // Width VGPRs from Reg
	Special                 // Reg is Null or a later constant
	InlineInt               // Value is an int32 from -16 to 64
	InlineFloat             // Value is the constant's bits as a float32
	Literal                 // Value is the dword that follows the instruction
	Immediate               // Value is a field of the instruction, extended to 32 bits as Type says
)

// Reg is a register number. A VGPR has its own; scalar registers and special
// sources have one numbering for all generations, whatever their encoding.
type Reg uint8

// Scalar registers. SGPR n is S0+n, and trap temporary n is TTMP0+n.
const (
	S0    Reg = 0
	VCCLo Reg = iota + 105
	VCCHi
	TTMP0
)

// Further scalar registers, and then the special sources.
const (
	M0 Reg = TTMP0 + 16 + iota
	_      // keeps the pairs below even
	ExecLo
	ExecHi
	FlatScratchLo // addressable before generation 10
	FlatScratchHi
	XnackMaskLo // generations 8 and 9
	XnackMaskHi
	TBALo // generations 7 and 8
	TBAHi
	TMALo
	TMAHi

	Null // reads as zero and drops writes
	SCC
	VCCZ
	EXECZ
	SharedBase
	SharedLimit
	PrivateBase
	PrivateLimit
	POPSExitingWaveID
	LDSDirect

	// NumScalars is one more than the number of the last scalar register.
	NumScalars = int(Null)
)

// Type says how an operation reads an operand's bits.
type Type uint8

// The types. Memory data, descriptors and other runs of dwords are B32 with a
// Width of their own. A matrix of sums has the type of its elements.
const (
	B16 Type = iota + 1
	I16
	U16
	F16
	B32
	I32
	U32
	F32
	B64
	I64
	U64
	F64
	I16x2
	U16x2
	F16x2
	Mask // one bit for each lane of the wave
	BF16
	BF16x2
	F32x2
)

// IsFloat reports whether t is a floating-point type, packed or not.
func (t Type) IsFloat() bool {
	return (1<<F16|1<<F32|1<<F64|1<<F16x2|1<<BF16|1<<BF16x2|1<<F32x2)>>t&uint32(1) != 0
}

// Bits returns the size of a value of type t. It is 0 for Mask, whose size is the wave's.
func (t Type) Bits() int {
	switch t {
	case B16, I16, U16, F16, BF16:
		return 16
	case B32, I32, U32, F32, I16x2, U16x2, F16x2, BF16x2:
		return 32
	case B64, I64, U64, F64, F32x2:
		return 64
	}
	return 0
}

// An Operand is a source or a destination. The zero Operand is absent.
type Operand struct {
	Kind  Kind
	Type  Type
	Width uint8 // in dwords
	Reg   Reg
	Neg   bool // applied after Abs; for a packed source, to the low half only
	Abs   bool
	Sext  bool   // SDWA: sign-extend the selected part
	Acc   bool   // a Vector is in CDNA's accumulation registers
	Value uint32 // for constants; see Bits
}

// IsConstant reports whether the operand's value is in the instruction.
func (o Operand) IsConstant() bool { return o.Kind >= InlineInt }
