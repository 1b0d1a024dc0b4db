package interpolate

import "github.com/wavelift/wavelift/translate/internal/ir"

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
	// halfway marks the result of a first step.
	halfway bool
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
}

// prove reports whether the results are the same for any triangle. If not, it returns where that fails.
func (r *Resolver) prove() (site uint32, proved bool) {
	f := r.From
	r.shapes = ir.Cleared(r.shapes, len(f.Insts))
	if clear(r.recipes); r.recipes == nil {
		r.recipes = map[recipe]int32{}
	}
	for v := range f.Next() {
		if r.Live(v) && r.plain[v] == ir.None && (r.isGeneral(v) || r.takesWeights(v)) && !r.findShape(v) {
			return r.blame(v), false
		}
	}
	// What comes round a loop is seen only now.
	for v := range f.Next() {
		if in := f.At(v); r.Live(v) && in.Op == ir.Phi && f.IsHeader(in.Block) && r.takesWeights(v) {
			return in.Site, false
		}
	}
	return 0, true
}

// blame returns the site of v, or that of its first use if the hardware loaded it.
func (r *Resolver) blame(v ir.Value) uint32 {
	f := r.From
	for user := v; user < f.Next() && f.Op(v) == ir.Weight; user++ {
		for _, a := range f.Args(user) {
			if a == v && r.Live(user) && r.plain[user] == ir.None {
				return f.At(user).Site
			}
		}
	}
	return f.At(v).Site
}

func (r *Resolver) takesWeights(v ir.Value) bool {
	for _, a := range r.From.Args(v) {
		if r.shapes[a].id != 0 {
			return true
		}
	}
	return false
}

// findShape reports false if v is neither a linear combination of weights nor an interpolation at a point.
func (r *Resolver) findShape(v ir.Value) bool {
	f, in := r.From, r.From.At(v)
	if in.Op == ir.Phi {
		return r.choose(v, recipe{op: ir.Phi, imm: uint32(in.Block)}, f.Args(v))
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
		return which.Place() != ir.AtCentroid // the host does not say where that lies
	case ir.Interp1:
		r.shapes[v], r.shapes[v].halfway = x, true
		return x.sum == 1 && x.second == 0 && !x.halfway
	case ir.Interp2:
		first := f.At(in.Args[1])
		return first.Op == ir.Interp1 && first.Imm == in.Imm && x.id == y.id && x.second != 0 && !x.halfway
	case ir.Select, ir.Masked:
		if f.Op(in.Args[0]) == ir.Present && !x.halfway && !y.halfway {
			r.shapes[v] = y // the other lanes hold no pixel, and a quad is there whole or not at all
			return y.id != 0
		}
		return r.choose(v, recipe{op: ir.Select, imm: uint32(in.Args[0])}, in.Args[1:3])
	case ir.Shuffle:
		return in.Imm <= 4 && y.id == 0 && r.combine(v, x.sum)
	case ir.FCall:
		return f.Calls(v, ir.Flush) && r.combine(v, x.sum)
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

// join gives v the kind of its operands' weights, and reports whether they have one kind.
func (r *Resolver) join(v ir.Value, args []ir.Value) bool {
	for _, a := range args {
		switch have, s := &r.shapes[v], r.shapes[a]; {
		case s.id == 0:
		case s.halfway || have.id != 0 && (s.linear != have.linear || s.second != have.second):
			return false
		default:
			*have = s
		}
	}
	return true
}

// combine gives a shape to an operation of up to three operands.
func (r *Resolver) combine(v ir.Value, sum int32) bool {
	const maxSum = 1 << 16 // keeps sums from wrapping round
	in := r.From.At(v)
	key := recipe{in.Op, in.Imm, [3]int32{r.name(in.Args[0]), r.name(in.Args[1]), r.name(in.Args[2])}}
	if (in.Op.Is(ir.Commutative) || in.Op == ir.FMA) && key.args[0] > key.args[1] {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	joined := r.join(v, r.From.Args(v))
	r.shapes[v].id, r.shapes[v].sum = r.intern(key), sum
	return joined && max(sum, -sum) < maxSum
}

// choose gives a shape to a value that is one of several.
func (r *Resolver) choose(v ir.Value, key recipe, choices []ir.Value) bool {
	if !r.join(v, choices) {
		return false
	}
	for _, c := range choices {
		if s := r.shapes[c]; r.From.Op(c) != ir.Undef && (s.id == 0 || s.sum != r.shapes[v].sum) {
			return false
		}
		key.args[1] = r.name(c)
		key.args[0] = r.intern(key)
	}
	r.shapes[v].id = key.args[0]
	return true
}
