package interpolate

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
)

// A linear combination of weights stands for a point of the plane if its
// factors add up to 1, and for a step within the plane if they add up to 0. If I
// and J are the same such point, an interpolation gives the attribute's value
// there, whichever triangle the weights refer to.

// A shape describes a value that is made of weights. The zero shape is that of any other.
type shape struct {
	// id is equal for values that are made in the same way, but for being of I or of J.
	id int32
	// sum is that of the factors.
	sum            int32
	linear, second ir.Barycentric
	// halfway marks the result of a first step on the attribute.
	halfway   bool
	attribute uint32
	// partly marks a value that has the shape in some lanes only. A compiler leaves
	// such values behind when it uses a register again under a narrower EXEC.
	partly bool
}

// A recipe is an operation on shapes, as negative ids, and on other values.
type recipe struct {
	op   ir.Op
	imm  uint32
	args [3]int32
}

type prover struct {
	shapes  []shape
	recipes map[recipe]int32
	// leftOver is the site of the first value that is partly made of weights, if there is one.
	leftOver uint32
	// stale is the same for what parameter loads and their first steps leave. Nearly every shader has those in registers
	// that it uses again, so they show wherever a derivative is taken with a part of the quad switched off.
	stale uint32
}

// prove reports whether the results are the same for any triangle, but for what
// is left over. If not, it returns where that fails.
func (r *Resolver) prove() (site uint32, proved bool) {
	f := r.From
	r.shapes, r.leftOver, r.stale = ir.Cleared(r.shapes, len(f.Insts)), report.NoSite, report.NoSite
	if clear(r.recipes); r.recipes == nil {
		r.recipes = map[recipe]int32{}
	}
	for v := range f.Next() {
		switch {
		case !r.Live(v):
		case r.same[v] != ir.None:
			r.shapes[v] = r.shapes[r.same[v]]
		case !r.isGeneral(v) && !r.takesWeights(v), r.findShape(v):
		case r.isGeneral(v) || slices.ContainsFunc(f.Args(v), r.isWhollyWeights):
			return r.blame(v), false
		default:
			r.shapes[v] = shape{}
		}
	}
	// What comes round a loop is seen only now.
	for v := range f.Next() {
		if in := f.At(v); r.Live(v) && in.Op == ir.Phi && f.IsHeader(in.Block) && r.takesWeights(v) {
			r.leaveOver(in.Site, f.Args(v))
		}
	}
	return 0, true
}

// leaveOver notes a value that is one of several, not all of one shape.
func (r *Resolver) leaveOver(site uint32, choices []ir.Value) {
	isWeight := func(v ir.Value) bool { return r.isWeights(v) && !r.shapes[v].halfway }
	if guest.Of(r.u.Context.Arch).ParameterLoads && !slices.ContainsFunc(choices, isWeight) {
		r.stale = min(r.stale, site)
	} else {
		r.leftOver = min(r.leftOver, site)
	}
}

// blame returns the site of v, or that of its first use if the hardware loaded it.
func (r *Resolver) blame(v ir.Value) uint32 {
	f := r.From
	for user := v; user < f.Next() && f.Op(v) == ir.Weight; user++ {
		if r.Live(user) && slices.Contains(f.Args(user), v) {
			return f.At(user).Site
		}
	}
	return f.At(v).Site
}

func (r *Resolver) isWeights(v ir.Value) bool       { return r.shapes[v].id != 0 }
func (r *Resolver) isWhollyWeights(v ir.Value) bool { return r.isWeights(v) && !r.shapes[v].partly }
func (r *Resolver) takesWeights(v ir.Value) bool {
	return slices.ContainsFunc(r.From.Args(v), r.isWeights)
}

