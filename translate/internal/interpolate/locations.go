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
	interpolations = [...]reflection.Interpolation{reflection.Perspective, reflection.Linear, reflection.Flat, reflection.PerVertex}
	parts          = [...]reflection.Part{reflection.AllBits, reflection.LowHalf, reflection.HighHalf}
)

const ways = len(interpolations) * len(parts)

// locations has the location of each way of reading each param.
type locations [ir.Locations][ways]uint8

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
	part := int(ir.Attribute(r.From.At(v).Imm) & (ir.LowHalf | ir.HighHalf) / ir.LowHalf)
	return part*len(interpolations) + slices.Index(interpolations[:], interpolation)
}

func (r *Resolver) locationOf(v ir.Value) uint32 {
	return uint32(r.locations[ir.Attribute(r.From.At(v).Imm).Param()][r.wayOf(v)])
}

// assignLocations puts a param's first varying at its own number, and the others where no param is.
func (r *Resolver) assignLocations() (out Result) {
	var used [ir.Locations]uint16
	var taken uint32
	for _, v := range r.reads {
		if in := r.From.At(v); r.Live(v) && (in.Op == ir.Interp1 || in.Op == ir.Interp2 || in.Op == ir.Interpolation || in.Op == ir.Corner) {
			if param := ir.Attribute(in.Imm).Param(); param != ir.PointCoord {
				used[param] |= 1 << r.wayOf(v)
				taken |= 1 << param
			}
		}
	}
	out.Inputs = make([]reflection.Varying, 0, bits.OnesCount32(taken))
	for param, left := range used {
		for location := param; left != 0; left, location = left&(left-1), bits.TrailingZeros32(^taken) {
			if location == ir.Locations {
				r.report.Refuse(report.NoSite, "its params, in all the ways that it reads them, need more than 32 locations")
				return out
			}
			way := bits.TrailingZeros16(left)
			r.locations[param][way] = uint8(location)
			taken |= 1 << location
			out.Inputs = append(out.Inputs, reflection.Varying{
				Location: uint32(location), Param: uint32(param),
				Part: parts[way/len(interpolations)], Interpolation: interpolations[way%len(interpolations)],
			})
			out.Linked = out.Linked || location != param || way >= len(interpolations)
		}
	}
	slices.SortFunc(out.Inputs, func(x, y reflection.Varying) int { return cmp.Compare(x.Location, y.Location) })
	return out
}
