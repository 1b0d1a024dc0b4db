// Package interpolate turns a pixel shader's arithmetic on the weights I and J
// into reads of the host's varyings. It takes the first of three ways that is exact:
//
//   - Where both steps of an interpolation take the weights that the hardware
//     loaded, the result is a varying as the host interpolates it.
//   - Where the code only moves those weights about the plane, as it does to
//     interpolate at an offset, any triangle in that plane gives the same
//     results. Three pixels of the quad then stand for the primitive's vertices.
//   - Otherwise the true weights and vertices are needed, which the host gives with
//     fragmentShaderBarycentric. Without it, the stage before passes them on as varyings.
package interpolate

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Resolver runs the pass. It keeps its storage between uses.
type Resolver struct {
	ir.Rewriter
	u      *unit.Unit
	report *report.Report

	// same is as [ir.Rewriter.MarkLive] wants it.
	same []ir.Value
	// reads lists the values that are inputs or outputs of the stage.
	reads []ir.Value
	// general says that some interpolation is not plain, and barycentric that the host gives the true weights.
	general, barycentric bool
	// passedOn says that the true weights and vertices come from the stage before.
	passedOn bool

	locations
	prover
	quad
}

// Lanes says which lanes a function holds for.
type Lanes uint8

// Each kind includes those before it.
const (
	CoveredLanes Lanes = iota
	HelperLanes
	AbsentLanes
)

// Result lists the varyings that the copy reads.
type Result struct {
	Inputs []reflection.Varying
	// Linked says that some input is not simply its param at that param's location.
	Linked bool
}

// Resolve leaves the result in to, and from of no further use.
func (r *Resolver) Resolve(u *unit.Unit, from, to *ir.Func, lanes Lanes, findings *report.Report) Result {
	absent, risky, plain := lanes == AbsentLanes, false, true
	r.u, r.report, r.reads, r.same = u, findings, r.reads[:0], r.same[:0]
	r.From, r.general, r.barycentric, r.passedOn = from, false, false, false
	for v := range from.Insts {
		switch in := &from.Insts[v]; {
		case in.Op.IsStage():
			r.reads = append(r.reads, ir.Value(v))
		case in.Op == ir.Masked && from.Op(in.Args[0]) == ir.Present && (!absent || from.Op(in.Args[2]) == ir.Weight):
			if plain {
				r.same, plain = ir.Cleared(r.same, len(from.Insts)), false
			}
			r.same[v] = in.Args[1]
		case in.Op == ir.Phi && from.IsHeader(in.Block), in.Op.IsMemory() && in.Varying:
			risky = true // a helper that took itself for a pixel could loop for ever, or fault
		}
	}
	endsHelpers := risky && lanes == CoveredLanes
	if plain && from.Divergent && !endsHelpers {
		if r.Find(from); !slices.ContainsFunc(r.reads, r.needsValues) {
			result := r.resolveInPlace()
			*from, *to = *to, *from
			return result
		}
	}
	if plain {
		r.same = ir.Cleared(r.same, len(from.Insts))
	}
	r.Start(from, to)
	r.CopyArithmetic()
	r.MarkLive(r.same)
	r.chooseWay()
	result := r.assignLocations()
	for b := range r.Blocks() {
		if b == 0 && r.general && !r.barycentric {
			r.measureQuad()
		}
		if b == 0 && endsHelpers {
			to.Make(ir.EndHelper, ir.Void, 0)
		}
		for v := range r.Values(b) {
			r.Set(v, r.rewrite(v))
		}
	}
	r.Finish()
	return result
}

// needsValues reports whether an input takes more than a read of one varying.
func (r *Resolver) needsValues(v ir.Value) bool {
	in := r.From.At(v)
	switch which := ir.StageInput(in.Imm); {
	case !r.Live(v):
		return false
	case in.Op == ir.Input:
		return which == ir.Ancillary || which == ir.Stipple || which == ir.Coverage
	}
	return r.isGeneral(v) || in.Op == ir.Corner && ir.Attribute(in.Imm).Param() == ir.PointCoord
}

// resolveInPlace serves the usual shader, in which each input becomes a varying where it stands.
func (r *Resolver) resolveInPlace() Result {
	f, result := r.From, r.assignLocations()
	for _, v := range r.reads {
		switch op := f.Op(v); {
		case !r.Live(v):
		case op == ir.Interpolation:
			f.Become(v, ir.Varying, ir.F32, uint32(r.reading(v, r.weightOf(v).Place())))
		case op == ir.Corner:
			f.Become(v, ir.Varying, ir.F32, uint32(r.reading(v, ir.AtCenter)))
		case op == ir.Output:
			f.Args(v)[0] = ir.True // as in output
		}
	}
	return result
}

