package isa

import (
	"sort"
	"strconv"
)

// name returns the name of an enumeration's value.
func name[T ~uint8](names []string, typeName string, value T) string {
	if int(value) < len(names) && names[value] != "" {
		return names[value]
	}
	return typeName + "(" + strconv.Itoa(int(value)) + ")"
}

var (
	encodingNames = [...]string{
		SOP1: "SOP1", SOP2: "SOP2", SOPK: "SOPK", SOPC: "SOPC", SOPP: "SOPP", SMRD: "SMRD", SMEM: "SMEM",
		VOP1: "VOP1", VOP2: "VOP2", VOPC: "VOPC", VINTRP: "VINTRP", VOP3: "VOP3", VOP3P: "VOP3P",
		SDWA: "SDWA", DPP: "DPP", DPP8: "DPP8", DS: "DS", FLAT: "FLAT", GLOBAL: "GLOBAL", SCRATCH: "SCRATCH",
		MUBUF: "MUBUF", MTBUF: "MTBUF", MIMG: "MIMG", EXP: "EXP", VOP3DPP: "VOP3DPP", VOP3DPP8: "VOP3DPP8",
		VOPD: "VOPD", VINTERP: "VINTERP", LDSDIR: "LDSDIR", MAI: "MAI",
	}
	familyNames = [...]string{
		FamilyScalarALU: "scalar ALU", FamilyControl: "control", FamilyScalarMemory: "scalar memory",
		FamilyVectorALU: "vector ALU", FamilyCompare: "compare", FamilyPacked: "packed",
		FamilyInterpolation: "interpolation", FamilyLDS: "LDS", FamilyFlat: "flat", FamilyGlobal: "global",
		FamilyScratch: "scratch", FamilyBuffer: "buffer", FamilyTypedBuffer: "typed buffer",
		FamilyImage: "image", FamilyExport: "export", FamilyMatrix: "matrix",
	}
	roleNames = [...]string{
		Dst: "Dst", SDst: "SDst", Src0: "Src0", Src1: "Src1", Src2: "Src2", Src3: "Src3", Addr: "Addr",
		Data: "Data", Data1: "Data1", Base: "Base", Resource: "Resource", Sampler: "Sampler", SOffset: "SOffset",
	}
	kindNames = [...]string{
		None: "None", Scalar: "Scalar", Vector: "Vector", Special: "Special",
		InlineInt: "InlineInt", InlineFloat: "InlineFloat", Literal: "Literal", Immediate: "Immediate",
	}
	typeNames = [...]string{
		B16: "B16", I16: "I16", U16: "U16", F16: "F16", B32: "B32", I32: "I32", U32: "U32", F32: "F32",
		B64: "B64", I64: "I64", U64: "U64", F64: "F64", I16x2: "I16x2", U16x2: "U16x2", F16x2: "F16x2", Mask: "Mask",
		BF16: "BF16", BF16x2: "BF16x2", F32x2: "F32x2",
	}
	selNames = [...]string{
		SelDword: "DWORD", SelByte0: "BYTE_0", SelByte1: "BYTE_1", SelByte2: "BYTE_2", SelByte3: "BYTE_3",
		SelWord0: "WORD_0", SelWord1: "WORD_1",
	}
	unusedNames = [...]string{UnusedPad: "UNUSED_PAD", UnusedSext: "UNUSED_SEXT", UnusedPreserve: "UNUSED_PRESERVE"}
	omodNames   = [...]string{OModMul2: "mul:2", OModMul4: "mul:4", OModDiv2: "div:2"}

	// The name of a register pair is that of its low half without "_lo".
	regNames = [...]string{
		VCCLo: "vcc_lo", VCCHi: "vcc_hi", M0: "m0", ExecLo: "exec_lo", ExecHi: "exec_hi",
		FlatScratchLo: "flat_scratch_lo", FlatScratchHi: "flat_scratch_hi",
		XnackMaskLo: "xnack_mask_lo", XnackMaskHi: "xnack_mask_hi",
		TBALo: "tba_lo", TBAHi: "tba_hi", TMALo: "tma_lo", TMAHi: "tma_hi",
		Null: "null", SCC: "src_scc", VCCZ: "src_vccz", EXECZ: "src_execz",
		SharedBase: "src_shared_base", SharedLimit: "src_shared_limit",
		PrivateBase: "src_private_base", PrivateLimit: "src_private_limit",
		POPSExitingWaveID: "src_pops_exiting_wave_id", LDSDirect: "src_lds_direct",
	}
)

// String returns the manual's name for the encoding.
func (e Encoding) String() string { return name(encodingNames[:], "Encoding", e) }

// String returns the family in words, such as "scalar memory".
func (f Family) String() string { return name(familyNames[:], "Family", f) }

// String returns the name of the constant.
func (r Role) String() string { return name(roleNames[:], "Role", r) }

// String returns the name of the constant.
func (k Kind) String() string { return name(kindNames[:], "Kind", k) }

// String returns the name of the constant.
func (t Type) String() string { return name(typeNames[:], "Type", t) }

// lookup returns the name of a value on an architecture, or "".
func lookup(table []symbol, arch Arch, value uint16) string {
	first := sort.Search(len(table), func(i int) bool { return table[i].value >= value })
	for _, s := range table[first:] {
		if s.value != value {
			break
		}
		if s.archs.has(arch) {
			return s.text
		}
	}
	return ""
}
