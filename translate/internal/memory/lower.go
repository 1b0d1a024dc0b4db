// Package memory turns the guest's memory accesses into ones that a host can make:
// aligned, checked against their ranges, and through the page table if there is one.
package memory

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/arguments"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/ordering"
	"github.com/wavelift/wavelift/translate/internal/races"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/resources"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Lowerer lowers accesses. It keeps its storage between uses.
type Lowerer struct {
	Input
	rewriter  *ir.Rewriter
	arguments arguments.Arguments
	ordering  ordering.Ordering
	builder
}

// Input is what lowering takes from the earlier passes.
type Input struct {
	Unit   *unit.Unit
	Report *report.Report
	// ReadsApertures comes from the lifter, and Polls from the shared barrier, if there is one.
	ReadsApertures bool
	Polls          []uint32
	// Races has the accesses that get a WaveSync before them.
	Races races.Races
	// Buffers has the routes of the accesses that are traced.
	Buffers resources.Plan
	// PrivateLDS is the bytes of LDS that follow each lane's scratch memory.
	PrivateLDS uint32
	// OneLane says that each invocation holds one lane, and so has its scratch memory to itself.
	OneLane bool
}

// Result is what the emitter needs to know of the lowered accesses.
type Result struct {
	// LocalBarriers says that barriers need order only the accesses to LDS.
	LocalBarriers bool
}

// builder writes host accesses, in the program or in a routine. It knows no more of the program than a routine may.
type builder struct {
	*ir.Func
	arch isa.Arch
	// alignsBuffers rounds down the address of an unformatted buffer access.
	alignsBuffers bool
	// directory is the device address of the page directory, or None with direct addressing.
	directory ir.Value
	// inRoutine says that what is being written is the body of a routine.
	inRoutine bool
	oneLane   bool
	marks     reflection.Marks
	// within is set while an access to a bound buffer is written. An address is then a word, and counts bytes from the start of its range.
	within *resources.Buffer
	// windows has the latest descriptors that scalar loads went through.
	windows [4]ir.Value
}

// Lower makes a copy that has been started, and replaces the guest's accesses by the host's.
// Every other value becomes what rest returns for it, which may be just r.Copy.
func (l *Lowerer) Lower(in Input, r *ir.Rewriter, rest func(ir.Value) ir.Value) Result {
	u, from, to := in.Unit, r.From, r.To
	r.MarkLive(nil)
	r.CopyArithmetic()
	l.Input, l.rewriter, l.builder = in, r, builder{Func: to, arch: u.Context.Arch, alignsBuffers: u.AlignsBuffers(), oneLane: in.OneLane, marks: u.MarkPages}
	l.arguments.Start(u)
	l.arguments.Count(from, &r.Liveness)
	l.ordering.Survey(ordering.Program{
		Unit: u, Func: from, Live: &r.Liveness, ReadsApertures: in.ReadsApertures, Polls: in.Polls, WaveSyncs: in.Races.Found(),
	})
	for b := range r.Blocks() {
		if b == 0 && u.Paged {
			l.directory = to.Param64(ir.PageDirectory)
		}
		l.ordering.EnterBlock(to, b)
		for v := range r.Values(b) {
			if in.Races.Waits(v) {
				to.Make(ir.WaveSync, ir.Void, 0)
			}
			old := from.At(v)
			if old.Op.IsMemory() {
				r.Set(v, l.lower(v))
				continue
			}
			if old.Op.Is(ir.Pinned) {
				if l.ordering.Pass(old); old.Op == ir.ImageLoad && old.ImageAccess().Has(ir.ImageRepeats) {
					r.Set(v, l.fetch(v))
					continue
				}
			}
			r.Set(v, rest(v))
		}
		l.ordering.LeaveBlock(to, b)
	}
	r.Finish()
	return Result{LocalBarriers: l.ordering.LocalBarriers}
}

