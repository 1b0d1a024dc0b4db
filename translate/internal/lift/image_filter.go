package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// What the host's sampler cannot do, the module does around it. For an image that the
// module converts or compares, the host only picks single texels, and the module blends them.

// flattenCube makes a sample of a cube one of the 2D array that holds its faces.
func (l *lifter) flattenCube(s *sampling) {
	l.warnImage("a cube whose layers are no multiple of six is sampled as a 2D array, so no filter crosses from one face to the next")
	slice, face := l.cubeFace(s.layer)
	s.shape, s.layer = ir.Shape2DArray, l.f32(ir.FAdd, l.f32(ir.FMul, slice, l.f32Const(6)), l.f32(ir.UToF, l.AndK(face, 7)))
	for i := range s.shape.Axes() {
		s.place[i] = l.f32(ir.FSub, s.place[i], l.f32Const(1))
	}
}

// clampMode returns whether an axis ends at a border, and whether that is half a border or comes after a mirror.
func (l *lifter) clampMode(axis int) (border, half, mirrored ir.Value) {
	mode := l.samplerField([...]guest.Field{guest.SamplerClampX, guest.SamplerClampY, guest.SamplerClampZ}[axis])
	is := func(one, other guest.Clamp) ir.Value {
		return l.Or(l.EqK(mode, uint64(one)), l.EqK(mode, uint64(other)))
	}
	return l.ULe(l.U32(uint32(guest.ClampHalfBorder)), mode),
		is(guest.ClampHalfBorder, guest.ClampMirrorOnceHalfBorder), is(guest.ClampMirrorOnceHalfBorder, guest.ClampMirrorOnceBorder)
}

// toBorder prepares a coordinate for a sampler that clamps to a whole border. With half a border
// it stays within the image, so that the border has at most half the weight. Next to
// a mirror it stays at the centre of the first texel, which is its own neighbour.
func (l *lifter) toBorder(at ir.Value, axis int, level ir.Value) ir.Value {
	const lastInside = 1 - 0x1p-23
	_, half, mirrored := l.clampMode(axis)
	at = l.Select(mirrored, l.f32(ir.FMax, l.f32(ir.FAbs, at), l.f32(ir.FDiv, l.f32Const(0.5), l.texelsAlong(axis, level))), at)
	return l.Select(half, l.f32(ir.FMin, l.f32(ir.FMax, at, ir.Zero), l.f32Const(lastInside)), at)
}

// firstTexel returns the number of the texel that lies some way before a sample's point, and how far into it that is.
func (l *lifter) firstTexel(s *sampling, axis int, level, back ir.Value) (number, fraction ir.Value) {
	at, offset := s.place[axis], s.offsets[axis]
	if s.halfBorder {
		at, offset = l.shifted(s, level)[axis], ir.None
	}
	at = l.f32(ir.FSub, l.f32(ir.FMul, at, l.texelsAlong(axis, level)), back)
	number = l.f32(ir.FFloor, at)
	if fraction = l.f32(ir.FSub, at, number); offset != ir.None {
		number = l.f32(ir.FAdd, number, l.f32(ir.SToF, offset))
	}
	return number, fraction
}

// sampleTexel samples a texel of a level at its centre, where no filter blends in another. Its numbers are floats.
func (l *lifter) sampleTexel(s sampling, level ir.Value, numbers [3]ir.Value) [4]ir.Value {
	var place [3]ir.Value
	for i := range s.shape.Axes() {
		place[i] = l.f32(ir.FDiv, l.f32(ir.FAdd, numbers[i], l.f32Const(0.5)), l.texelsAlong(i, level))
	}
	l.placeSample(&s, place)
	// The host adds the sampler's bias again.
	s.args[ir.ImageLevel], s.access = l.f32(ir.FSub, l.f32(ir.UToF, level), l.samplerBias()), s.access|ir.ImageHasLevel
	if !s.use.Has(ir.UseConverted) {
		return l.sample(ir.ImageSample, &s)
	}
	l.warnImage("the host has no view for this use of the image's format, so the module filters it: without anisotropy, " +
		"with transparent black for a border colour from the table, and only roughly across a cube's edges")
	compares, reference := s.access.Has(ir.ImageCompares), s.args[ir.ImageData]
	s.access, s.args[ir.ImageData] = s.access&^ir.ImageCompares, ir.Zero
	texel := l.callImage(ir.ImageSample, ir.Vec4, &s.imageCall)
	if !l.showsBits(&s.imageTarget) {
		return l.spread(l.compareTexel(s.format, reference, l.components(texel, true)[0]))
	}
	channels := l.withBorder(&s, place, l.decodeTexel(s.format, texel))
	if compares {
		return l.spread(l.compareTexel(s.format, reference, channels[0]))
	}
	var components [4]ir.Value
	for i := range components {
		components[i] = l.selected(channels, i, s.isFloat())
	}
	return components
}

