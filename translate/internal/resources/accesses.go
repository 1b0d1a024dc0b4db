package resources

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// planner gathers the accesses to global memory by what they go through, and gives each
// group its range, its binding and its part of the key. It keeps its storage between uses.
type planner struct {
	*tracer
	u    *unit.Unit
	chip *guest.Chip
	out  *Result
	Plan

	// robust says that the device may stand in for the range check.
	robust bool
	// writes says that the program writes global memory, and watches that its scalar loads can see a write.
	writes, watches bool
	// bound counts the bindings, and uniform those that are uniform buffers.
	bound, uniform int

	accesses []access
	sources  []source
	numbers  map[source]int32
	fixed    []fixedWord
	// work has, for a value that follows from descriptors alone, one more than the operations that it takes.
	work []uint8
}

// A source is what accesses go through: the words of a descriptor, or a pointer and a [pointerGroup].
type source [guest.BufferWords]step

// An access is a live one whose source is traced.
type access struct {
	value ir.Value
	site  uint32
	// source is an index into planner.sources.
	source int32
	// shared says that the instruction has another source too.
	shared bool
	ir.Access
	op ir.Op

	// Through a pointer, it goes to constant + moving.
	constant int64
	moving   ir.Value
}

// A fixedWord says that the bits of a step under a mask are compiled in.
type fixedWord struct {
	step       step
	mask, bits uint32
}

func isBufferAccess(op ir.Op) bool { return op >= ir.BufferLoad && op <= ir.BufferAtomic }

func plansMemory(u *unit.Unit) bool { return u.ListRanges || u.BindBuffers }

// plan runs once the images are bound.
func (p *planner) plan(u *unit.Unit, t *tracer, liveness *ir.Liveness, out *Result) {
	p.tracer, p.u, p.chip, p.out, p.robust = t, u, guest.Of(u.Context.Arch), out, u.Device.MayHave(reflection.RobustBufferAccess2)
	p.buffers, p.routes, p.fixed = p.buffers[:0], ir.Cleared(p.routes, len(t.f.Insts)), p.fixed[:0]
	p.bound, p.uniform, p.fields = 0, 0, p.fields[:0]
	images := len(out.Bindings) > 0
	if p.numbers == nil {
		p.numbers = map[source]int32{}
	}
	p.survey()
	p.gather(liveness, p.findDescriptor)
	p.findComponents(liveness)
	p.eachSource(p.planDescriptor)
	p.fixWords()
	if u.Buffers != "" && images {
		p.giveFields()
	}
	if u.ListRanges {
		// The loads of descriptors that the host now gives have died.
		liveness.Find(t.f)
		p.fields = slices.DeleteFunc(p.fields, func(x field) bool { return !liveness.Live(x.value) })
		p.gather(liveness, p.findPointer)
		p.detachConstants(liveness)
		p.eachSource(p.planPointer)
	}
	for _, list := range []*[]reflection.Access{&out.Unlisted, &out.Unbound} {
		slices.SortStableFunc(*list, func(x, y reflection.Access) int { return cmp.Compare(x.Offset, y.Offset) })
		*list = slices.Compact(*list)
	}
	out.Buffers, p.out = p.Plan, nil
}

// reachesGuest reports whether a value is an access to the guest's global memory.
func reachesGuest(in *ir.Inst) bool {
	return in.Op.IsAccess() && in.Access().ReachesGlobal() && !in.Access().Has(ir.Supplied)
}

func writesGlobal(in *ir.Inst) bool { return reachesGuest(in) && in.Op.Is(ir.Effect) }

func (p *planner) survey() {
	p.writes, p.watches = false, false
	for _, v := range p.f.Pinned {
		switch in := p.f.At(v); {
		case in.Op == ir.Fence:
			p.watches = p.watches || in.Access().Has(ir.Coherent)
		case in.Op.IsTexelAccess():
			p.writes = p.writes || in.Op.Is(ir.Effect)
		case writesGlobal(in):
			p.writes, p.watches = true, p.watches || in.Access().Has(ir.Scalar)
		}
	}
}

// gather lists the accesses for which find gives a source.
func (p *planner) gather(liveness *ir.Liveness, find func(*access) (source, bool)) {
	p.accesses, p.sources = p.accesses[:0], p.sources[:0]
	clear(p.numbers)
	for _, v := range p.f.Pinned {
		in := p.f.At(v)
		if !reachesGuest(in) || !liveness.Live(v) {
			continue
		}
		p.accesses = append(p.accesses, access{value: v, site: in.Site, Access: in.Access(), op: in.Op})
		x := &p.accesses[len(p.accesses)-1]
		s, found := find(x)
		if !found {
			p.accesses = p.accesses[:len(p.accesses)-1]
			continue
		}
		n, seen := p.numbers[s]
		if !seen {
			n, p.sources = int32(len(p.sources)), append(p.sources, s)
			p.numbers[s] = n
		}
		x.source = n
	}
}

