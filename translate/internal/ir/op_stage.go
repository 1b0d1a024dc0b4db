package ir

// The inputs and outputs of the graphics stages.
const (
	// Input is a word from the fixed-function hardware; Imm is a [StageInput].
	Input = firstStageOp + iota

	// The guest's interpolation. None is left after package interpolate.
	Weight  // I or J; Imm is a [Barycentric]
	Interp1 // (I) gives P0 + I × P10; Imm is an [Attribute], as in the next two
	Interp2 // (J, sum) gives sum + J × P20
	// Interpolation is both steps, with a pair of the hardware's own weights; Imm is an [Attribute] with those.
	Interpolation
	Corner // P0, P10 or P20
	// Parameters has those three in the first lanes of each quad, and zero in the last.
	Parameters

	// Varying is a component of an input of the host; Imm is a [Reading].
	Varying
	// Unpack (word) is a normalised 16-bit number as a float; Imm has the Unpack flags.
	Unpack

	// Output (predicate, element, components) writes the [Outlet] in Imm. The
	// element is the vertex or the primitive of a mesh shader.
	Output
	// Discard (predicate) drops the pixel, which goes on as a helper. Covered stays what it was at the start.
	Discard
	// EndHelper ends a helper invocation, for which the code that follows does not hold.
	// Given a boolean, it ends those for which that is true instead, which must have been discarded.
	EndHelper
	// SetOutputs (vertices, primitives) comes once, before a mesh shader's outputs.
	SetOutputs

	// The guest's rings. Imm is a [Ring], and none is left after package rings.
	RingOffset // (word) is that word, and marks it as an offset in the ring
	RingWindow // (predicate, address) says where this lane's offsets in the ring start from
	InRing     // (word) is whether it comes from any RingOffset; Imm is the site that asks
	// Unproved (predicate) holds where the program breaks the [Claim] in Imm. It must fold away.
	Unproved

	// The host's geometry shader. EmitVertex and EndStrip have a predicate.
	InputWord  // see [Func.InputWord]
	EmitVertex // Imm is the vertex's number
	EndStrip
)

var stageOps = [firstImageOp]opInfo{
	Input:         {"input", PerLane, leaf, aStageInput, inProgram},
	Weight:        {"weight", PerLane, gives(float), aWeight, untilInterpolated},
	Interp1:       {"interp1", PerLane, ofFloat, anAttribute, untilInterpolated},
	Interp2:       {"interp2", PerLane, ofFloats, anAttribute, untilInterpolated},
	Interpolation: {"interpolation", PerLane, gives(float), anInterpolation, untilInterpolated},
	Corner:        {"corner", PerLane, gives(float), anAttribute, untilInterpolated},
	Parameters:    {"parameters", PerLane, gives(float), anAttribute, untilInterpolated},
	Varying:       {"varying", PerLane, gives(float), aReading, fromInterpolated},
	Unpack:        {"unpack", 0, gives(float, word), unpackFlags, inProgram},
	Output:        {"output", Pinned | Predicated | Effect | Listed | PerLane, outputSignature, anOutlet, inProgram},
	Discard:       {"discard", Pinned | Predicated | Effect | PerLane, gives(nothing, boolean), noImmediate, inProgram},
	EndHelper:     {"end_helper", Pinned | Effect, gives(nothing, boolean).orFewer(1), noImmediate, inProgram},
	SetOutputs:    {"set_outputs", Pinned | Effect, gives(nothing, word, word), noImmediate, inProgram},
	RingOffset:    {"ring_offset", 0, ofWord, aRing, untilInterpolated},
	RingWindow:    {"ring_window", Pinned | Predicated | Effect, gives(nothing, boolean, wide), aRing, untilInterpolated},
	InRing:        {"in_ring", 0, gives(boolean, word), aNumber, untilInterpolated},
	Unproved:      {"unproved", Pinned | Predicated | Effect, gives(nothing, boolean), aClaim, untilInterpolated},
	InputWord:     {"input_word", PerLane, leaf, anInputWord, inProgram},
	EmitVertex:    {"emit_vertex", Pinned | Predicated | Effect | PerLane, gives(nothing, boolean), aNumber, inProgram},
	EndStrip:      {"end_strip", Pinned | Predicated | Effect | PerLane, gives(nothing, boolean), noImmediate, inProgram},
}

var outputSignature = gives(nothing, boolean, word, word, word, word, word).orFewer(3).named([]string{1: "element"})

// The flags of Unpack.
const (
	UnpackHigh uint32 = 1 << iota
	UnpackSigned
)

// Survival takes the predicate of a Discard apart, which is covered & ^survives, or its second half alone.
// It gives None for one of another form.
func (f *Func) Survival(discard Value) (covered, survives Value) {
	covered, dropped := True, f.Arg(discard, 0)
	if f.Op(dropped) == And && f.isCoverage(f.Arg(dropped, 0)) {
		covered, dropped = f.Arg(dropped, 0), f.Arg(dropped, 1)
	}
	if f.Op(dropped) != Not {
		return None, None
	}
	return covered, f.Arg(dropped, 0)
}

// isCoverage reports whether v is Covered, or what mapping the lanes makes of that.
func (f *Func) isCoverage(v Value) bool {
	in := f.At(v)
	if in.Op == Eq && in.Args[1] == Zero {
		in = f.At(in.Args[0])
		return in.Op == Builtin && HostInput(in.Imm) == Helper
	}
	return in.Op == Covered
}

