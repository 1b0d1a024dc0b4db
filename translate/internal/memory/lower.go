// Package memory turns the guest's memory accesses into ones that a host can
// make, and finds where the lanes of a wave depend on each other through them.
package memory

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Lowerer lowers accesses. It keeps its storage between uses.
type Lowerer struct {
	rewriter  *ir.Rewriter
	arguments Arguments
	ordering
	builder
}

// builder writes host accesses, in the program or in a routine.
type builder struct {
	*ir.Func
	u    *unit.Unit
	arch isa.Arch
	// directory is the device address of the page directory, or None with direct addressing.
	directory ir.Value
	// inRoutine says that what is being written is the body of a routine.
	inRoutine bool
	// oneLane says that an invocation is known to hold one lane.
	oneLane bool
}

// Lower makes a copy that has been started, and replaces the guest's accesses by the host's.
// If races is not nil, each access that must wait for other lanes gets a WaveSync before it.
// If direct is not nil, it maps the other values to invocations of one lane each.
func (l *Lowerer) Lower(u *unit.Unit, r *ir.Rewriter, races *Races, direct *lanes.Mapper) {
	from, to := r.From, r.To
	r.MarkLive(nil)
	l.rewriter, l.builder = r, builder{Func: to, u: u, arch: u.Context.Arch, oneLane: direct != nil}
	l.arguments.Start(u)
	l.arguments.count(r)
	l.survey(u, r, &l.arguments, races != nil && races.found)
	for b := range r.Blocks() {
		if b == 0 && u.Paged {
			l.directory = to.Param64(ir.PageDirectory)
		}
		l.enterBlock(to, b)
		for v := range r.Values(b) {
			if races != nil && races.waits(v) {
				to.Make(ir.WaveSync, ir.Void, 0)
			}
			switch in := from.At(v); {
			case in.Op.IsMemory():
				r.Set(v, l.lower(v))
				continue
			case in.Op.Is(ir.Pinned):
				l.noteBarrier(in.Op)
				l.noteImage(in)
			}
			if direct != nil {
				r.Set(v, direct.Direct(v))
			} else {
				r.Set(v, r.Copy(v))
			}
		}
		l.leaveBlock(to, b)
	}
	r.Finish()
	l.u, l.arguments.u = nil, nil
}

func (l *Lowerer) lower(v ir.Value) ir.Value {
	r := l.rewriter
	in := r.From.At(v)
	if in.Op == ir.Clock {
		return r.Copy(v)
	}
	if l.u.LDSBytes == 0 && l.u.Program.Kernel != nil && isAccess(in.Op) && in.Access().Space() == ir.LDS {
		// No argument need tell of HIP's extern __shared__ array.
		l.u.Warn(in.Site, reflection.WarnMemorySize, "the kernel uses LDS but declares none, and no dynamic LDS was given; reads give 0")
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
		l.fence(l.Func, in.Access())
		return ir.None
	}
	a := l.order(r.From, v)
	switch in.Op {
	case ir.Load:
		if loaded, ok := l.arguments.Load(l.Func, a, address); ok {
			return l.choose(when, loaded, l.ZeroOf(in.Type))
		}
	case ir.BufferLoad, ir.BufferStore, ir.BufferAtomic:
		return l.buffer(in.Op, a, in.Buffer(), &args)
	}
	if a.Space() != ir.Flat {
		return l.access(in.Op, l.inSpace(in.Op, a, a.Space()), when, address, args[2], args[3])
	}
	// The lanes that a path leaves out get zero from it.
	result := l.ZeroOf(in.Type)
	for _, space := range [...]ir.Access{ir.Global, ir.LDS, ir.Scratch} {
		at := address
		if space != ir.Global {
			at = l.Lo(address)
		}
		if here := l.And(when, inAperture(l.Func, address, space, l.apertures)); here != ir.False {
			result = l.merge(result, l.access(in.Op, l.inSpace(in.Op, a, space), here, at, args[2], args[3]))
		}
	}
	return result
}

// access makes a guest's Load, Store or Atomic in one space.
func (b *builder) access(op ir.Op, a ir.Access, when, address, data, second ir.Value) ir.Value {
	if op == ir.Atomic {
		address = b.alignDown(address, a.Bytes())
	}
	if a.Space() != ir.Global {
		when = b.And(when, b.fits(address, a.Bytes(), b.limit(a)))
	}
	switch op {
	case ir.Load:
		return b.load(a, when, address)
	case ir.Store:
		b.store(a, when, address, data)
		return ir.None
	}
	return b.atomic(a, when, address, data, second)
}

// limit is the size of LDS or of a lane's scratch memory.
func (b *builder) limit(a ir.Access) uint32 {
	if a.Space() == ir.LDS {
		return b.u.LDSBytes
	}
	// Only whole words of scratch memory lie between those of other lanes.
	return (b.u.ScratchBytes + 3) &^ 3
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
