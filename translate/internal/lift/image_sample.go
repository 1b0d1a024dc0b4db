package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// sampling is the address of an instruction that has a sampler. What it lacks is None.
type sampling struct {
	imageCall
	offsets            [3]ir.Value
	bias, level, least ir.Value
	// place has the normalized coordinates within a layer or a face.
	place     [3]ir.Value
	layer     ir.Value
	gradients [2][3]ir.Value
	// implicit says that the level comes from the quad's coordinates.
	implicit bool
	// halfBorder says that the module must prepare the coordinates for the sampler's clamp modes.
	halfBorder bool
}

// readSampling reads the address: offsets, bias, reference, gradients, coordinates, and a level or a clamp.
func (l *lifter) readSampling() (s sampling, ok bool) {
	s.imageCall = l.startImageCall()
	switch {
	case s.shape.Multisampled():
		l.refuse("a multisample image cannot be sampled")
		return s, false
	case s.shape == ir.Shape3D && l.imageHas(withCompare):
		l.refuse("Vulkan has no depth comparison on a 3D image")
		return s, false
	}
	s.implicit = !l.imageHas(withGradients | withLevel | withLevelZero)
	if s.implicit && !l.u.Stage.Neighbours {
		l.warnImage("a vertex has no neighbours to take derivatives from, so the base level is sampled")
		s.implicit, s.level = false, ir.Zero
	}
	address, a16, axes := imageAddress{l: l}, l.inst.Image.A16, s.shape.Axes()
	if l.imageHas(withOffsets) {
		packed := address.word()
		for i := range axes {
			s.offsets[i] = l.FieldS(packed, 8*uint32(i), 6)
		}
	}
	if l.imageHas(withBias) {
		s.bias = address.float(a16)
	}
	if l.imageHas(withCompare) {
		s.args[ir.ImageData] = address.word()
		s.access |= ir.ImageCompares
		s.retype(0)
		s.use |= ir.UseCompare
	}
	for way := 0; way < 2 && l.imageHas(withGradients); way++ {
		address.align()
		for i := range axes {
			s.gradients[way][i] = address.float(l.imageHas(withHalfGradients) || a16 && l.chip.A16Gradients)
		}
	}
	address.align()
	address.whole = s.implicit
	for i := range axes {
		s.place[i] = address.float(a16)
	}
	if s.shape.Layered() || s.spareLayer {
		s.layer = address.float(a16)
	}
	switch {
	case l.imageHas(withLevel):
		s.level = address.float(a16)
	case l.imageHas(withLevelZero):
		s.level = ir.Zero
	case l.imageHas(withClamp):
		s.least = address.float(a16)
	}
	if l.imageHas(withCoarse) {
		l.warnImage("each lane's own gradients pick its level, where the hardware picks one for the quad")
	}
	l.chooseView(&s.imageTarget, true)
	if s.shape == ir.ShapeCube && s.use.Has(ir.UsePartialCube) {
		l.flattenCube(&s)
	}
	use := l.samplerUse(&s.imageTarget)
	s.halfBorder = use.Has(ir.UseHalfBorder) && s.shape != ir.ShapeCube
	s.args[ir.ImageSampler] = l.samplerDescriptor(use)
	if l.inst.Image.UNorm || use.Has(ir.UseUnnormalized) {
		l.normalize(&s)
	}
	return s, true
}

func (l *lifter) f32(op ir.Op, args ...ir.Value) ir.Value { return l.Float(op, ir.F32, args...) }
func (l *lifter) f32Const(x float64) ir.Value             { return l.FloatConst(ir.F32, x) }

func (l *lifter) texelsAlong(axis int, level ir.Value) ir.Value {
	return l.f32(ir.UToF, l.imageExtent(axis, level))
}

// normalize divides coordinates that count texels by the size of the base level.
func (l *lifter) normalize(s *sampling) {
	for i := range s.shape.Axes() {
		for _, v := range [...]*ir.Value{&s.place[i], &s.gradients[0][i], &s.gradients[1][i]} {
			if *v != ir.None {
				*v = l.f32(ir.FDiv, *v, l.texelsAlong(i, ir.Zero))
			}
		}
	}
}