func (r *Resolver) chooseWay() {
	u, weights, parameters := r.u, false, false
	for _, v := range r.reads {
		if r.Live(v) && r.isGeneral(v) {
			op := r.From.Op(v)
			weights, parameters, r.general = true, parameters || op == ir.Parameters, r.general || op != ir.Weight && op != ir.Parameters
		}
	}
	if !weights {
		return
	}
	has := u.Device.Has(reflection.FragmentShaderBarycentric)
	switch site, proved := r.prove(); {
	case !proved && !has && u.Device.Features != nil:
		r.barycentric, r.passedOn = true, true
		if !slices.ContainsFunc([]reflection.Feature{reflection.GeometryShader, reflection.TessellationShader, reflection.MeshShader}, u.Device.Has) {
			r.report.Refuse(site, "it needs a primitive's own weights or vertices, and the device lacks fragmentShaderBarycentric "+
				"and has no stage that could pass them on")
		}
	case !proved, has && r.leftOver != report.NoSite:
		r.barycentric = true
	case r.leftOver != report.NoSite:
		r.report.Warn(r.leftOver, reflection.WarnWeights, "a register holds I or J in some lanes, or at some index, and something else in others; "+
			"without fragmentShaderBarycentric, those weights are exact only for interpolation")
	case r.stale != report.NoSite:
		r.report.Warn(r.stale, reflection.WarnWeights, "it reads lanes in which a register still holds loaded parameters or half of an interpolation; "+
			"they are not exact there")
	}
	r.general = r.general || parameters && r.barycentric
}

// perVertex reports whether the shader does all its interpolation itself.
func (r *Resolver) perVertex() bool { return r.general && r.barycentric && !r.passedOn }

// isGeneral reports whether v depends on which triangle the weights refer to.
func (r *Resolver) isGeneral(v ir.Value) bool {
	switch in := r.From.At(v); in.Op {
	case ir.Weight, ir.Interp1, ir.Interp2, ir.Parameters:
		return true
	case ir.Corner:
		return ir.Attribute(in.Imm)&(ir.ToSecond|ir.ToThird) != 0
	}
	return false
}

// weightOf returns the kind of weights that an interpolation takes, unless the host gives the true ones.
func (r *Resolver) weightOf(v ir.Value) ir.Barycentric {
	in := r.From.At(v)
	if in.Op == ir.Interpolation {
		return ir.Attribute(in.Imm).Weights()
	}
	return r.shapes[in.Args[0]].linear
}

func (r *Resolver) rewrite(v ir.Value) ir.Value {
	f, in := r.To, r.From.At(v)
	a := ir.Attribute(in.Imm)
	switch in.Op {
	case ir.Masked:
		if r.same[v] != ir.None {
			return r.Get(r.same[v])
		}
	case ir.Weight:
		return r.weight(ir.Barycentric(in.Imm))
	case ir.Corner:
		return r.corner(v, a)
	case ir.Parameters:
		if !r.barycentric {
			return f.Undef(ir.I32) // they are only left over in a register
		}
		return f.ByQuadLane(f.Bounded(ir.LaneID, 0, r.u.Wave-1), r.corner(v, a), r.corner(v, a|ir.ToSecond), r.corner(v, a|ir.ToThird))
	case ir.Interp1:
		return f.Float(ir.FMA, ir.F32, r.corner(v, a|ir.ToSecond), r.Get(in.Args[0]), r.corner(v, a))
	case ir.Interp2:
		return f.Float(ir.FMA, ir.F32, r.corner(v, a|ir.ToThird), r.Get(in.Args[0]), r.Get(in.Args[1]))
	case ir.Interpolation:
		return r.interpolated(v, a)
	case ir.Input:
		return r.input(v, ir.StageInput(in.Imm))
	case ir.FieldU:
		// Most code wants the sample's number alone, and the layer would cost a feature.
		offset, width := in.Field()
		if of := r.From.At(in.Args[0]); of.Op == ir.Input && ir.StageInput(of.Imm) == ir.Ancillary && offset+width <= layerShift {
			return f.FieldU(r.sampleField(), offset, width)
		}
	case ir.Output:
		// What a helper or a dropped pixel writes goes nowhere, so there is no need to branch.
		return r.output(in.Imm, r.From.Args(v))
	}
	return r.Copy(v)
}

