package translate

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The guest's limits.
const (
	maxThreads = 1024
	maxLDS     = 64 << 10
	ldsGranule = 512
	// maxScratch is what a wave32 lane can address.
	maxScratch = 256 << 10
)

// assumedThreads is the workgroup of a kernel that states no limit.
const assumedThreads = 256

// assumedStack is the bytes for each lane of a stack that has no fixed size.
const assumedStack = 2048

func optionError(option, format string, args ...uint32) error {
	values := make([]any, len(args))
	for i, a := range args {
		values[i] = a
	}
	return &OptionError{option, fmt.Sprintf(format, values...)}
}

func isPowerOfTwo(n uint32) bool { return bits.OnesCount32(n) == 1 }

// settle checks the program and the options, and fills in the defaults.
func settle(u *unit.Unit, p *program.Program, o *Options, r *role, findings *report.Report) error {
	if p == nil {
		return &OptionError{"program", "there is none"}
	}
	// The origin says nothing to the translator, and is slow to check.
	context := p.Context
	context.Origin = nil
	if err := context.Validate(); err != nil {
		return &OptionError{"context", err.Error()}
	}
	if err := o.Snapshot.Validate(); err != nil {
		return &OptionError{"snapshot", err.Error()}
	}
	*u = unit.Unit{
		Program: p, Context: &p.Context, Stage: r.row(&p.Context), Code: p.Image, Wave: uint32(p.Context.Wave),
		Paged: o.Addressing == reflection.Paged, ExactDenormals: o.ExactDenormals, Relaxed: o.Precision == reflection.Relaxed,
		PushOffset: o.PushOffset, Set: o.Set, Snapshot: o.Snapshot, ReportMisses: o.ReportMisses, BindBuffers: o.BindBuffers,
		Device: settleDevice(&o.Device),
	}
	alignment := cmp.Or(o.PointerAlignment, 4)
	u.PointerAlign = uint8(bits.TrailingZeros32(alignment))
	switch size := u.Device.Subgroup; {
	case p.Entry%4 != 0 || int(p.Entry) > len(p.Image):
		return optionError("program", "its entry, %#x, is not a dword of its %d bytes", p.Entry, uint32(len(p.Image)))
	case o.Model != "" && o.Model != reflection.Auto && o.Model != reflection.Lane && o.Model != reflection.Split && o.Model != reflection.Whole:
		return &OptionError{"wave model", fmt.Sprintf("%q is none of auto, lane, split and whole", o.Model)}
	case o.Precision != "" && o.Precision != reflection.Exact && !u.Relaxed:
		return &OptionError{"precision", fmt.Sprintf("%q is neither exact nor relaxed", o.Precision)}
	case u.Relaxed && o.ExactDenormals:
		return &OptionError{"precision", "relaxed does not go with exact denormals"}
	case o.Addressing != "" && o.Addressing != reflection.Direct && !u.Paged:
		return &OptionError{"addressing", fmt.Sprintf("%q is neither direct nor paged", o.Addressing)}
	case !isPowerOfTwo(size) || size > 128:
		return optionError("subgroup size", "%d is not a power of two up to 128", size)
	case o.Device.GatherOffsets[0] > 0 || o.Device.GatherOffsets[1] < 0:
		return &OptionError{"gather offsets", fmt.Sprintf("%d to %d does not include 0", o.Device.GatherOffsets[0], o.Device.GatherOffsets[1])}
	case !isPowerOfTwo(alignment):
		return optionError("pointer alignment", "%d is not a power of two", alignment)
	case o.PushOffset%4 != 0 || o.PushOffset > u.Device.PushBytes:
		return optionError("push offset", "%d is not a multiple of 4 within the %d bytes of push constants", o.PushOffset, u.Device.PushBytes)
	case uint64(p.Context.LDSBytes)+uint64(o.DynamicLDS) > maxLDS:
		return optionError("dynamic LDS", "%d bytes and the program's %d exceed the hardware's %d", o.DynamicLDS, p.Context.LDSBytes, maxLDS)
	case o.DynamicStack > maxScratch:
		return optionError("dynamic stack", "%d bytes exceed the hardware's %d", o.DynamicStack, maxScratch)
	case u.Stage == nil:
		return refusal(u, []report.Blocker{{Site: report.NoSite, Reason: fmt.Sprintf("the %s stage is not translated", p.Context.Stage)}})
	case guest.Of(p.Context.Arch).AttributeRing && (u.Context.Vertex != nil || u.Context.Geometry != nil || u.Context.Copy != nil):
		return refuseUnit(u, fmt.Sprintf("%v has no %s stage: a primitive shader does its work", p.Context.Arch, p.Context.Stage))
	}
	checkDescriptor(p, findings)
	u.LDSBytes, u.ScratchBytes = p.Context.LDSBytes+o.DynamicLDS, p.Context.ScratchBytes
	if k := p.Kernel; k != nil && k.DynamicStack {
		u.ScratchBytes += cmp.Or(o.DynamicStack, assumedStack)
		if o.DynamicStack == 0 {
			findings.Warn(report.NoSite, reflection.WarnMemorySize, fmt.Sprintf("the kernel takes a dynamic stack, whose size was not given; "+
				"%d bytes a lane are assumed, and a deeper call gives a wrong result or never ends", assumedStack))
		}
	}
	if o.DynamicLDS == 0 && takesDynamicLDS(p.Kernel) {
		u.LDSBytes = max(u.LDSBytes, 16<<10)
		findings.Warn(report.NoSite, reflection.WarnMemorySize, "the kernel takes dynamic LDS, whose size was not given; 16 KiB in all is assumed")
	}
	u.LDSBytes = (u.LDSBytes + ldsGranule - 1) / ldsGranule * ldsGranule
	settleStageLimits(u, &o.Device)
	if err := settleMemory(u, o); err != nil {
		return err
	}
	if err := settleStage(u, o); err != nil {
		return err
	}
	if err := settleFeed(u, r, findings); err != nil {
		return err
	}
	if err := settleDrawState(u, o); err != nil {
		return err
	}
	if v := u.Vertex(); u.CullsByClipping() != 0 || v != nil && v.PlanesCull && !u.Device.Allows(reflection.ShaderCullDistance) {
		findings.Warn(report.NoSite, reflection.WarnCullDistance, "the device has no cull distances, so clip distances stand in; the edges of a primitive that is partly outside can move by rounding")
	}
	return settleGroup(u, o, findings)
}