// findShape reports false if v is neither a linear combination of weights nor an interpolation at a point.
func (r *Resolver) findShape(v ir.Value) bool {
	f, in := r.From, r.From.At(v)
	if in.Op == ir.Phi {
		r.choose(v, recipe{op: ir.Phi, imm: uint32(in.Block)}, f.Args(v))
		return true
	}
	if in.Op.Is(ir.Listed) || in.Op.IsFloat() && in.Type != ir.F32 {
		return false
	}
	x, y, z := r.shapes[in.Args[0]], r.shapes[in.Args[1]], r.shapes[in.Args[2]]
	switch in.Op {
	case ir.Weight:
		which := ir.Barycentric(in.Imm)
		id := r.intern(recipe{op: ir.Weight, imm: uint32(which &^ ir.SecondWeight)})
		r.shapes[v] = shape{id: id, sum: 1, linear: which & ir.Linear, second: which & ir.SecondWeight}
		return !r.general || which.Place() != ir.AtCentroid // the host does not say where that lies
	case ir.Parameters:
		// Nothing can be made of these, as of a first step. They may only be left over.
		r.shapes[v] = shape{id: r.intern(recipe{op: in.Op, imm: in.Imm}), halfway: true, attribute: ^uint32(0)}
		return true
	case ir.Interp1:
		r.shapes[v], r.shapes[v].halfway, r.shapes[v].attribute = x, true, in.Imm
		return x.sum == 1 && x.second == 0 && !x.halfway
	case ir.Interp2:
		return y.halfway && y.attribute == in.Imm && x.id == y.id && x.second != 0 && !x.halfway
	case ir.Masked:
		if f.Op(in.Args[0]) == ir.Present {
			r.shapes[v] = y // the other lanes hold no pixel, and a quad is there whole or not at all
		} else {
			r.choose(v, recipe{op: ir.Select, imm: uint32(in.Args[0])}, in.Args[1:3])
		}
		return true
	case ir.Select:
		// Unlike a mask, this is the program's own choice.
		return y.id != 0 && z.id != 0 && y.sum == z.sum && r.combine(v, y.sum)
	case ir.Shuffle:
		return in.Imm <= 4 && y.id == 0 && r.combine(v, x.sum)
	case ir.Call:
		return f.Calls(v, ir.Flush) && in.Type == ir.F32 && r.combine(v, x.sum)
	case ir.FNeg:
		return r.combine(v, -x.sum)
	case ir.FAdd:
		return x.id != 0 && y.id != 0 && r.combine(v, x.sum+y.sum)
	case ir.FSub:
		return x.id != 0 && y.id != 0 && r.combine(v, x.sum-y.sum)
	case ir.FMul:
		return isScaledStep(x, y) && r.combine(v, 0)
	case ir.FMA:
		return isScaledStep(x, y) && z.id != 0 && r.combine(v, z.sum)
	}
	return false
}

// isScaledStep reports whether one factor is a step and the other has nothing of the weights.
func isScaledStep(x, y shape) bool { return (x.id == 0) != (y.id == 0) && x.sum == 0 && y.sum == 0 }

func (r *Resolver) intern(key recipe) int32 {
	if r.recipes[key] == 0 {
		r.recipes[key] = int32(len(r.recipes) + 1)
	}
	return r.recipes[key]
}

// name returns what stands for an operand in a recipe.
func (r *Resolver) name(v ir.Value) int32 {
	if id := r.shapes[v].id; id != 0 {
		return -id
	}
	return int32(v)
}

// combine gives a shape to an operation of up to three operands, and reports whether their weights are of one kind.
func (r *Resolver) combine(v ir.Value, sum int32) bool {
	const maxSum = 1 << 16 // keeps sums from wrapping round
	in, made := r.From.At(v), &r.shapes[v]
	key := recipe{in.Op, in.Imm, [3]int32{r.name(in.Args[0]), r.name(in.Args[1]), r.name(in.Args[2])}}
	if (in.Op.Is(ir.Commutative) || in.Op == ir.FMA) && key.args[0] > key.args[1] {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	for _, a := range r.From.Args(v) {
		switch s := r.shapes[a]; {
		case s.id == 0:
		case s.halfway || made.id != 0 && (s.linear != made.linear || s.second != made.second):
			return false
		default:
			*made = shape{id: r.intern(key), sum: sum, linear: s.linear, second: s.second, partly: made.partly || s.partly}
		}
	}
	return max(sum, -sum) < maxSum
}

// choose gives a value that is one of several the shape of the first that has one.
func (r *Resolver) choose(v ir.Value, key recipe, choices []ir.Value) {
	first := r.shapes[choices[slices.IndexFunc(choices, r.isWeights)]]
	made, alike := first, true
	for _, c := range choices {
		s := r.shapes[c]
		id, partly := s.id, s.partly
		if s.id, s.partly = first.id, first.partly; s != first || id == 0 {
			id, partly = first.id, r.From.Op(c) != ir.Undef
		}
		made.partly, alike = made.partly || partly, alike && id == first.id
		key.args[1] = id
		key.args[0] = r.intern(key)
	}
	if !alike {
		made.id = key.args[0]
	}
	if r.shapes[v] = made; made.partly {
		r.leaveOver(r.From.At(v).Site, choices)
	}
}
