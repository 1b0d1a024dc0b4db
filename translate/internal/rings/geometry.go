package rings

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Around the host's geometry shader a wave has one lane, and the vertices of its primitive are those of the first lanes of another.

// standsIn reports whether something other than memory stands for a ring.
func (r *Redirector) standsIn(ring ir.Ring) bool {
	u := r.Unit
	return !u.Stage.Workgroup && (ring == ir.ESGS || ring == ir.GSVS && (u.Stage.Exports == stage.Emits || u.Grafted))
}

// rowBytes is the distance from one of a lane's dwords to the next in the ring after a geometry shader.
const rowBytes = 4 * unit.RowLanes

// aroundGeometry makes an access of at most a word to such a ring.
func (r *Redirector) aroundGeometry(ring ir.Ring, a access, address ir.Value) ir.Value {
	if ring == ir.ESGS {
		at, known := r.Constant(address)
		return r.varying(a, uint32(at)/4%unit.RingLanes, uint32(at)/4/unit.RingLanes, known && at%4 == 0)
	}
	if r.Unit.Grafted && a.op == ir.Load && a.bytes == 4 {
		// The address waits as it is for the vertex's number.
		return r.inArray(a, address)
	}
	if a.op == ir.Atomic || a.bytes != 4 || 1<<min(r.At(address).Align, 31) < rowBytes {
		r.refuse("it is not known to reach a whole dword of its own lane in the ring")
		return r.ZeroOf(a.result)
	}
	return r.inArray(a, r.Binary(ir.UDiv, address, r.U32(unit.RowLanes)))
}

// inArray reaches the array that stands for a lane's part of the ring after a geometry shader. It is the lane's scratch memory.
func (r *Redirector) inArray(a access, offset ir.Value) ir.Value {
	return r.Make(a.op, a.result, uint32(ir.Scratch.Sized(4)), a.when, offset, a.data)
}

// varying reads a dword of an input vertex in the geometry shader, or writes one of its own vertex in the stage before.
func (r *Redirector) varying(a access, vertex, dword uint32, known bool) ir.Value {
	u := r.Unit
	known = known && a.bytes == 4 && dword < u.Geometry().InputDwords
	switch reads := u.Stage.Host == stage.HostGeometry; {
	case a.when == ir.False:
	case known && reads && a.op == ir.Load && vertex < u.InCorners:
		return r.Select(a.when, r.InputWord(vertex, dword), ir.Zero)
	case known && !reads && a.op == ir.Store && vertex == 0:
		r.MakeListed(ir.Output, ir.Void, uint32(ir.OutRing)+dword, []ir.Value{a.when, ir.Zero, a.data})
	default:
		r.refuse("which dword of which vertex it reaches is not known until run time")
	}
	return r.ZeroOf(a.result)
}

// ldsAsVaryings redirects an access of a merged geometry shader, whose LDS holds its input vertices one after the other.
func (r *Redirector) ldsAsVaryings(v ir.Value) ir.Value {
	u, address := r.Unit, r.rewriter.Get(r.from.Arg(v, 1))
	size := max(4*u.Geometry().InputDwords, 4)
	first, known := r.Constant(r.inLane(address, 0, maxLaneDepth))
	// Every vertex of a primitive must lie as the first does.
	for lane := uint32(1); lane < u.InCorners && u.Stage.Host != stage.HostGeometry; lane++ {
		known = known && r.IsConst(r.inLane(address, lane, maxLaneDepth), first+uint64(lane*size))
	}
	return r.byWords(r.accessOf(v), func(word access, skip uint32) ir.Value {
		at := uint32(first) + skip
		return r.varying(word, at/size, at%size/4, known && at%4 == 0)
	})
}

const maxLaneDepth = 12

// inLane returns what a new value is in one lane, as far as that follows from the lane's number.
func (r *Redirector) inLane(v ir.Value, lane uint32, depth int) ir.Value {
	in := *r.At(v)
	switch {
	case in.Op == ir.LaneID:
		return r.U32(lane)
	case depth == 0 || !in.Varying || in.Op.Is(ir.Pinned|ir.PerLane):
		return v
	}
	for i := 0; i < len(in.Args) && in.Args[i] != ir.None; i++ {
		in.Args[i] = r.inLane(in.Args[i], lane, depth-1)
	}
	return r.Make(in.Op, in.Type, in.Imm, in.Args[:]...)
}