// StageInput names an input that is no varying.
type StageInput uint32

// The inputs. Those up to SampleY are floats.
const (
	FragX StageInput = iota
	FragY
	FragZ
	FragInverseW
	SampleX
	SampleY
	FrontFacing // 1 or 0
	SampleID
	Coverage
	Layer
	VertexIndex
	InstanceIndex

	// These are the guest's. None is left after package interpolate.
	Ancillary
	Stipple

	// These are the host's again, in its evaluation and geometry shaders. The first two are floats.
	DomainU
	DomainV
	PrimitiveID
	InvocationID
	// UnknownPrimitive is what a primitive shader's wave finds where it has no primitive to look at. No module may read it.
	UnknownPrimitive
)

// Input returns an input that is no varying.
func (f *Func) Input(which StageInput) Value {
	if which <= SampleY || which == DomainU || which == DomainV {
		return f.Make(Input, F32, uint32(which))
	}
	return f.Make(Input, I32, uint32(which))
}

// Place is where a varying is read.
type Place uint8

// The places: within the pixel, or at one of the primitive's three vertices.
const (
	AtCenter Place = iota
	AtCentroid
	AtSample
	AtVertex
	NumPlaces = AtVertex + 3
)

// Barycentric names one of a pixel's weights. Its low bits are a [Place].
type Barycentric uint32

// The flags of a weight.
const (
	// Linear marks a weight without perspective correction.
	Linear Barycentric = 4 << iota
	// SecondWeight marks J.
	SecondWeight
)

// Place returns where the weight is taken.
func (b Barycentric) Place() Place { return Place(b & 3) }

// Attribute names one component of a param, or of the point coordinate.
type Attribute uint32

// The flags of an attribute.
const (
	// LowHalf and HighHalf take a 16-bit float, and widen it.
	LowHalf Attribute = 1 << (8 + iota)
	HighHalf
	// ToSecond and ToThird make a Corner the difference from the first vertex to another.
	ToSecond
	ToThird
	// NoDifference makes it the value at that vertex instead.
	NoDifference
)

// The inputs that are not at a location, numbered as if they were.
const (
	Locations = 32
	// PointCoord stands for a param too.
	PointCoord = iota + Locations - 1
	PerspectiveWeights
	LinearWeights
	NumVaryings
)

// AttributeOf returns a component of a param.
func AttributeOf(param, component uint32) Attribute { return Attribute(param<<2 | component) }

// Param returns the param's number, or PointCoord.
func (a Attribute) Param() uint32 { return uint32(a) >> 2 & 63 }

// Component returns 0 to 3 for x to w.
func (a Attribute) Component() uint32 { return uint32(a) & 3 }

// weightsShift is where the attribute of an Interpolation has its weights.
const weightsShift = 16

// Weights returns those of an Interpolation, as I.
func (a Attribute) Weights() Barycentric { return Barycentric(a >> weightsShift) }

// foldInterpolation is interp2(J, interp1(I)) => interpolation. It looks through the masks that hide nothing from a pixel.
func (f *Func) foldInterpolation(second *Inst) Value {
	bare := func(v Value) *Inst {
		for f.Op(v) == Masked && f.Op(f.Arg(v, 0)) == Present {
			v = f.Arg(v, 1)
		}
		return f.At(v)
	}
	first := bare(second.Args[1])
	if first.Op != Interp1 || first.Imm != second.Imm {
		return None
	}
	i, j := bare(first.Args[0]), bare(second.Args[0])
	if i.Op != Weight || j.Op != Weight || Barycentric(i.Imm)&SecondWeight != 0 || j.Imm != i.Imm|uint32(SecondWeight) {
		return None
	}
	return f.Make(Interpolation, F32, second.Imm|i.Imm<<weightsShift)
}

// ByQuadLane returns one of three words in the first three lanes of each quad, and zero in the last.
func (f *Func) ByQuadLane(lane, first, second, third Value) Value {
	is := func(n uint64) Value { return f.EqK(f.AndK(lane, 3), n) }
	return f.Select(is(0), first, f.Select(is(1), second, f.Select(is(2), third, Zero)))
}

// Reading names a component of a varying at a place.
type Reading uint32

// Varying returns a component of the host's input at a location.
func (f *Func) Varying(location, component uint32, at Place) Value {
	return f.Make(Varying, F32, uint32(ReadingOf(location, component, at)))
}

// ReadingOf names a component of the input at a location.
func ReadingOf(location, component uint32, at Place) Reading {
	return Reading(location<<8 | uint32(at)<<2 | component)
}

// Parts returns what was given to [Func.Varying].
func (r Reading) Parts() (location, component uint32, at Place) {
	return uint32(r) >> 8, uint32(r) & 3, Place(r >> 2 & 7)
}

// Outlet names an output. Add its number to a kind that has several.
type Outlet uint32

// The kinds of output.
const (
	OutPosition Outlet = iota << 8
	OutPointSize
	OutClipDistance
	OutCullDistance
	OutLayer
	OutViewport
	OutVarying // at a location
	OutIndices
	OutColor // of an export, mrt0 to mrt7
	OutDepth
	OutStencil
	OutSampleMask
	OutRing // a dword of a vertex for the host's geometry shader
)

// Kind returns o without its number.
func (o Outlet) Kind() Outlet { return o &^ 0xff }

// Number returns the number within the kind.
func (o Outlet) Number() uint32 { return uint32(o) & 0xff }
