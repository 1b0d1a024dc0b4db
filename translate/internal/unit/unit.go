// Package unit holds what all the stages know about one translation: the
// program, the settled options, and what has been found to report.
package unit

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Unit is one translation.
type Unit struct {
	Program *program.Program
	Context *program.Context
	// Code is the program's image. If FetchOffset is not zero, the fetch shader follows from there.
	Code        []byte
	FetchOffset uint32
	// Wave is the number of lanes in a wave.
	Wave uint32

	// Group is the guest's workgroup. Partial says that the last along an axis may be smaller.
	Group   [3]uint32
	Partial bool
	// Polls holds the offsets, in order, of the instructions after which a wave lets
	// the others of its workgroup run, since it may be waiting for one of them.
	Polls []uint32
	// LDSBytes and ScratchBytes are the sizes that the hardware checks addresses against.
	LDSBytes, ScratchBytes uint32
	// PointerAlign is the number of low bits that are zero in a kernel's buffer arguments.
	PointerAlign   uint8
	Paged          bool
	ExactDenormals bool
	Device         Device

	Graphics

	// PushOffset and Set place the module's parameters and bindings.
	PushOffset, Set uint32

	Snapshot     reflection.Snapshot
	ReportMisses bool
	BindBuffers  bool
	// Buffers has the stride and the format of each bound buffer.
	Buffers []reflection.Expectation

	// Apertures says that the program reads where LDS or scratch memory lies among flat addresses.
	Apertures bool
	// LocalBarriers says that barriers need order only the accesses to LDS.
	LocalBarriers bool

	Blockers []Blocker
	Warnings []reflection.Warning
}

// Device is the host, with every default filled in.
type Device struct {
	Subgroup, PushBytes, WorkgroupBytes, Invocations uint32
	// Features is nil if the device is not known.
	Features []reflection.Feature
	// The float widths that can have a subnormal mode, or a rounding mode, of
	// their own: none, only 32 bits, or all (0, 1, 2).
	IndependentDenormals, IndependentRounding uint8
}

// Has reports whether the device is known to have a feature.
func (d *Device) Has(f reflection.Feature) bool { return slices.Contains(d.Features, f) }

// MayBeWideLavapipe reports whether to avoid what lavapipe gets wrong with a
// subgroup of 16: it overruns its stack when it joins two words into 64 bits,
// and miscomputes Trunc and RoundEven of 64-bit floats.
func (d *Device) MayBeWideLavapipe() bool { return d.Subgroup == 16 }

// Blocker is a reason to refuse the program.
type Blocker struct {
	Site   uint32
	Reason string
}

// Threads is the number of lanes in a whole workgroup.
func (u *Unit) Threads() uint32 { return u.Group[0] * u.Group[1] * u.Group[2] }

// Waves is the number of waves in a whole workgroup.
func (u *Unit) Waves() uint32 { return (u.Threads() + u.Wave - 1) / u.Wave }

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

// Refuse records a blocker. The stage goes on, so that all are found.
func (u *Unit) Refuse(site uint32, reason string) {
	u.Blockers = append(u.Blockers, Blocker{site, reason})
}

// NoSite is the site of a warning that concerns no one instruction.
const NoSite = ^uint32(0)

// Warn records a warning, unless the same one has been given.
func (u *Unit) Warn(site uint32, kind reflection.WarningKind, message string) {
	for _, w := range u.Warnings {
		if w.Kind == kind && w.Message == message {
			return
		}
	}
	w := reflection.Warning{Kind: kind, Message: message}
	if site != NoSite {
		w.At = u.Site(site)
	}
	u.Warnings = append(u.Warnings, w)
}

// HasAbsentLanes reports whether a wave can have lanes that hold no thread.
func (u *Unit) HasAbsentLanes() bool {
	return u.Partial || u.Threads()%u.Wave != 0 || !u.HasWorkgroup()
}

// HasWorkgroup is false in the pixel and vertex stages, where the host decides which lanes run together.
func (u *Unit) HasWorkgroup() bool {
	return u.Context.Stage == program.StageCompute || u.Context.Stage == program.StagePrimitive
}
