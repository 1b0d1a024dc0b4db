package rings

import (
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
)

// A ringSet has a bit for each of the guest's rings.
type ringSet uint16

// origins says which rings' offsets each value comes from.
type origins struct {
	from *ir.Func
	// may has those that it does on some path or in some lane, and must those that it does in all.
	may, must []ringSet
	// descriptors lists those through which some access surely goes to a ring.
	descriptors []ringDescriptor
	// sites has what was found for each instruction that reaches a ring.
	sites map[uint32]finding
}

// A finding is an access's ring, and the distance by which its descriptor's base was moved.
type finding struct {
	ring  ir.Ring
	moved uint32
	// varies says that the distance is no constant, or that copies of the instruction differ.
	varies bool
}

type ringDescriptor struct {
	value ir.Value
	rings ringSet
}

// operands returns the values that v is made from, and whether it is just one of them. Memory hands no origin on.
func (o *origins) operands(v ir.Value) (args []ir.Value, chooses bool) {
	switch in := o.from.At(v); {
	case in.Op == ir.Phi:
		return o.from.Args(v), true
	case in.Op == ir.Select || in.Op == ir.Masked:
		return in.Args[1:3], true
	case in.Op == ir.WriteLane:
		return in.Args[:2], true
	case in.Op.Is(ir.CrossLane) && in.Type != ir.Bool:
		return in.Args[:1], true
	case in.Op.Is(ir.Pinned) || in.Type == ir.Bool:
		return nil, false
	}
	return o.from.Args(v), false
}

// solve brings sets to rest. A choice joins its operands' as given, and anything else has all of theirs.
func (o *origins) solve(sets []ringSet, live *ir.Liveness, join func(x, y ringSet) ringSet) {
	for changed := true; changed; {
		changed = false
		for v := range o.from.Next() {
			if !live.Live(v) {
				continue
			}
			var set ringSet
			args, chooses := o.operands(v)
			first := true
			for _, a := range args {
				switch {
				case o.from.Op(a) == ir.Undef || o.from.Op(a) == ir.Unloaded:
				case chooses && !first:
					set = join(set, sets[a])
				default:
					set, first = set|sets[a], false
				}
			}
			if in := o.from.At(v); in.Op == ir.RingOffset {
				set = 1 << in.Imm
			}
			changed = changed || set != sets[v]
			sets[v] = set
		}
	}
}

// addressOf returns the rings that the address of a buffer access comes from.
func (o *origins) addressOf(v ir.Value, sets []ringSet) (set ringSet) {
	for _, a := range o.from.Args(v)[ir.BufferDescriptor : ir.BufferScalarOffset+1] {
		set |= sets[a]
	}
	return set
}

// trace finds the origins, and refuses what would lose track of one.
func (o *origins) trace(live *ir.Liveness, to *report.Report) {
	f := o.from
	o.sites, o.may, o.descriptors = map[uint32]finding{}, ir.Cleared(o.may, len(f.Insts)), o.descriptors[:0]
	o.solve(o.may, live, func(x, y ringSet) ringSet { return x | y })
	o.must = append(o.must[:0], o.may...)
	o.solve(o.must, live, func(x, y ringSet) ringSet { return x & y })
	isBuffer := func(v ir.Value) bool { return live.Live(v) && f.Op(v).IsAccess() && f.Op(v) >= ir.BufferLoad }
	for _, v := range f.Pinned {
		if isBuffer(v) && o.addressOf(v, o.must) != 0 {
			o.descriptors = append(o.descriptors, ringDescriptor{f.Args(v)[ir.BufferDescriptor], o.addressOf(v, o.must)})
		}
	}
	for _, v := range f.Pinned {
		in := f.At(v)
		if !live.Live(v) || !in.Op.IsAccess() {
			continue
		}
		data, strays := in.Args[2], in.Op < ir.BufferLoad && in.Access().ReachesGlobal() && o.must[in.Args[1]] != 0
		if args := f.Args(v); isBuffer(v) {
			_, known := o.ringOf(v)
			if data, strays = ir.None, !known && o.addressOf(v, o.may) != 0; len(args) > ir.BufferData {
				data = args[ir.BufferData]
			}
		}
		if strays {
			to.Refuse(in.Site, "its address comes from an offset in a ring, but it is not plainly a buffer access to one ring")
		}
		if o.must[data] != 0 {
			to.Refuse(in.Site, "it stores an offset in a ring, which cannot be followed through memory")
		}
	}
}

