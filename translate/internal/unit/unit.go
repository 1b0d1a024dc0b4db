// Package unit describes one translation: the program and the settled options.
// It is complete before the first pass, and no pass changes it.
package unit

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Unit is one translation.
type Unit struct {
	Program *program.Program
	Context *program.Context
	Stage   *stage.Stage
	// Code is the program's image. The fetch shader follows from FetchOffset and
	// the second part from SecondOffset, where those are not zero.
	Code                      []byte
	FetchOffset, SecondOffset uint32
	// Wave is the number of lanes in a wave.
	Wave uint32

	// Group is the guest's workgroup. Partial says that the last along an axis may be smaller.
	Group   [3]uint32
	Partial bool
	// InParts says that a dispatch may be only a part of the grid.
	InParts bool
	// LDSBytes and ScratchBytes are the sizes that the hardware checks addresses against.
	LDSBytes, ScratchBytes uint32
	// PrivateLDS is the size of LDS in a stage without a workgroup, if its lanes may have it in private memory.
	PrivateLDS uint32
	// PointerAlign is the number of low bits that are zero in a kernel's buffer arguments.
	PointerAlign   uint8
	Paged          bool
	ExactDenormals bool
	// Relaxed allows the host's own floats, but for positions and depths.
	Relaxed bool
	Device  Device

	Graphics

	// PushOffset and Set place the module's parameters and bindings.
	PushOffset, Set uint32

	Snapshot     reflection.Snapshot
	ReportMisses bool
	BindBuffers  bool

	Buffers reflection.BufferMode
	// UniformBytes is the size of the largest uniform buffer, a multiple of 16.
	UniformBytes uint32
	WideBuffers  bool
	ListRanges   bool
	MarkPages    reflection.Marks
	MarkOnce     bool
}

// Device is the host as the program's stage finds it, with every default filled in.
type Device struct {
	Subgroup, PushBytes, WorkgroupBytes, Invocations uint32
	// Subgroups limits those of a workgroup, and Components the stage's varyings. Zero is no limit.
	Subgroups, Components uint32
	// LacksSubgroups says that the stage has no subgroup operations, or no sure subgroup size.
	LacksSubgroups bool
	// GathersAtAnyOffset says that a gather takes every offset that the guest's does, constant or not.
	GathersAtAnyOffset bool
	// Features is nil if the device is not known.
	Features []reflection.Feature
	// UnsampledFormats and UnstorableFormats are those that the device lacks for each kind of image.
	UnsampledFormats, UnstorableFormats []reflection.Format
	// IndependentDenormals and IndependentRounding say which float widths can have a mode of their own.
	IndependentDenormals, IndependentRounding Independence
	Quirks                                    quirk.Set
}

// Independence is which float widths can have a mode of their own.
type Independence uint8

// The degrees of independence, as package translate numbers them.
const (
	IndependentNone Independence = iota
	Independent32Only
	IndependentAll
)

// Has reports whether the device is known to have a feature.
func (d *Device) Has(f reflection.Feature) bool { return slices.Contains(d.Features, f) }

// Allows reports whether a module may need a feature: the device has it, or is not known.
func (d *Device) Allows(f reflection.Feature) bool { return d.Features == nil || d.Has(f) }

// MayHave reports whether a module may need a feature: the device has it, or is not known.
func (d *Device) MayHave(f reflection.Feature) bool { return d.Features == nil || d.Has(f) }

// Threads is the number of lanes in a whole workgroup.
func (u *Unit) Threads() uint32 { return u.Group[0] * u.Group[1] * u.Group[2] }

// Waves is the number of waves in a whole workgroup.
func (u *Unit) Waves() uint32 { return (u.Threads() + u.Wave - 1) / u.Wave }

// MaskType is the type of a lane mask.
func (u *Unit) MaskType() ir.Type {
	if u.Wave == 64 {
		return ir.I64
	}
	return ir.I32
}

// Decode reads the instruction at an offset.
func (u *Unit) Decode(site uint32, inst *isa.Inst) error {
	return isa.Decode(u.Context.Arch, u.Context.Wave, u.Code[min(int(site), len(u.Code)):], inst)
}

// Text returns the instruction at an offset as assembly.
func (u *Unit) Text(site uint32) string {
	var inst isa.Inst
	switch {
	case u.Decode(site, &inst) == nil:
		return inst.String()
	case int(site)+4 <= len(u.Code):
		return fmt.Sprintf(".long 0x%08x", binary.LittleEndian.Uint32(u.Code[site:]))
	}
	return ""
}

// Site names the instruction at an offset.
func (u *Unit) Site(site uint32) *reflection.Site {
	return &reflection.Site{Offset: site, Text: u.Text(site)}
}

// HasAbsentLanes reports whether a wave can have lanes that hold no thread.
func (u *Unit) HasAbsentLanes() bool {
	return u.Partial || u.Threads()%u.Wave != 0 || !u.Stage.Workgroup
}