// eachSource calls plan with the accesses of each source, in the order of their offsets.
func (p *planner) eachSource(plan func(source, []access)) {
	all := p.accesses
	slices.SortStableFunc(all, func(x, y access) int { return cmp.Compare(x.site, y.site) })
	for rest := all; len(rest) > 0; {
		n := leading(rest, func(x *access) bool { return x.site == rest[0].site })
		shared := leading(rest[:n], func(x *access) bool { return x.source == rest[0].source }) < n
		for i := range n {
			rest[i].shared = shared
		}
		rest = rest[n:]
	}
	slices.SortStableFunc(all, func(x, y access) int { return cmp.Compare(x.source, y.source) })
	for len(all) > 0 {
		n := leading(all, func(x *access) bool { return x.source == all[0].source })
		plan(p.sources[all[0].source], all[:n])
		all = all[n:]
	}
}

// leading counts the accesses at the start of a list that pass a test.
func leading(all []access, test func(*access) bool) (n int) {
	for n < len(all) && test(&all[n]) {
		n++
	}
	return n
}

func (x *access) describe(reason reflection.Reason) reflection.Access {
	return reflection.Access{Offset: x.site, Read: !x.op.IsStore(), Written: !x.op.IsLoad(), Reason: reason}
}

func (p *planner) binds() bool {
	return p.u.BindBuffers || p.u.Buffers == reflection.Storage || p.u.Buffers == reflection.Uniform
}

// leaveUnbound records why an access goes by address.
func (p *planner) leaveUnbound(x *access, reason reflection.Reason) {
	if p.binds() {
		p.out.Unbound = append(p.out.Unbound, x.describe(reason))
	}
}

// lose records an access whose source is not traced.
func (p *planner) lose(x *access, reason reflection.Reason) {
	if p.u.ListRanges {
		p.out.Unlisted = append(p.out.Unlisted, x.describe(reason))
	}
}

// route sends an access to the buffer that was added last.
func (p *planner) route(x *access, r Route) {
	r.buffer = uint16(len(p.buffers))
	if p.routes[x.value] = r; r.Way != ByAddress {
		p.f.At(x.value).SetBuffer(p.buffers[r.buffer-1].Number)
	}
}

// maxBuffers bounds the parameters that buffers take, which must fit in any device's uniform buffer.
const maxBuffers = 512

// maxUniformBuffers leaves one for the parameters, of the 12 that any device gives a stage.
const maxUniformBuffers = 11

// bind gives a buffer a binding, for the range that is added next.
func (p *planner) bind(b *Buffer, binding reflection.Binding, all []access) {
	index := len(p.out.Bindings)
	p.bound++
	b.Kind, b.Number, b.Start = binding.Kind, p.bound, (ir.BufferStart + ir.Parameter(index)).Aligned(2)
	binding.Set, binding.Binding, binding.Offsets = p.u.Set, uint32(firstBinding+index), sites(all)
	if binding.Kind != reflection.StorageBuffer {
		binding.Range = uint32(len(p.out.Ranges))
	}
	if binding.Kind == reflection.UniformBuffer {
		p.uniform++
	}
	p.out.Bindings = append(p.out.Bindings, binding)
}

// addRange completes a range with what its accesses do, which have their routes.
func (p *planner) addRange(r reflection.Range, all []access) {
	for i := range all {
		x := &all[i]
		r.Read, r.Written = r.Read || !x.op.IsStore(), r.Written || !x.op.IsLoad()
		r.ByAddress = r.ByAddress || p.routes[x.value].Way == ByAddress
	}
	r.Offsets = sites(all)
	p.out.Ranges = append(p.out.Ranges, r)
}

func sites(all []access) []uint32 {
	offsets := make([]uint32, len(all))
	for i := range all {
		offsets[i] = all[i].site
	}
	return slices.Compact(offsets)
}

// fixWords makes constants of the values that are bits of a word which is compiled in. That settles ADD_TID in an index.
func (p *planner) fixWords() {
	if len(p.fixed) == 0 {
		return
	}
	byStep := func(w fixedWord, s step) int { return cmp.Compare(w.step, s) }
	slices.SortStableFunc(p.fixed, func(x, y fixedWord) int { return byStep(x, y.step) })
	for v := range p.f.Next() {
		in := p.f.At(v)
		if in.Op != ir.And || in.Type != ir.I32 || p.known[in.Args[0]][0] == 0 && p.f.Op(in.Args[0]) != ir.Word {
			continue
		}
		mask, constant := p.f.Constant(in.Args[1])
		if !constant {
			continue
		}
		if i, found := slices.BinarySearchFunc(p.fixed, p.word(in.Args[0]), byStep); found && uint32(mask)&^p.fixed[i].mask == 0 {
			p.f.Fix(v, uint64(p.fixed[i].bits)&mask)
		}
	}
}

// alignment returns the number of low bits that are zero in a constant.
func alignment(n uint32) uint8 { return uint8(bits.TrailingZeros32(n)) }