func (l *Lowerer) lower(v ir.Value) ir.Value {
	r := l.rewriter
	in := r.From.At(v)
	if in.Op == ir.Clock {
		return r.Copy(v)
	}
	if l.Unit.LDSBytes == 0 && l.Unit.Program.Kernel != nil && in.Op.IsAccess() && in.Access().Space() == ir.LDS {
		// No argument need tell of HIP's extern __shared__ array.
		l.Report.Warn(in.Site, reflection.WarnMemorySize, "the kernel uses LDS but declares none, and no dynamic LDS was given; reads give 0")
	}
	var args [ir.BufferSecondData + 1]ir.Value
	for i, a := range r.From.Args(v) {
		args[i] = r.Get(a)
	}
	when, address := args[0], args[1]
	switch {
	case when == ir.False:
		return l.ZeroOf(in.Type)
	case in.Op == ir.Fence:
		l.ordering.Fence(l.Func, in.Access())
		return ir.None
	}
	a := l.ordering.Access(r.From, v)
	switch in.Op {
	case ir.Load:
		if route, constants := l.Buffers.Route(v); constants != nil {
			return l.loadConstants(a, when, address, route, constants)
		}
		if loaded, ok := l.arguments.Load(l.Func, a, address); ok {
			return l.choose(when, loaded, l.ZeroOf(in.Type))
		}
		if loaded, ok := l.loadNearPointer(a, when, address); ok {
			return loaded
		}
	case ir.BufferLoad, ir.BufferStore, ir.BufferAtomic:
		return l.buffer(v, a, &args)
	}
	if a.Space() != ir.Flat {
		return l.access(in.Op, l.ordering.InSpace(in.Op, a, a.Space()), when, address, args[2], args[3])
	}
	// The lanes that a path leaves out get zero from it.
	result := l.ZeroOf(in.Type)
	for _, space := range [...]ir.Access{ir.Global, ir.LDS, ir.Scratch} {
		at := address
		if space != ir.Global {
			at = l.Lo(address)
		}
		switch here := l.And(when, inAperture(l.Func, address, space, l.ordering.Apertures)); {
		case here == ir.False:
		case space == ir.LDS && l.Unit.LDS != unit.OwnLDS:
			if l.ReadsApertures {
				l.Report.Refuse(l.Site, "a flat address may lie in LDS, which this stage shares with another")
			}
		default:
			result = l.merge(result, l.access(in.Op, l.ordering.InSpace(in.Op, a, space), here, at, args[2], args[3]))
		}
	}
	return result
}

// fetch lets a load float. What a lane gets where the predicate fails is never written to a register.
func (l *Lowerer) fetch(load ir.Value) ir.Value {
	r := l.rewriter
	args, access := r.From.Args(load), r.From.At(load).ImageAccess()&^ir.ImageRepeats
	at := args[ir.ImageCoordinates:]
	return l.Make(ir.ImageFetch, ir.Vec4, uint32(access), r.Get(at[0]), r.Get(at[1]), r.Get(at[2]), r.Get(args[ir.ImageLevel]))
}

// access makes a guest's Load, Store or Atomic in one space.
func (l *Lowerer) access(op ir.Op, a ir.Access, when, address, data, second ir.Value) ir.Value {
	if a.Has(ir.Supplied) {
		defer func(guest builder) { l.builder = guest }(l.builder)
		l.builder = builder{Func: l.Func, arch: l.arch, oneLane: l.oneLane}
	}
	if op == ir.Atomic {
		address = l.alignDown(address, a.Bytes())
	}
	if a.Space() != ir.Global {
		when = l.And(when, l.fits(address, a.Bytes(), l.limit(a)))
	}
	switch op {
	case ir.Load:
		return l.load(a, when, address)
	case ir.Store:
		l.store(a, when, address, data)
		return ir.None
	}
	return l.atomic(a, when, address, data, second)
}

// limit is the size of LDS or of a lane's scratch memory.
func (l *Lowerer) limit(a ir.Access) uint32 {
	if a.Space() == ir.LDS {
		return l.Unit.LDSBytes
	}
	if a.Has(ir.Supplied) {
		return (l.Unit.ScratchBytes+3)&^3 + l.PrivateLDS
	}
	// Only whole words of scratch memory lie between those of other lanes.
	return (l.Unit.ScratchBytes + 3) &^ 3
}

func (b *builder) fits(address ir.Value, bytes, limit uint32) ir.Value {
	if bytes > limit {
		return ir.False
	}
	return b.ULt(address, b.U32(limit-bytes+1))
}

// merge joins two results of which at most one is not zero.
func (b *builder) merge(x, y ir.Value) ir.Value {
	switch t := b.Type(x); {
	case t == ir.Void:
		return ir.None
	case t < ir.Vec2:
		return b.Or(x, y)
	}
	var words [4]ir.Value
	for i := range b.Type(x).Len() {
		words[i] = b.Or(b.Word(x, i), b.Word(y, i))
	}
	return b.Vector(words[:b.Type(x).Len()]...)
}

// choose is a Select that works a word at a time, so that words which are not used cost nothing.
func (b *builder) choose(c, x, y ir.Value) ir.Value {
	var words [4]ir.Value
	for i := range b.Type(x).Len() {
		words[i] = b.Select(c, b.Word(x, i), b.Word(y, i))
	}
	return b.Vector(words[:b.Type(x).Len()]...)
}
