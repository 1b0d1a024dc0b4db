package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The view of a sampled image carries DST_SEL. Vulkan allows a storage image no
// swizzle, so there the module reads DST_SEL from the descriptor as it runs.
// The packed forms and the atomics move a texel's bits, and have no DST_SEL.

func (l *lifter) imageSelect(component int) ir.Value {
	return l.imageField(l.chip.Image.DstSel()[component])
}

// loadTexel makes a load, and returns the components in a mask.
func (l *lifter) loadTexel(c *imageCall, mask uint8) [4]ir.Value {
	texel := l.callImage(ir.ImageLoad, ir.Vec4, c)
	loaded := l.components(texel, c.isFloat())
	if c.use.Has(ir.UseRaw) {
		return loaded
	}
	// unswizzled says that the view gives the channels in the order of memory.
	unswizzled := ir.True
	if !c.use.Has(ir.UseConverted) {
		unswizzled = l.Make(ir.ReadsStorage, ir.Bool, 0, c.args[ir.ImageImage])
	}
	if c.use.Has(ir.UseConverted | ir.UseConvertedStorage) {
		inside := l.isInside(c)
		for i, channel := range l.decodeTexel(c.format, texel) {
			loaded[i] = l.Select(unswizzled, l.Select(inside, channel, ir.Zero), loaded[i])
		}
	}
	// A constant holds outside the image too, where the module's own range check clears what the view gave.
	moduleChecks := !l.u.Device.Has(reflection.RobustImageAccess2) || c.shape.Layered()
	setsConstants, components := l.Or(unswizzled, ir.Truth(moduleChecks)), loaded
	for i := range components {
		if mask>>i&1 != 0 {
			isConstant := l.And(setsConstants, l.ULt(l.imageSelect(i), l.U32(uint32(guest.SelectX))))
			components[i] = l.Select(l.Or(unswizzled, isConstant), l.selected(loaded, i, c.isFloat()), loaded[i])
		}
	}
	return components
}

// one returns the constant 1 of DST_SEL.
func (l *lifter) one(float bool) ir.Value {
	if float {
		return l.f32Const(1)
	}
	return l.U32(1)
}

// selected returns a component, given the channels.
func (l *lifter) selected(channels [4]ir.Value, component int, float bool) ir.Value {
	which := l.imageSelect(component)
	odd, upper := l.NonZero(l.AndK(which, 1)), l.NonZero(l.AndK(which, 2))
	channel := l.Select(upper, l.Select(odd, channels[3], channels[2]), l.Select(odd, channels[1], channels[0]))
	constant := l.Select(l.EqK(which, uint64(guest.SelectOne)), l.one(float), ir.Zero)
	return l.Select(l.ULt(which, l.U32(uint32(guest.SelectX))), constant, channel)
}

// toChannels undoes DST_SEL for a store. A channel takes the first component that a load would put it in, or zero.
func (l *lifter) toChannels(texel *[4]ir.Value) {
	components := *texel
	for channel := range texel {
		texel[channel] = ir.Zero
		for i := len(components) - 1; i >= 0; i-- {
			texel[channel] = l.Select(l.EqK(l.imageSelect(i), uint64(guest.SelectX)+uint64(channel)), components[i], texel[channel])
		}
	}
}
