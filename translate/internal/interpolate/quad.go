package interpolate

import "github.com/wavelift/wavelift/translate/internal/ir"

// quad makes a triangle of the centres of a quad's first three pixels: the
// first, the one to its right and the one below it.
type quad struct {
	// measured has, for an input, its values in those pixels.
	measured map[ir.Value][3]ir.Value
}

// measureQuad reads all that the triangle is needed for. It does so first, while the quad is sure to be together.
func (r *Resolver) measureQuad() {
	if clear(r.measured); r.measured == nil {
		r.measured = map[ir.Value][3]ir.Value{}
	}
	r.quadValues(r.To.Input(ir.FragInverseW))
	for _, v := range r.reads {
		if r.Live(v) && r.From.Op(v) == ir.Interp1 {
			r.quadValues(r.read(v, ir.AtCenter))
		}
	}
}

func (r *Resolver) quadValues(input ir.Value) [3]ir.Value {
	values, found := r.measured[input]
	if !found {
		for pixel := range values {
			values[pixel] = r.To.Make(ir.QuadBroadcast, ir.I32, uint32(pixel), input)
		}
		r.measured[input] = values
	}
	return values
}

// quadWeight returns a weight within that triangle. Without perspective, the
// weights are the distances from the first pixel. With it, each is scaled by 1/W
// at its vertex over 1/W here, and 1/W is linear on the screen.
func (r *Resolver) quadWeight(which ir.Barycentric) ir.Value {
	f := r.To
	float := func(op ir.Op, args ...ir.Value) ir.Value { return f.Float(op, ir.F32, args...) }
	lane, half := f.Bounded(ir.LaneID, 0, r.u.Wave-1), f.FloatConst(ir.F32, 0.5)
	var place, fromCenter [2]ir.Value
	for axis := range uint32(2) {
		place[axis] = f.Make(ir.UToF, ir.F32, 0, f.FieldU(lane, axis, 1))
		fromCenter[axis] = float(ir.FSub, f.Input(ir.SampleX+ir.StageInput(axis)), half)
		if which.Place() == ir.AtSample {
			place[axis] = float(ir.FAdd, place[axis], fromCenter[axis])
		}
	}
	axis := int(which & ir.SecondWeight / ir.SecondWeight)
	if which&ir.Linear != 0 {
		return place[axis]
	}

	inverse := r.quadValues(f.Input(ir.FragInverseW))
	slope := [2]ir.Value{float(ir.FSub, inverse[1], inverse[0]), float(ir.FSub, inverse[2], inverse[0])}
	along := func(step [2]ir.Value, from ir.Value) ir.Value {
		return float(ir.FMA, slope[0], step[0], float(ir.FMA, slope[1], step[1], from))
	}
	origin := inverse[0]
	if r.u.Context.Pixel.PerSample {
		// The host gave 1/W at the samples.
		origin = along([2]ir.Value{float(ir.FNeg, fromCenter[0]), float(ir.FNeg, fromCenter[1])}, origin)
	}
	return float(ir.FDiv, float(ir.FMul, place[axis], float(ir.FAdd, origin, slope[axis])), along(place, origin))
}
