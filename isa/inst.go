package isa

// Op is an operation: one meaning, whatever its encoding and generation, and
// whatever a later generation has renamed it to. The values run from 1
// to NumOps-1, so they can index a table. NumOps grows as architectures are added.
type Op uint16

// Family is the unit or kind of work that an [Op] belongs to.
type Family uint8

// The families.
const (
	FamilyScalarALU Family = iota + 1
	FamilyControl          // branches, waits and messages: all of SOPP
	FamilyScalarMemory
	FamilyVectorALU
	FamilyCompare // v_cmp and v_cmpx
	FamilyPacked  // all of VOP3P but the matrix operations
	FamilyInterpolation
	FamilyLDS
	FamilyFlat
	FamilyGlobal
	FamilyScratch
	FamilyBuffer
	FamilyTypedBuffer
	FamilyImage
	FamilyExport
	FamilyMatrix // MFMA, SMFMAC, WMMA and SWMMAC
)

// Encoding is an instruction format. SDWA, DPP and DPP8 each stand for that
// extension of whichever of VOP1, VOP2 and VOPC the operation has, and VOP3DPP and
// VOP3DPP8 for that of VOP3 or VOP3P. The memory formats of generation 12 go by
// the older names: VBUFFER is MUBUF or MTBUF, and VIMAGE and VSAMPLE are MIMG.
type Encoding uint8

// The encodings.
const (
	SOP1 Encoding = iota + 1
	SOP2
	SOPK
	SOPC
	SOPP
	SMRD
	SMEM
	VOP1
	VOP2
	VOPC
	VINTRP
	VOP3
	VOP3P
	SDWA
	DPP
	DPP8
	DS
	FLAT
	GLOBAL
	SCRATCH
	MUBUF
	MTBUF
	MIMG
	EXP
	VOP3DPP
	VOP3DPP8
	VOPD // two operations, in waves of 32 only
	VINTERP
	LDSDIR
	MAI // CDNA's matrix operations, v_accvgpr_read_b32 and v_accvgpr_write_b32

	// vopdY is the layout of the second operation of VOPD.
	vopdY
)

// Extension returns DPP or DPP8 for an encoding that reads Src0 from another lane in that way, and 0 for any other.
func (e Encoding) Extension() Encoding {
	switch e {
	case DPP, VOP3DPP:
		return DPP
	case DPP8, VOP3DPP8:
		return DPP8
	}
	return 0
}

// An Inst is one instruction. It is comparable and holds no pointers. A field
// that the encoding lacks is zero.
type Inst struct {
	Op       Op
	Encoding Encoding
	Arch     Arch
	Wave     Wave
	Size     uint8 // in bytes, with any literal

	// SImm16 is the raw immediate of SOPP and SOPK. A branch goes to the next
	// instruction plus 4×SImm16 bytes. Where SOPK computes with it, it is an
	// operand too (Src0 of s_movk and s_cmovk, otherwise Src1), and Encode
	// takes the operand. It is also the first operand of s_atc_probe, and the
	// last of a prefetch.
	SImm16 int16

	Args [NumRoles]Operand

	// Offset is a memory instruction's constant offset in bytes, extended to
	// 32 bits. For ds_swizzle_b32 it is the pattern. SMRD's is unsigned, so that
	// with a literal it can look negative.
	Offset int32
	// Offset0 and Offset1 replace Offset in LDS instructions that have two
	// addresses. They count elements, or runs of 64 elements for st64.
	Offset0, Offset1 uint8

	Clamp bool
	OMod  OMod
	// OpSel has bit n set to take the high half of source n, and bit 3 to write
	// the high half of Dst. For v_permlane, bit 0 is FI and bit 1 BOUND_CTRL.
	// From generation 11 it also has the halves that VOP1, VOP2 and VOPC name in
	// their register numbers. An operand that is the old Dst is in the half of Dst.
	OpSel uint8
	// OpSelHi has bit n set to feed the high result from the high half of
	// source n. For v_mad_mix and v_fma_mix it marks the sources that are f16.
	OpSelHi uint8
	// NegHi has bit n set to negate what source n feeds the high result. For
	// v_mad_mix and v_fma_mix those bits are the sources' Abs instead.
	NegHi uint8

	// GLC also asks an atomic for the old value, which is all that it means from
	// generation 12. gfx942 calls it sc0, and SLC nt.
	GLC, SLC, DLC bool
	SC1           bool  // gfx942's upper bit of the scope, and gfx90a's SCC
	Scope         Scope // from generation 12
	Hint          uint8 // from generation 12: TH, less the bit of an atomic that is GLC
	GDS           bool
	LDS           bool // the data goes to or comes from LDS, not VGPRs
	TFE           bool // Dst has one more dword, for the status
	OffEn, IdxEn  bool
	Addr64        bool
	// Format is the format of a typed buffer instruction: the unified number
	// from generation 10, and DFMT + NFMT<<4 before it.
	Format uint8

	SDWA   SDWAFields
	DPP    DPPFields
	Image  ImageFields
	Export ExportFields
	Interp InterpFields
	Matrix MatrixFields
	Dual   DualFields
}

// Scope is the part of the machine within which an access is coherent.
type Scope uint8

// The scopes.
const (
	ScopeCU Scope = iota
	ScopeSE
	ScopeDevice
	ScopeSystem
)

