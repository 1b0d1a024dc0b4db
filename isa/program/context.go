package program

import (
	"encoding/json"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

// Context is the hardware state that a program runs under: what an emulator
// reads from registers, or a code object keeps in a kernel descriptor.
// Of the objects from Compute to Copy, only the one that Stage names is set.
type Context struct {
	Arch  isa.Arch `json:"arch"`
	Stage Stage    `json:"stage"`
	Wave  isa.Wave `json:"wave"`
	// UserSGPRs is the number of SGPRs loaded from the user data registers.
	UserSGPRs uint32 `json:"user_sgprs"`
	// VGPRs is the number of VGPRs allocated.
	VGPRs uint32 `json:"vgprs"`
	// SharedVGPRs counts further VGPRs, numbered from VGPRs, in which lanes n
	// and n+32 of a gfx10 wave64 are one storage.
	SharedVGPRs uint32    `json:"shared_vgprs"`
	FloatMode   FloatMode `json:"float_mode"`
	IEEE        bool      `json:"ieee"`
	DX10Clamp   bool      `json:"dx10_clamp"`
	// Alignment is the alignment mode. If it is empty, a kernel runs [Unaligned], as LLVM
	// expects. So does any other program, but for buffer instructions before gfx9.
	Alignment Alignment `json:"alignment_mode,omitempty"`
	// FP16Overflow makes a 16-bit result that overflows the greatest finite value, not infinity.
	FP16Overflow bool `json:"fp16_overflow,omitempty"`
	// LDSBytes is the LDS of one workgroup, without what a dispatch adds.
	LDSBytes uint32 `json:"lds_bytes"`
	// ScratchBytes is the scratch memory of one lane.
	ScratchBytes uint32 `json:"scratch_bytes"`

	Compute   *Compute   `json:"compute,omitempty"`
	Pixel     *Pixel     `json:"pixel,omitempty"`
	Vertex    *Vertex    `json:"vertex,omitempty"`
	Primitive *Primitive `json:"primitive,omitempty"`
	Local     *RingStage `json:"local,omitempty"`
	Hull      *RingStage `json:"hull,omitempty"`
	Export    *RingStage `json:"export,omitempty"`
	Geometry  *RingStage `json:"geometry,omitempty"`
	Copy      *Vertex    `json:"copy,omitempty"`
	// Pipeline is set in each stage before the rasterizer, if the draw has tessellation or a geometry shader.
	Pipeline *Pipeline `json:"pipeline,omitempty"`

	Origin Origin `json:"origin,omitempty"`
}

// Stage is a hardware shader stage.
type Stage string

// The stages.
const (
	StageCompute Stage = "compute"
	StagePixel   Stage = "pixel"
	// StageVertex is the hardware's VS.
	StageVertex Stage = "vertex"
	// StagePrimitive is an NGG shader, which runs as the hardware's GS.
	StagePrimitive Stage = "primitive"
	// StageGeometry is the hardware's GS. Without its object, a program can be stored and printed, but is not translated.
	StageGeometry Stage = "geometry"
	// StageTessellation is for storing and printing a program whose hardware stage is not known.
	StageTessellation Stage = "tessellation"
)

// Alignment is the ALIGNMENT_MODE field of SH_MEM_CONFIG.
type Alignment string

// The alignment modes. In the strict ones a misaligned access is a memory
// violation, which has no counterpart: it is rounded down as in [AlignDword].
const (
	// AlignDword rounds the address of an unformatted access down to its size, or to a word.
	AlignDword       Alignment = "dword"
	AlignDwordStrict Alignment = "dword_strict"
	AlignStrict      Alignment = "strict"
	Unaligned        Alignment = "unaligned"
)

// FloatMode is the FLOAT_MODE field of RSRC1, which is also the low byte of the MODE register.
type FloatMode uint8

// DefaultFloatMode rounds to nearest even, flushes 32-bit subnormals and keeps the others.
const DefaultFloatMode FloatMode = 0xc0

// Rounding is a rounding mode.
type Rounding uint8

// The rounding modes.
const (
	RoundNearestEven Rounding = iota
	RoundUp
	RoundDown
	RoundTowardZero
)

// Denormals says which subnormals an operation keeps; it flushes the others to zero.
type Denormals uint8

// The treatments of subnormals.
const (
	FlushDenormals Denormals = iota
	KeepInputDenormals
	KeepOutputDenormals
	KeepDenormals
)

// Rounding32 is the rounding mode of 32-bit floats.
func (m FloatMode) Rounding32() Rounding { return Rounding(guest.FloatModeRound32.In(uint32(m))) }

// Rounding16And64 is the rounding mode of 16-bit and 64-bit floats.
func (m FloatMode) Rounding16And64() Rounding {
	return Rounding(guest.FloatModeRound16And64.In(uint32(m)))
}

// Denormals32 is the treatment of 32-bit subnormals.
func (m FloatMode) Denormals32() Denormals { return Denormals(guest.FloatModeDenorm32.In(uint32(m))) }

// Denormals16And64 is the treatment of 16-bit and 64-bit subnormals.
func (m FloatMode) Denormals16And64() Denormals {
	return Denormals(guest.FloatModeDenorm16And64.In(uint32(m)))
}

// Compute is the state of a compute shader or a kernel.
type Compute struct {
	// Threads is the workgroup size. It is all zero if the dispatch chooses it.
	Threads [3]uint32 `json:"threads"`
	// GroupIDs says which workgroup ids follow the user SGPRs.
	GroupIDs [3]bool `json:"group_ids"`
	// GroupInfo says whether the group info word follows the workgroup ids.
	GroupInfo bool `json:"group_info"`
	// ThreadIDComponents is the number of thread ids loaded from v0 on, 1 to 3.
	ThreadIDComponents uint32 `json:"thread_id_components"`
}

// Origin is a JSON object that says where a program came from and how its
// driver feeds it. It is kept whole; only its code_bytes has a meaning here.
type Origin json.RawMessage

// MarshalJSON returns the object as it was read.
func (o Origin) MarshalJSON() ([]byte, error) { return json.RawMessage(o).MarshalJSON() }

// UnmarshalJSON keeps a copy of the object.
func (o *Origin) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*o = nil
		return nil
	}
	*o = append(Origin(nil), text...)
	return nil
}

// CodeBytes is the length of the instructions at the start of a raw program,
// or zero if the origin does not give it.
func (o Origin) CodeBytes() uint32 {
	n, _ := o.codeBytes() // Context.Validate reports the error.
	return n
}