var brokenClaims = [...]string{
	ir.PassesPrimitiveOn: "it does not export each primitive as it came",
	ir.DoesNotAmplify:    "it may put out more vertices or primitives than it takes",
}

// checkClaims refuses a primitive shader that has not been shown to fit in a stage without workgroups.
func (r *Redirector) checkClaims() {
	u := r.Unit
	if u.Stage.Workgroup || u.Stage.Exports != stage.Primitives {
		return
	}
	live := &r.rewriter.Liveness
	live.Find(r.Func)
	for v := range r.Next() {
		switch in := r.At(v); {
		case !live.Live(v):
		case in.Op == ir.Unproved:
			r.Report.Refuse(in.Site, brokenClaims[in.Imm])
		case u.Form == unit.OnePrimitive && in.Op.Is(ir.Effect) && in.Op != ir.Fence && in.Op != ir.RingWindow:
			r.Report.Refuse(in.Site, "a lane does more for its primitive than export it")
		case u.Form == unit.OneVertex && in.Op == ir.Input && ir.StageInput(in.Imm) == ir.UnknownPrimitive:
			r.Report.Refuse(in.Site, "a lane's vertex depends on its primitive")
		}
	}
}

// Copy is a copy shader that only moves dwords of the ring to its outputs, perhaps with some arithmetic.
type Copy struct {
	insts []ir.Inst
	// outputs has the operands of each output, without the predicate and the element.
	outputs []output
}

type output struct {
	outlet     uint32
	components []ir.Value
}

// TakeCopy keeps a redirected copy shader, whose vertex index stands for its v0. It returns nil for one that does more than a [Copy] may.
func TakeCopy(f *ir.Func) *Copy {
	c := &Copy{insts: slices.Clone(f.Insts)}
	var live ir.Liveness
	live.Find(f)
	for v := range f.Next() {
		switch in := f.At(v); {
		case !live.Live(v) || in.Op == ir.Fence:
		case in.Op == ir.Output && int(in.Block) == len(f.Blocks)-1:
			c.outputs = append(c.outputs, output{in.Imm, slices.Clone(f.Args(v)[2:])})
		case in.Op == ir.Load && in.Access() == ir.Scratch.Sized(4) && in.Args[0] == ir.True:
		case in.Op.Is(ir.Pinned), in.Op.IsImage(), in.Op.Is(ir.PerLane) && in.Op != ir.Input, in.Op == ir.Param && ir.Parameter(in.Imm).Source() != ir.Draw:
			return nil
		}
	}
	return c
}

// graft writes the outputs of an emitted vertex, as the copy shader would.
func (r *Redirector) graft(vertex uint32, when ir.Value) {
	r.grafted = ir.Cleared(r.grafted, len(r.Copy.insts))
	for _, out := range r.Copy.outputs {
		args := []ir.Value{when, ir.Zero}
		for _, component := range out.components {
			args = append(args, r.graftValue(component, vertex, when))
		}
		r.MakeListed(ir.Output, ir.Void, out.outlet, args)
	}
}

func (r *Redirector) graftValue(v ir.Value, vertex uint32, when ir.Value) ir.Value {
	if v == ir.None || r.grafted[v] != ir.None {
		return r.grafted[v]
	}
	switch in := r.Copy.insts[v]; in.Op {
	case ir.Const:
		r.grafted[v] = r.Const(in.Type, in.Max)
	case ir.Input:
		r.grafted[v] = r.U32(vertex * unit.RowLanes)
	case ir.Load:
		r.grafted[v] = r.aroundGeometry(ir.GSVS, access{op: ir.Load, result: ir.I32, bytes: 4, when: when}, r.graftValue(in.Args[1], vertex, when))
	default:
		for i, a := range in.Args {
			in.Args[i] = r.graftValue(a, vertex, when)
		}
		r.grafted[v] = r.Make(in.Op, in.Type, in.Imm, in.Args[:]...)
	}
	return r.grafted[v]
}