// ringOf returns the ring that a buffer access goes to, if there is just one.
func (o *origins) ringOf(v ir.Value) (ir.Ring, bool) {
	set := o.addressOf(v, o.must)
	words := o.from.Args(v)[ir.BufferDescriptor]
	if i := slices.IndexFunc(o.descriptors, func(d ringDescriptor) bool { return d.value == words }); set == 0 && i >= 0 {
		set = o.descriptors[i].rings
	}
	return ir.Ring(bits.TrailingZeros16(uint16(set))), bits.OnesCount16(uint16(set)) == 1
}

// ringAt is ringOf, or what that was before the shared barrier.
func (r *Redirector) ringAt(v ir.Value) (ir.Ring, bool) {
	if !r.Again {
		return r.ringOf(v)
	}
	found, ok := r.sites[r.Site]
	return found.ring, ok
}

// isInRing answers an InRing.
func (r *Redirector) isInRing(v ir.Value) bool {
	if !r.Again {
		return r.may[r.from.Arg(v, 0)] != 0
	}
	_, ok := r.sites[r.Site]
	return ok
}

// movedBy returns what the program has added to the base of a ring's descriptor since it was given that.
func (r *Redirector) movedBy(ring ir.Ring, descriptor ir.Value) ir.Value {
	earlier, seen := r.sites[r.Site]
	if r.Again {
		if earlier.varies {
			r.refuse("the base of its ring's descriptor is not known, in a program whose waves meet at different barriers")
		}
		return r.U32(earlier.moved)
	}
	distance, ok := ir.Zero, true
	if r.from.Op(descriptor) == ir.Vector && !r.wraps(ring) {
		distance, ok = r.distance(r.from.Arg(descriptor, 0), maxDepth)
	}
	if !ok {
		r.refuse("the base of its ring's descriptor has been changed by more than a sum")
		return ir.Zero
	}
	moved, constant := r.Constant(distance)
	found := finding{ring, uint32(moved), !constant}
	found.varies = found.varies || seen && found != earlier
	r.sites[r.Site] = found
	return distance
}

const maxDepth = 8

// distance returns how far the low word of an address lies from the word that was loaded for it.
func (r *Redirector) distance(v ir.Value, depth int) (ir.Value, bool) {
	switch in := r.from.At(v); {
	case depth == 0:
	case in.Op == ir.Param || in.Op == ir.Word || in.Op.IsLoad() || in.Op == ir.Undef || in.Op == ir.Unloaded:
		return ir.Zero, true
	case in.Op == ir.Lo || in.Op == ir.Pack || in.Op == ir.ReadLane:
		return r.distance(in.Args[0], depth-1)
	case in.Op == ir.Phi:
		for _, a := range r.from.Args(v) {
			if d, ok := r.distance(a, depth-1); a != v && (!ok || d != ir.Zero) {
				return ir.None, false
			}
		}
		return ir.Zero, true
	case in.Op == ir.Add:
		x, fromX := r.distance(in.Args[0], depth-1)
		y, fromY := r.distance(in.Args[1], depth-1)
		added := in.Args[1]
		if fromY {
			x, added = y, in.Args[0]
		}
		if added = r.rewriter.Get(added); r.Type(added).Bits() == ir.I64 {
			added = r.Lo(added)
		}
		if fromX != fromY {
			return r.Add(x, added), true
		}
	}
	return ir.None, false
}
