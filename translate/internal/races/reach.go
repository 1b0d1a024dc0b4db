package races

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// reach is what an access may do. Its zero value is a barrier's.
type reach struct {
	reads, writes, lds bool
	// supplied marks an access to the host's memory, such as the global data share, where the lanes of a wave are in step as in LDS.
	supplied bool
	// scalarWrite marks a write that the wave makes as a whole, and cached a read through the scalar cache.
	scalarWrite, cached bool
	// texel marks an access to an image. Its root and via are then coordinates, and image tells it from other images, or is None.
	texel bool
	image ir.Value
	// commutes is shared by the atomics whose order cannot show. It is zero for all else.
	commutes ir.Access
	// The bytes of LDS lie from low up to high.
	low, high uint32

	// The address is root + offset, or the root is None. For a buffer, via has the other parts of the address.
	root          ir.Value
	via           [3]ir.Value
	offset, bytes int32
	// solo is a condition that holds in one lane at most, and wherever the access happens; or None.
	solo ir.Value
}

// outstanding covers the accesses since the last barrier. If there are too many, some are blurred together.
type outstanding struct {
	n       int
	reaches [13]reach
}

func (r *Finder) reachOf(v ir.Value, lds bool) reach {
	f := r.f
	op, a, args := f.Op(v), f.At(v).Access(), f.Args(v)
	t := reach{reads: !op.IsStore(), writes: !op.IsLoad(), lds: lds, high: math.MaxUint32, bytes: int32(a.Bytes())}
	t.supplied = a.Has(ir.Supplied) && !a.IsRing()
	t.scalarWrite = t.writes && a.Has(ir.Scalar)
	t.cached = !t.writes && a.Has(ir.Scalar) && !a.Has(ir.Coherent) && !r.invalidates
	t.solo = r.soloOf(args[0], 4)
	if op.IsAtomic() && !r.used[v] {
		t.commutes = commuting(a)
	}
	address := args[1]
	if op >= ir.BufferLoad {
		address = r.throughBuffer(&t, a, args)
	}
	root, offset := f.SplitOffset(address)
	t.root, t.offset = root, int32(offset)
	if top := f.At(root).Max + offset + uint64(t.bytes); a.Space() == ir.LDS && top < math.MaxUint32 {
		if t.high = uint32(top); f.Op(root) == ir.Const {
			offset = f.At(root).Max
		}
		t.low = uint32(offset)
	}
	if op.IsAtomic() && uint64(1)<<min(f.At(address).Align, 3) < uint64(t.bytes) {
		// The address will be rounded down.
		t.root, t.low = ir.None, t.low&^7
	}
	return t
}

// reachOfTexel describes an access to an image. One with GLC may reach any other's texels.
func (r *Finder) reachOfTexel(v ir.Value) reach {
	in := r.f.At(v)
	t := reach{reads: in.Op != ir.ImageStore, writes: in.Op != ir.ImageLoad, texel: true, high: math.MaxUint32}
	args := r.f.Args(v)
	t.solo, t.root, t.via = r.soloOf(args[0], 4), args[ir.ImageCoordinates], [3]ir.Value{args[ir.ImageCoordinates+1], args[ir.ImageCoordinates+2], args[ir.ImageLevel]}
	if in.Op != ir.ImageLoad || !in.ImageAccess().Has(ir.ImageCoherent) {
		t.image = r.f.DescriptorSource(args[ir.ImageImage])
	}
	if in.Op == ir.ImageAtomic && !r.used[v] {
		t.commutes = commuting(ir.Global.Sized(in.Type.Width() / 8).Doing(in.ImageAccess().Atomic()))
	}
	return t
}