// Every device takes a uniform buffer of leastUniformBytes. More than mostUniformBytes is slow on some that take it.
const leastUniformBytes, mostUniformBytes = 16 << 10, 64 << 10

func settleMemory(u *unit.Unit, o *Options) error {
	u.Buffers, u.ListRanges, u.MarkPages = o.Buffers, o.ListRanges || o.Buffers != "", o.MarkPages
	u.BindBuffers, u.WideBuffers, u.MarkOnce = o.BindBuffers && o.Buffers == "", o.WideBuffers, o.MarkOnce
	u.UniformBytes = min(cmp.Or(o.UniformBufferBytes, leastUniformBytes), mostUniformBytes) &^ 15
	switch {
	case o.Buffers != "" && o.Buffers != reflection.Specialized && o.Buffers != reflection.Storage && o.Buffers != reflection.Uniform:
		return &OptionError{"buffers", fmt.Sprintf("%q is none of specialized, storage and uniform", o.Buffers)}
	case o.MarkPages&^(reflection.MarkMissed|reflection.MarkDropped|reflection.MarkWritten|reflection.MarkAddress) != 0:
		return optionError("page marks", "%#x has a bit that is no mark", uint32(o.MarkPages))
	case o.MarkPages != 0 && !u.Paged:
		return &OptionError{"page marks", "they need paged addressing"}
	}
	return nil
}

func takesDynamicLDS(k *program.Kernel) bool {
	if k == nil {
		return false
	}
	for _, arg := range k.Args {
		if arg.Kind == program.ArgDynamicShared || arg.Kind == program.ArgHiddenDynamicLDSSize {
			return true
		}
	}
	return false
}

func settleGroup(u *unit.Unit, o *Options, findings *report.Report) error {
	if u.Stage.Entry != stage.ThreadIDs {
		u.Group = [3]uint32{max(u.Group[0], u.Wave), 1, 1}
		return nil
	}
	u.Partial, u.InParts = o.PartialGroups, o.GridInParts
	var none [3]uint32
	fixed, limit := u.Context.Compute.Threads, uint32(maxThreads)
	if k := u.Program.Kernel; k != nil {
		limit = min(cmp.Or(k.MaxGroupSize, limit), limit)
	}
	g := cmp.Or(o.GroupSize, fixed)
	if g == none {
		g = [3]uint32{min(limit, assumedThreads), 1, 1}
		findings.Warn(report.NoSite, reflection.WarnGroupSize, fmt.Sprintf("no workgroup size was given; the module is for %d×1×1", g[0]))
	}
	switch u.Group = g; {
	case fixed != none && g != fixed:
		return optionError("group size", "the program needs %d×%d×%d", fixed[:]...)
	case max(g[0], g[1], g[2]) > limit || u.Threads() > limit || u.Threads() == 0:
		return optionError("group size", "%d×%d×%d is not from 1 to %d lanes, the program's limit", g[0], g[1], g[2], limit)
	}
	return nil
}