func (r *Resolver) output(outlet uint32, old []ir.Value) ir.Value {
	var args [6]ir.Value
	for i, a := range old {
		args[i] = r.Get(a)
	}
	args[0] = r.To.Make(ir.Present, ir.Bool, 0)
	return r.To.MakeListed(ir.Output, ir.Void, outlet, args[:len(old)])
}

// interpolated returns the result of a plain interpolation.
func (r *Resolver) interpolated(v ir.Value, a ir.Attribute) ir.Value {
	f, weights := r.To, r.weightOf(v)
	if !r.perVertex() || a.Param() == ir.PointCoord {
		return r.read(v, weights.Place())
	}
	sum := f.Float(ir.FMA, ir.F32, r.corner(v, a|ir.ToSecond), r.weight(weights), r.corner(v, a))
	return f.Float(ir.FMA, ir.F32, r.corner(v, a|ir.ToThird), r.weight(weights|ir.SecondWeight), sum)
}

// read returns the varying behind a guest's operation.
func (r *Resolver) read(v ir.Value, at ir.Place) ir.Value {
	return r.To.Make(ir.Varying, ir.F32, uint32(r.reading(v, at)))
}

func (r *Resolver) reading(v ir.Value, at ir.Place) ir.Reading {
	a := ir.Attribute(r.From.At(v).Imm)
	if a.Param() == ir.PointCoord {
		return ir.ReadingOf(ir.PointCoord, a.Component(), ir.AtCenter)
	}
	return ir.ReadingOf(r.locationOf(v), a.Component(), at)
}

func (r *Resolver) weight(which ir.Barycentric) ir.Value {
	switch {
	case r.barycentric:
	case r.general:
		return r.quadWeight(which)
	default:
		return r.To.Undef(ir.I32) // it is only left over in a register
	}
	location, component := uint32(ir.PerspectiveWeights), uint32(1)
	if which&ir.Linear != 0 {
		location = ir.LinearWeights
	}
	if which&ir.SecondWeight != 0 {
		component = 2
	}
	if r.passedOn {
		location = uint32(r.weights[location-ir.PerspectiveWeights])
	}
	return r.To.Varying(location, component, which.Place())
}

// corner returns P0, P10 or P20 for a guest's operation.
func (r *Resolver) corner(v ir.Value, a ir.Attribute) ir.Value {
	switch {
	case a&ir.NoDifference != 0:
		return r.vertex(v, vertexOf(a))
	case a&ir.ToSecond != 0:
		return r.To.Float(ir.FSub, ir.F32, r.vertex(v, 1), r.vertex(v, 0))
	case a&ir.ToThird != 0:
		return r.To.Float(ir.FSub, ir.F32, r.vertex(v, 2), r.vertex(v, 0))
	}
	return r.vertex(v, 0)
}

// vertex returns an attribute at one of the three vertices.
func (r *Resolver) vertex(v ir.Value, n int) ir.Value {
	switch {
	case ir.Attribute(r.From.At(v).Imm).Param() == ir.PointCoord && (r.barycentric || r.From.Op(v) == ir.Corner):
		r.report.Refuse(r.From.At(v).Site, "the host does not give the point coordinate at a vertex")
		return ir.Zero
	case r.passedOn:
		a := ir.Attribute(r.From.At(v).Imm)
		return r.To.Varying(uint32(r.params[a.Param()][cornerWay(a, n)]), a.Component(), ir.AtCenter)
	case r.perVertex():
		return r.read(v, ir.AtVertex+ir.Place(n))
	case r.From.Op(v) == ir.Corner:
		return r.read(v, ir.AtCenter) // it is flat
	}
	return r.quadValues(r.read(v, ir.AtCenter))[n]
}

// The fields of the ancillary word.
const sampleShift, layerShift = 8, 16

func (r *Resolver) sampleField() ir.Value {
	if !r.u.Context.Pixel.PerSample {
		return ir.Zero
	}
	return r.To.ShlK(r.To.Input(ir.SampleID), sampleShift)
}

func (r *Resolver) input(v ir.Value, which ir.StageInput) ir.Value {
	switch p := r.u.Context.Pixel; {
	case which == ir.Ancillary:
		return r.To.Or(r.sampleField(), r.To.ShlK(r.To.Input(ir.Layer), layerShift))
	case which == ir.Stipple:
		r.report.Refuse(report.NoSite, "it reads the line stipple coordinate, which the host does not give")
	case which == ir.Coverage && p.PerSample && p.Samples > 1:
		r.report.Warn(report.NoSite, reflection.WarnMachineState,
			"the sample coverage has only the present sample's bit, where the hardware gives the whole pixel's")
	}
	return r.Copy(v)
}