// cubeFace splits the third coordinate of a cube, which is 8 × slice + face.
func (l *lifter) cubeFace(layer ir.Value) (slice, face ir.Value) {
	layer = l.hostIntegral(ir.FRoundEven, ir.F32, layer)
	return l.f32(ir.FFloor, l.f32(ir.FMul, layer, l.f32Const(1.0/8))), l.FloatTo(ir.FToS, ir.I32, ir.F32, layer)
}

// onFace undoes v_cubesc, v_cubetc and v_cubema: it turns a step across, down and out of a face into a direction.
func (l *lifter) onFace(face, across, down, out ir.Value) [3]ir.Value {
	axis, negative := l.AndK(face, 6), l.NonZero(l.AndK(face, 1))
	isX, isY := l.EqK(axis, 0), l.EqK(axis, 2)
	signed := func(v ir.Value) ir.Value { return l.Select(negative, l.f32(ir.FNeg, v), v) }
	return [3]ir.Value{
		l.Select(isX, signed(out), l.Select(isY, across, signed(across))),
		l.Select(isY, signed(out), l.f32(ir.FNeg, down)),
		l.Select(isX, l.f32(ir.FNeg, signed(across)), l.Select(isY, signed(down), signed(out))),
	}
}

// placeSample sets the host's coordinates. Those of a cube's face run from 1 to 2, and become a direction.
func (l *lifter) placeSample(s *sampling, place [3]ir.Value) {
	to := s.args[ir.ImageCoordinates:]
	if s.shape != ir.ShapeCube {
		if n := copy(to, place[:s.shape.Axes()]); s.shape.Layered() {
			to[n] = s.layer
		}
		return
	}
	centred := func(v ir.Value) ir.Value { return l.f32(ir.FSub, v, l.f32Const(1.5)) }
	slice, face := l.cubeFace(s.layer)
	direction := l.onFace(face, centred(place[0]), centred(place[1]), l.f32Const(0.5))
	to[copy(to, direction[:])] = slice
}

// hostAxes is the number of the host's coordinates that have gradients.
func (s *sampling) hostAxes() int {
	if s.shape == ir.ShapeCube {
		return 3
	}
	return s.shape.Axes()
}

// hostGradients returns the gradients of the host's coordinates: those given,
// or else the differences across the lane's quad, which the hardware takes in any stage.
func (l *lifter) hostGradients(s *sampling) (gradients [2][3]ir.Value) {
	if !s.implicit {
		gradients = s.gradients
		for way := 0; way < 2 && s.shape == ir.ShapeCube; way++ {
			_, face := l.cubeFace(s.layer)
			gradients[way] = l.onFace(face, gradients[way][0], gradients[way][1], ir.Zero)
		}
		return gradients
	}
	l.placeSample(s, s.place)
	for i, v := range s.args[ir.ImageCoordinates:][:s.hostAxes()] {
		corner := l.shuffle(v, l.within(4, ir.Zero), 4)
		for way := range gradients {
			gradients[way][i] = l.f32(ir.FSub, l.shuffle(v, l.within(4, l.U32(uint32(way+1))), 4), corner)
		}
	}
	return gradients
}

// hostDerives reports whether the host takes the derivatives.
func (l *lifter) hostDerives(s *sampling) bool {
	return s.implicit && l.u.Stage.Quads
}

// samplerNumber reads a field of the sampler that has eight bits of fraction.
func (l *lifter) samplerNumber(field ir.Value) ir.Value {
	return l.f32(ir.FMul, l.f32(ir.SToF, field), l.f32Const(1.0/256))
}

func (l *lifter) samplerBias() ir.Value {
	f := l.chip.Sampler.LODBias
	return l.samplerNumber(l.FieldS(l.word(isa.Sampler, f.Word()), f.Shift(), f.Width()))
}

