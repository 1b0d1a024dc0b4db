package resources

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/arguments"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A pointerGroup keeps apart the accesses through one pointer that should not share a range.
type pointerGroup = step

const (
	reading pointerGroup = iota
	writing
	// constants are scalar loads that the host's parameters can serve, or a binding.
	constants
)

// spanBits splits the constant offsets from a pointer into spans, each with a range of its own.
const spanBits = 16

// maxConstants bounds the part of an offset into constants that the program computes.
const maxConstants = 1 << 20

// findPointer takes an address apart into a traced pointer, a constant, and one offset of 32 bits.
func (p *planner) findPointer(x *access) (source, bool) {
	if isBufferAccess(x.op) {
		return source{}, false
	}
	address := p.f.Arg(x.value, 1)
	root, constant := p.f.SplitOffset(address)
	low, high, moving := p.splitPointer(root)
	if x.constant, x.moving = int64(constant), moving; low == lost || high == lost || x.constant != int64(int32(x.constant)) {
		reason := reflection.ReasonUntraced
		if p.isIndex(root) {
			reason = reflection.ReasonIndices
		}
		p.lose(x, reason)
		return source{}, false
	}
	group := writing
	if x.op == ir.Load {
		group = reading
		narrow := p.f.Type(moving).Bits() == ir.I32 && p.f.At(moving).Max < maxConstants && len(p.buffers)+len(p.sources) < maxBuffers
		if p.u.Buffers != "" && narrow && x.Has(ir.Scalar) && !x.Has(ir.Coherent) && !p.watches && !arguments.Hold(p.u, p.f, address) {
			group = constants
		}
	}
	return source{low, high, step(x.constant >> spanBits), group}, true
}

// splitPointer returns the words of the traced part of an address, and the rest, which is below 4 GiB.
func (p *planner) splitPointer(address ir.Value) (low, high step, moving ir.Value) {
	if p.isTraced(address) || p.f.Op(address) != ir.Add {
		return p.half(address, 0), p.half(address, 1), ir.Zero
	}
	for i := range 2 {
		pointer, rest := p.f.Arg(address, i), p.f.At(p.f.Arg(address, 1-i))
		switch {
		case !p.isTraced(pointer):
		case rest.Op == ir.Pack:
			// A sum that was made a word at a time may have a part of the pointer's high word on either side.
			if more := p.word(rest.Args[1]); more != lost {
				return p.half(pointer, 0), p.op(reflection.StepAdd, p.half(pointer, 1), more), rest.Args[0]
			}
		case rest.Max <= math.MaxUint32:
			return p.half(pointer, 0), p.half(pointer, 1), p.f.Arg(address, 1-i)
		}
	}
	return lost, lost, ir.Zero
}

// isIndex reports whether an address is that of a word of the draw's indices, as a module that finds its own vertices makes it.
func (p *planner) isIndex(address ir.Value) bool {
	if p.f.Op(address) != ir.And || p.f.Op(p.f.Arg(address, 0)) != ir.Add {
		return false
	}
	return slices.ContainsFunc(p.f.Args(p.f.Arg(address, 0)), func(term ir.Value) bool {
		if p.f.Op(term) != ir.Pack {
			return false
		}
		low := p.f.At(p.f.Arg(term, 0))
		return low.Op == ir.Param && ir.Parameter(low.Imm) == ir.Draw+ir.Parameter(reflection.DrawIndexAddress)
	})
}

// detachConstants leaves the loads of constants with an offset for an address, and forgets the loads that only gave their pointers.
func (p *planner) detachConstants(liveness *ir.Liveness) {
	detached := false
	for i := range p.accesses {
		if x := &p.accesses[i]; p.sources[x.source][3] == constants {
			p.f.At(x.value).Args[1], detached = x.moving, true
		}
	}
	if detached {
		liveness.Find(p.f)
		p.accesses = slices.DeleteFunc(p.accesses, func(x access) bool { return !liveness.Live(x.value) })
	}
}

func (p *planner) isTraced(address ir.Value) bool {
	return p.half(address, 0) != lost && p.half(address, 1) != lost
}

func (p *planner) planPointer(s source, all []access) {
	first, end := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range all {
		x := &all[i]
		first, end = min(first, x.constant), max(end, x.constant+int64(p.f.At(x.moving).Max)+int64(x.Bytes()))
	}
	if s[3] == constants {
		first = p.planConstants(s, all, first, end)
	}
	p.addRange(reflection.Range{Low: uint32(s[0]), High: uint32(s[1]), Offset: int32(first), Bytes: uint32(p.constant(saturated(uint64(end - first))))}, all)
}

// planConstants returns where their range is to start.
func (p *planner) planConstants(s source, all []access, first, end int64) int64 {
	b, way := Buffer{Given: true, Words: [4]Operand{p.operand(s[0]), p.operand(s[1])}}, ByAddress
	if p.binds() && p.bound < ir.MaxBuffers {
		// A start that is as aligned as the pointer spares the host a copy.
		first &^= 255
		binding := reflection.Binding{Kind: reflection.OffsetBuffer}
		if p.u.Buffers == reflection.Uniform && p.uniform < maxUniformBuffers && end-first <= int64(p.u.UniformBytes) {
			binding = reflection.Binding{Kind: reflection.UniformBuffer, Bytes: uint32(end-first+15) &^ 15}
		}
		p.bind(&b, binding, all)
		way = DeviceChecksBytes // none is out of range
	}
	b.Origin = int32(first)
	p.buffers = append(p.buffers, b)
	for i := range all {
		if p.route(&all[i], Route{Way: way, Offset: uint32(all[i].constant - first)}); way == ByAddress {
			p.leaveUnbound(&all[i], reflection.ReasonTooMany)
		}
	}
	return first
}