// throughBuffer returns the part of a buffer address that tells lanes apart.
// The records of a buffer, and those that ADD_TID picks, are taken not to overlap.
func (r *Finder) throughBuffer(t *reach, a ir.Access, args []ir.Value) ir.Value {
	t.via = [3]ir.Value{args[ir.BufferDescriptor], args[ir.BufferScalarOffset], args[ir.BufferIndex]}
	along, other := args[ir.BufferOffset], args[ir.BufferIndex]
	if a.Has(ir.Indexed) {
		along, other = other, along
		t.via[2], t.bytes = other, 1
	} else if t.bytes == 0 {
		t.bytes = 16
	}
	if r.f.At(t.via[0]).Varying || a.Has(ir.Indexed) && r.f.At(other).Varying {
		return ir.None
	}
	return along
}

// commuting returns the class of an atomic whose result is not used, or zero if its order matters even so.
func commuting(a ir.Access) ir.Access {
	switch op := a.Atomic(); op {
	case ir.AtomicAdd, ir.AtomicSub:
		return ir.Global.Sized(a.Bytes()).Doing(ir.AtomicAdd)
	case ir.AtomicSMin, ir.AtomicUMin, ir.AtomicSMax, ir.AtomicUMax, ir.AtomicAnd, ir.AtomicOr, ir.AtomicXor, ir.AtomicClampedSub:
		return ir.Global.Sized(a.Bytes()).Doing(op)
	}
	return 0
}

// soloOf looks, among the terms of a predicate, for one that picks a single lane.
func (r *Finder) soloOf(predicate ir.Value, depth int) ir.Value {
	switch in := r.f.At(predicate); {
	case in.Op == ir.Eq && r.f.Type(in.Args[0]) != ir.Bool:
		if r.linears[in.Args[0]].plus(r.linears[in.Args[1]].times(-1)).spread(r.u).step != 0 {
			return predicate
		}
	case in.Op == ir.And && depth > 0:
		if solo := r.soloOf(in.Args[1], depth-1); solo != ir.None {
			return solo
		}
		return r.soloOf(in.Args[0], depth-1)
	}
	return ir.None
}

func (o *outstanding) add(t reach) {
	for i := range o.n {
		if o.reaches[i].covers(&t) {
			return
		}
	}
	if o.n == len(o.reaches) {
		o.compact()
	}
	o.reaches[o.n] = t
	o.n++
}

// covers reports whether all that conflicts with other conflicts with t.
func (t *reach) covers(other *reach) bool {
	blurred := *t
	blurred.blur(other)
	return *t == *other || *t == blurred
}

// compact leaves one reach for the reads of each space, one for its commuting atomics and one for its other writes.
func (o *outstanding) compact() {
	n := 0
	for _, t := range o.reaches[:o.n] {
		i := slices.IndexFunc(o.reaches[:n], func(kept reach) bool {
			return kept.lds == t.lds && kept.supplied == t.supplied && kept.texel == t.texel && kept.writes == t.writes && (kept.commutes != 0) == (t.commutes != 0)
		})
		if i < 0 {
			o.reaches[n] = t
			n++
		} else {
			o.reaches[i].blur(&t)
		}
	}
	o.n = n
}

// blur widens t to cover another access, if that is in the same space.
func (t *reach) blur(other *reach) {
	t.lds, t.supplied, t.texel = other.lds, other.supplied, other.texel
	if t.image != other.image {
		t.image = ir.None
	}
	t.reads, t.writes, t.scalarWrite = t.reads || other.reads, t.writes || other.writes, t.scalarWrite || other.scalarWrite
	t.low, t.high = min(t.low, other.low), max(t.high, other.high)
	if t.commutes != other.commutes {
		t.commutes = 0
	}
	if t.solo != other.solo {
		t.solo = ir.None
	}
	start := min(int64(t.offset), int64(other.offset))
	size := max(int64(t.offset)+int64(t.bytes), int64(other.offset)+int64(other.bytes)) - start
	if t.root == ir.None || t.root != other.root || t.via != other.via || size > maxSpan {
		t.root, t.via, start, size = ir.None, [3]ir.Value{}, 0, 0
	}
	t.offset, t.bytes = int32(start), int32(size)
}