// freeLevel returns the level of detail with both biases, before it is clamped.
func (l *lifter) freeLevel(s *sampling) ir.Value {
	var level ir.Value
	switch {
	case s.level != ir.None:
		level = l.f32(ir.FAdd, s.level, l.samplerBias())
	case l.hostDerives(s):
		l.placeSample(s, s.place)
		level = l.components(l.callImage(ir.ImageQueryLevel, ir.Vec2, &s.imageCall), true)[1]
	default:
		var squares [2]ir.Value
		for way, gradient := range l.hostGradients(s) {
			squares[way] = ir.Zero
			for i, v := range gradient[:s.hostAxes()] {
				if s.shape == ir.ShapeCube {
					i = 0
				}
				v = l.f32(ir.FMul, v, l.texelsAlong(i, ir.Zero))
				squares[way] = l.f32(ir.FAdd, squares[way], l.f32(ir.FMul, v, v))
			}
		}
		const tiny = 0x1p-126 // the host has no logarithm of zero
		square := l.f32(ir.FMax, l.f32(ir.FMax, squares[0], squares[1]), l.f32Const(tiny))
		level = l.f32(ir.FAdd, l.f32(ir.FMul, l.f32(ir.FLog2, square), l.f32Const(0.5)), l.samplerBias())
	}
	if s.bias != ir.None {
		level = l.f32(ir.FAdd, level, s.bias)
	}
	return level
}

// clampLevel keeps a level within the sampler's and the image's. Without a mip filter it is the base level.
func (l *lifter) clampLevel(s *sampling, level ir.Value) ir.Value {
	if s.least != ir.None {
		level = l.f32(ir.FMax, level, s.least)
	}
	level = l.f32(ir.FMax, level, l.samplerNumber(l.samplerField(l.chip.Sampler.MinLOD)))
	level = l.f32(ir.FMin, level, l.samplerNumber(l.samplerField(l.chip.Sampler.MaxLOD)))
	level = l.f32(ir.FMin, level, l.f32(ir.UToF, l.lastLevel()))
	return l.Select(l.EqK(l.samplerField(l.chip.Sampler.MipFilter), uint64(guest.MipFilterNone)), ir.Zero, level)
}

// nearestLevel returns, as an integer, the level that has most weight in a sample.
func (l *lifter) nearestLevel(s *sampling) ir.Value {
	if s.level == ir.Zero {
		return ir.Zero
	}
	return l.FloatTo(ir.FToU, ir.I32, ir.F32, l.f32(ir.FAdd, l.clampLevel(s, l.freeLevel(s)), l.f32Const(0.5)))
}

// hostOffsets hands the offsets to the host where it takes them, and returns whether it does.
// It takes small constants, or if all is set any; but none on a cube.
func (l *lifter) hostOffsets(s *sampling, all bool) (taken ir.Value) {
	if !l.imageHas(withOffsets) {
		return ir.True
	}
	var warns uint32
	if s.level != ir.Zero {
		warns = 1
	}
	taken = ir.True
	for _, v := range s.offsets[:s.shape.Axes()] {
		switch {
		case s.shape == ir.ShapeCube && warns != 0:
			l.warnImage(unit.InexactOffsets)
			return ir.False
		case s.shape == ir.ShapeCube:
			return ir.False
		case !all && !l.IsSmallOffset(v):
			taken = l.And(taken, l.Make(ir.SmallOffset, ir.Bool, warns, v))
		}
	}
	for i, v := range s.offsets[:s.shape.Axes()] {
		s.args[ir.ImageOffsets+i] = l.Select(taken, v, ir.Zero)
	}
	s.access |= ir.ImageHasOffsets
	return taken
}

// eitherWay makes an access with the host's offsets and one that shifts the coordinates itself.
// One of the two is dropped once it is known whether the host takes the offsets.
func (l *lifter) eitherWay(s *sampling, all bool, access func(l *lifter, s sampling, shifts bool) [4]ir.Value) [4]ir.Value {
	if s.halfBorder {
		if l.imageHas(withOffsets) && s.level != ir.Zero {
			l.warnImage("offsets before half a border count texels of the nearest level, even where two levels are blended")
		}
		return access(l, *s, true)
	}
	direct := *s
	switch taken := l.hostOffsets(&direct, all); taken {
	case ir.True:
		return access(l, direct, false)
	case ir.False:
		return access(l, *s, true)
	default:
		result, other := access(l, direct, false), access(l, *s, true)
		for i := range result {
			result[i] = l.Select(taken, result[i], other[i])
		}
		return result
	}
}

