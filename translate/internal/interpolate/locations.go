package interpolate

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The host fixes a varying's interpolation, and interpolates only whole floats.
// So each way of reading a param is a varying of its own.

var (
	interpolations = [...]reflection.Varying{
		{Interpolation: reflection.Perspective}, {Interpolation: reflection.Linear}, {Interpolation: reflection.Flat}, {Interpolation: reflection.PerVertex},
		{Interpolation: reflection.Flat, Corner: 1}, {Interpolation: reflection.Flat, Corner: 2},
	}
	parts = [...]reflection.Part{reflection.AllBits, reflection.LowHalf, reflection.HighHalf}
)

const ways = len(interpolations) * len(parts)

type locations struct {
	// params has the location of each way of reading each param.
	params [ir.Locations][ways]uint8
	// weights has those of the perspective and the linear weights, if the stage before passes them on.
	weights [2]uint8
}

func wayFor(a ir.Attribute, how reflection.Varying) int {
	part := int(a & (ir.LowHalf | ir.HighHalf) / ir.LowHalf)
	return part*len(interpolations) + slices.Index(interpolations[:], how)
}

func cornerWay(a ir.Attribute, n int) int {
	return wayFor(a, reflection.Varying{Interpolation: reflection.Flat, Corner: uint32(n)})
}

// vertexOf returns the vertex that a Corner reads beside the first.
func vertexOf(a ir.Attribute) int { return int(a & (ir.ToSecond | ir.ToThird) / ir.ToSecond) }

// wayOf returns how a guest's operation reads its param.
func (r *Resolver) wayOf(v ir.Value) int {
	interpolation := reflection.Perspective
	switch {
	case r.perVertex():
		interpolation = reflection.PerVertex
	case r.From.Op(v) == ir.Corner:
		interpolation = reflection.Flat
	case r.weightOf(v)&ir.Linear != 0:
		interpolation = reflection.Linear
	}
	return wayFor(ir.Attribute(r.From.At(v).Imm), reflection.Varying{Interpolation: interpolation})
}

// waysOf is wayOf as a set, since an operation on corners that were passed on can read two.
func (r *Resolver) waysOf(v ir.Value) uint32 {
	in := r.From.At(v)
	switch a := ir.Attribute(in.Imm); {
	case !r.passedOn || in.Op == ir.Interpolation:
		return 1 << r.wayOf(v)
	case in.Op == ir.Parameters:
		return 1<<cornerWay(a, 0) | 1<<cornerWay(a, 1) | 1<<cornerWay(a, 2)
	case in.Op == ir.Interp1:
		return 1<<cornerWay(a, 0) | 1<<cornerWay(a, 1)
	case in.Op == ir.Interp2:
		return 1<<cornerWay(a, 0) | 1<<cornerWay(a, 2)
	case a&ir.NoDifference != 0:
		return 1 << cornerWay(a, vertexOf(a))
	default:
		return 1<<cornerWay(a, 0) | 1<<cornerWay(a, vertexOf(a))
	}
}

func (r *Resolver) locationOf(v ir.Value) uint32 {
	return uint32(r.params[ir.Attribute(r.From.At(v).Imm).Param()][r.wayOf(v)])
}

// assignLocations puts a param's first varying at its own number, and the others where no param is.
func (r *Resolver) assignLocations() (out Result) {
	var used [ir.Locations]uint32
	var weighted [len(r.weights)]bool
	var taken uint32
	for _, v := range r.reads {
		switch in := r.From.At(v); {
		case !r.Live(v):
		case in.Op == ir.Weight:
			weighted[ir.Barycentric(in.Imm)&ir.Linear/ir.Linear] = r.passedOn
		case in.Op == ir.Interp1 || in.Op == ir.Interp2 || in.Op == ir.Interpolation || in.Op == ir.Corner || in.Op == ir.Parameters && r.barycentric:
			if param := ir.Attribute(in.Imm).Param(); param != ir.PointCoord {
				used[param] |= r.waysOf(v)
				taken |= 1 << param
			}
		}
	}
	out.Inputs = make([]reflection.Varying, 0, bits.OnesCount32(taken))
	// add puts a varying at a location, or else at the first free one.
	add := func(v reflection.Varying, own bool) uint8 {
		if v.Location = v.Param; !own {
			v.Location = uint32(bits.TrailingZeros32(^taken))
		}
		taken |= 1 << v.Location
		out.Inputs, out.Linked = append(out.Inputs, v), out.Linked || !own || v.Part != reflection.AllBits || v.Corner != 0
		return uint8(v.Location)
	}
	for param, all := range used {
		for left := all; left != 0; left &= left - 1 {
			way := bits.TrailingZeros32(left)
			v := interpolations[way%len(interpolations)]
			v.Param, v.Part = uint32(param), parts[way/len(interpolations)]
			r.params[param][way] = add(v, left == all)
		}
	}
	for i, wanted := range weighted {
		if wanted {
			r.weights[i] = add(reflection.Varying{Interpolation: interpolations[i].Interpolation, Weights: true}, false)
		}
	}
	if len(out.Inputs) > ir.Locations {
		r.report.Refuse(report.NoSite, "its params, in all the ways that it reads them, need more than 32 locations")
	}
	slices.SortFunc(out.Inputs, func(x, y reflection.Varying) int { return cmp.Compare(x.Location, y.Location) })
	return out
}