// withBorder puts the border colour in the place of channels that lie outside the image.
func (l *lifter) withBorder(s *sampling, place [3]ir.Value, channels [4]ir.Value) [4]ir.Value {
	outside := ir.False
	for i := 0; i < s.shape.Axes() && s.shape != ir.ShapeCube; i++ {
		border, _, _ := l.clampMode(i)
		outside = l.Or(outside, l.And(border, l.Or(l.below(place[i], ir.Zero), l.below(l.f32Const(1), place[i]))))
	}
	kind := l.samplerField(guest.SamplerBorderColorType)
	for i := range channels {
		isOne := l.EqK(kind, uint64(guest.BorderOpaqueWhite))
		if i == alpha {
			isOne = l.Or(isOne, l.EqK(kind, uint64(guest.BorderOpaqueBlack)))
		}
		channels[i] = l.Select(outside, l.Select(isOne, l.one(s.format.Num != guest.NumUint && s.format.Num != guest.NumSint), ir.Zero), channels[i])
	}
	return channels
}

// compareTexel returns 1 or 0 as a float. DEPTH_COMPARE_FUNC has a bit each for less, equal and greater.
func (l *lifter) compareTexel(f guest.Format, reference, depth ir.Value) ir.Value {
	switch f.Num {
	case guest.NumUnorm, guest.NumSRGB:
		reference = l.f32(ir.FSaturate, reference)
	case guest.NumUint:
		depth = l.f32(ir.UToF, depth)
	case guest.NumSint:
		depth = l.f32(ir.SToF, depth)
	}
	const less, equal, greater = 1, 2, 4
	outcome := l.Select(l.below(reference, depth), l.U32(less), l.Select(l.below(depth, reference), l.U32(greater), l.U32(equal)))
	return l.Select(l.NonZero(l.And(l.samplerField(guest.SamplerDepthCompareFunc), outcome)), l.f32Const(1), ir.Zero)
}

// blend combines two texels as the sampler's FILTER_MODE says. One without weight does not count, even if it is infinite.
func (l *lifter) blend(first, second [4]ir.Value, weight ir.Value) [4]ir.Value {
	mode := l.samplerField(guest.SamplerFilterMode)
	for i, x := range first {
		y := second[i]
		mixed := l.f32(ir.FAdd, l.f32(ir.FMul, x, l.f32(ir.FSub, l.f32Const(1), weight)), l.f32(ir.FMul, y, weight))
		mixed = l.Select(l.EqK(mode, uint64(guest.FilterModeMin)), l.f32(ir.FMin, x, y), l.Select(l.EqK(mode, uint64(guest.FilterModeMax)), l.f32(ir.FMax, x, y), mixed))
		first[i] = l.Select(l.And(l.below(ir.Zero, weight), l.Ne(x, y)), mixed, x)
	}
	return first
}

// filterLevel returns the nearest texel of a level, or if linear holds, the blend of those around the point.
func (l *lifter) filterLevel(s *sampling, level, linear ir.Value) [4]ir.Value {
	var first, weights [3]ir.Value
	for i := range s.shape.Axes() {
		first[i], weights[i] = l.firstTexel(s, i, level, l.Select(linear, l.f32Const(0.5), ir.Zero))
	}
	var within func(axes int, at [3]ir.Value) [4]ir.Value
	within = func(axes int, at [3]ir.Value) [4]ir.Value {
		if axes == 0 || linear == ir.False {
			return l.sampleTexel(*s, level, at)
		}
		i, next := axes-1, at
		next[i] = l.f32(ir.FAdd, at[i], l.f32Const(1))
		return l.blend(within(i, at), within(i, next), l.Select(linear, weights[i], ir.Zero))
	}
	return within(s.shape.Axes(), first)
}

// filterInModule is a sample of an image that the module converts or compares.
func (l *lifter) filterInModule(s *sampling) [4]ir.Value {
	if !s.isFloat() {
		return l.filterLevel(s, l.nearestLevel(s), ir.False)
	}
	isLinear := func(f guest.Field) ir.Value {
		return l.NonZero(l.AndK(l.samplerField(f), uint64(guest.XYFilterBilinear)))
	}
	if s.level == ir.Zero {
		return l.filterLevel(s, ir.Zero, isLinear(guest.SamplerXYMagFilter))
	}
	free := l.freeLevel(s)
	minifies := l.Or(l.below(ir.Zero, free), l.NonZero(l.samplerField(l.chip.Sampler.MinLOD)))
	linear := l.Select(minifies, isLinear(guest.SamplerXYMinFilter), isLinear(guest.SamplerXYMagFilter))
	level, blends := l.clampLevel(s, free), l.EqK(l.samplerField(guest.SamplerMipFilter), uint64(guest.MipFilterLinear))
	whole := l.f32(ir.FFloor, l.f32(ir.FAdd, level, l.Select(blends, ir.Zero, l.f32Const(0.5))))
	finer := l.FloatTo(ir.FToU, ir.I32, ir.F32, whole)
	coarser := l.Binary(ir.UMin, l.AddK(finer, 1), l.lastLevel())
	return l.blend(l.filterLevel(s, finer, linear), l.filterLevel(s, coarser, linear), l.Select(blends, l.f32(ir.FSub, level, whole), ir.Zero))
}