// shifted returns the coordinates moved by the offsets, which count texels of a level, and then prepared for a half border.
func (l *lifter) shifted(s *sampling, level ir.Value) [3]ir.Value {
	place := s.place
	for i := range s.shape.Axes() {
		if s.offsets[i] != ir.None {
			place[i] = l.f32(ir.FAdd, place[i], l.f32(ir.FDiv, l.f32(ir.SToF, s.offsets[i]), l.texelsAlong(i, level)))
		}
		if s.halfBorder {
			place[i] = l.toBorder(place[i], i, level)
		}
	}
	return place
}

func (l *lifter) imageSample() {
	if s, ok := l.readSampling(); ok && s.use.Has(ir.UseConverted) {
		l.imageResult(l.filterInModule(&s), l.inst.Image.DMask, s.isFloat())
	} else if ok {
		l.imageResult(l.eitherWay(&s, false, (*lifter).filter), l.inst.Image.DMask, s.isFloat())
	}
}

// filter samples at whichever level the instruction asks for.
func (l *lifter) filter(s sampling, shifts bool) [4]ir.Value {
	op, place := ir.ImageSample, s.place
	if shifts {
		place = l.shifted(&s, l.nearestLevel(&s))
	}
	switch {
	case s.level != ir.None:
		s.args[ir.ImageLevel], s.access = s.level, s.access|ir.ImageHasLevel
	case l.hostDerives(&s) && !shifts: // a shift can differ within the quad, and must not count as a slope
		if op = ir.ImageSampleQuad; s.bias != ir.None {
			s.args[ir.ImageLevel], s.access = s.bias, s.access|ir.ImageHasLevel
		}
	default:
		gradients := l.hostGradients(&s)
		l.slopeSample(&s, &gradients)
	}
	if s.least != ir.None && s.level == ir.None {
		s.args[ir.ImageLeast], s.access = s.least, s.access|ir.ImageHasLeast
	}
	l.placeSample(&s, place)
	return l.sample(op, &s)
}

// slopeSample gives a sample its gradients. The host takes no bias with them, so they are scaled by it.
func (l *lifter) slopeSample(s *sampling, gradients *[2][3]ir.Value) {
	for way := range gradients {
		for i, v := range gradients[way][:s.hostAxes()] {
			if s.bias != ir.None {
				v = l.f32(ir.FMul, v, l.f32(ir.FExp2, s.bias))
			}
			s.args[ir.ImageGradients+3*way+i] = v
		}
	}
	s.access |= ir.ImageHasGradients
}

// sample returns four components. A comparison gives one, which the descriptor's DST_SEL spreads.
func (l *lifter) sample(op ir.Op, s *sampling) [4]ir.Value {
	if !s.access.Has(ir.ImageCompares) {
		return l.components(l.callImage(op, ir.Vec4, &s.imageCall), s.isFloat())
	}
	return l.spread(l.callImage(op, ir.F32, &s.imageCall))
}

func (l *lifter) spread(comparison ir.Value) [4]ir.Value {
	all := [4]ir.Value{comparison}
	for i := 1; i < len(all); i++ {
		pick := l.imageField(l.chip.Image.DstSel()[i])
		all[i] = l.Select(l.ULt(pick, l.U32(uint32(guest.SelectX))), l.f32(ir.UToF, l.AndK(pick, 1)), all[0])
	}
	return all
}

func (l *lifter) imageQueryLevel() {
	s, ok := l.readSampling()
	if !ok {
		return
	}
	levels := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
	if l.hostDerives(&s) {
		l.placeSample(&s, s.place)
		both := l.components(l.callImage(ir.ImageQueryLevel, ir.Vec2, &s.imageCall), true)
		copy(levels[:], both[:2])
	} else {
		levels[1] = l.freeLevel(&s)
		levels[0] = l.clampLevel(&s, levels[1])
	}
	l.imageResult(levels, l.inst.Image.DMask, true)
}
