package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// readGather is readSampling for a gather, whose DMASK picks one component.
func (l *lifter) readGather() (s sampling, component int, ok bool) {
	if s, ok = l.readSampling(); ok && s.shape.Axes() != 2 {
		l.refuse("Vulkan gathers only from 2D images and cubes")
		return s, 0, false
	}
	if ok && l.chip.UnshiftedIntegerGather && !s.isFloat() {
		// Integers are never filtered, and so the hardware starts from the texel that holds the point.
		for i := range 2 {
			s.place[i] = l.f32(ir.FAdd, s.place[i], l.f32(ir.FDiv, l.f32Const(0.5), l.texelsAlong(i, ir.Zero)))
		}
	}
	if s.access.Has(ir.ImageCompares) {
		return s, 0, ok
	}
	return s, bits.TrailingZeros8(l.inst.Image.DMask) % 4, ok
}

func (l *lifter) imageGather() {
	s, component, ok := l.readGather()
	if !ok {
		return
	}
	if s.halfBorder {
		l.warnImage("a gather where the sampler mirrors once to a border gives the texels in the order of the image, not of its mirror")
	}
	if s.level != ir.Zero {
		l.warnImage("Vulkan gathers from the base level only, so the four texels are sampled one by one from the nearest level")
	}
	if s.level != ir.Zero || s.use.Has(ir.UseConverted) {
		l.gatherTexels(&s, component, l.nearestLevel(&s), 0.5, [4][2]float64{{0, 1}, {1, 1}, {1, 0}, {0, 0}})
		return
	}
	s.args[ir.ImageLevel] = l.U32(uint32(component))
	l.imageResult(l.eitherWay(&s, l.u.Device.GathersAtAnyOffset, (*lifter).gatherBase), 15, s.isFloat())
}

func (l *lifter) gatherBase(s sampling, shifts bool) [4]ir.Value {
	place := s.place
	if shifts {
		place = l.shifted(&s, ir.Zero)
	}
	l.placeSample(&s, place)
	return l.components(l.callImage(ir.ImageGather, ir.Vec4, &s.imageCall), s.isFloat())
}

func (l *lifter) imageGatherRow() {
	if s, component, ok := l.readGather(); ok {
		l.warnImage("the manual does not say which four texels image_gather4h reads; those around the point in its row are taken")
		l.gatherTexels(&s, component, ir.Zero, 0, [4][2]float64{{-1, 0}, {0, 0}, {1, 0}, {2, 0}})
	}
}

// gatherTexels samples four texels of a level at their centres, where no filter blends in another.
// The steps count from the texel that lies half a texel left of the point, and rise texels above it.
func (l *lifter) gatherTexels(s *sampling, component int, level ir.Value, rise float64, steps [4][2]float64) {
	var corner, texels [4]ir.Value
	for i, back := range [2]float64{0.5, rise} {
		corner[i], _ = l.firstTexel(s, i, level, l.f32Const(back))
	}
	for n, step := range steps {
		at := [3]ir.Value{l.f32(ir.FAdd, corner[0], l.f32Const(step[0])), l.f32(ir.FAdd, corner[1], l.f32Const(step[1]))}
		texels[n] = l.sampleTexel(*s, level, at)[component]
	}
	l.imageResult(texels, 15, s.isFloat())
}