// MatrixFields are the fields of the MAI encoding, numbered as in the manual.
// Where a form has ModNegLo, bit n of BLGP negates source n instead.
type MatrixFields struct{ CBSZ, ABID, BLGP uint8 }

// DualFields are the second operation of the VOPD encoding. Both read their sources before either writes.
// One Dst is an even register and the other an odd one, and there is one literal for both.
type DualFields struct {
	Op                    Op
	Dst, Src0, Src1, Src2 Operand
}

// Second returns the second operation of a VOPD instruction by itself. It can be printed, but not encoded.
func (inst *Inst) Second() Inst {
	y := Inst{Op: inst.Dual.Op, Encoding: inst.Encoding, Arch: inst.Arch, Wave: inst.Wave, Size: inst.Size}
	y.Args[Dst], y.Args[Src0], y.Args[Src1], y.Args[Src2] = inst.Dual.Dst, inst.Dual.Src0, inst.Dual.Src1, inst.Dual.Src2
	return y
}

// OMod is the output modifier, a factor on a floating-point result.
type OMod uint8

// The output modifiers.
const (
	OModNone OMod = iota
	OModMul2
	OModMul4
	OModDiv2
)

// Sel is a part of a register. Its zero value is the whole, so that the
// SDWAFields of other encodings select everything.
type Sel uint8

// The parts.
const (
	SelDword Sel = iota
	SelByte0
	SelByte1
	SelByte2
	SelByte3
	SelWord0
	SelWord1
)

// Unused says what becomes of the bits of Dst that an SDWA instruction does not select.
type Unused uint8

// The choices.
const (
	UnusedPad      Unused = iota // zeros
	UnusedSext                   // the sign above the part, zeros below
	UnusedPreserve               // left as they were
)

// SDWAFields are the sub-dword selections of the SDWA encoding.
type SDWAFields struct {
	DstSel    Sel
	DstUnused Unused
	SrcSel    [2]Sel // for Src0 and Src1
}

// DPPFields say which lane Src0 is read from in the DPP and DPP8 encodings.
type DPPFields struct {
	Ctrl              uint16 // DPP_CTRL, numbered as in the manual
	RowMask, BankMask uint8
	BoundCtrl         bool     // a lane without a source reads zero instead of being disabled
	FI                bool     // inactive lanes can be read
	Lanes             [8]uint8 // DPP8: the source lane of each lane in a group of eight
}

// Dim is the dimensionality of an image instruction from generation 10.
type Dim uint8

// The dimensionalities.
const (
	Dim1D Dim = iota
	Dim2D
	Dim3D
	DimCube
	Dim1DArray
	Dim2DArray
	Dim2DMSAA
	Dim2DMSAAArray
)

// ImageFields are the fields of the MIMG encoding.
//
// From generation 10, Args[Addr].Width is the number of address registers; use
// [Inst.AddrReg] to find each. Before it, the encoding does not hold that
// number: Width is only a lower bound, and the hardware reads as many
// consecutive registers as the manual gives for the operation and for the
// image type in the descriptor.
type ImageFields struct {
	DMask uint8
	Dim   Dim  // from generation 10
	DA    bool // before generation 10: the address has an array index
	UNorm bool
	R128  bool
	A16   bool
	D16   bool
	LWE   bool // like TFE, it adds a status dword to Dst
	// Variant marks the second opcode that gfx1013 has for some samples. It is printed as _a after the mnemonic.
	Variant bool
	// NSA is the number of dwords that name further address registers, four
	// in each. If it is zero the address registers are consecutive. From generation 11
	// it is at most 1, and those past the encoding's places must follow the one in the last.
	// Decode always gives 1 in generation 12.
	NSA   uint8
	Addrs [12]Reg // with NSA, the address registers after the first
}

// ExportFields are the fields of the EXP encoding. A source that Enable leaves
// out is absent. With Compr, Src0 holds x and y and Src1 holds z and w.
type ExportFields struct {
	Target uint8 // numbered as in the manual
	Enable uint8
	Compr  bool
	Done   bool
	VM     bool
	Row    bool // from generation 11: M0 has the row
}

// InterpFields name the attribute that an interpolation reads. The barycentric
// coordinate is Src0, and the first step's result is Src2.
type InterpFields struct {
	Attr  uint8
	Chan  uint8
	Param InterpParam // v_interp_mov_f32
	High  bool        // 16-bit forms: the attribute's high half
	// Wait is the count that VINTERP and LDSDIR wait for, and WaitVM is the WAIT_VMVSRC of generation 12.
	Wait   uint8
	WaitVM bool
}

// InterpParam is the value that v_interp_mov_f32 reads.
type InterpParam uint8

// The values: the differences from vertex 0 to vertices 1 and 2, and vertex 0.
const (
	P10 InterpParam = iota
	P20
	P0
)

// AddrReg returns the VGPR that holds dword i of the address. It reports false
// if the instruction names no such register or it would lie past v255.
func (inst *Inst) AddrReg(i int) (Reg, bool) {
	addr := &inst.Args[Addr]
	if addr.Kind != Vector || i < 0 {
		return 0, false
	}
	if inst.Image.NSA == 0 || i == 0 {
		return addr.Reg + Reg(i), int(addr.Reg)+i < numVGPRs
	}
	if i >= int(addr.Width) || i > len(inst.Image.Addrs) {
		return 0, false
	}
	return inst.Image.Addrs[i-1], true
}

const numVGPRs = 256
