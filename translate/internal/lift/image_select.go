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
	loaded := l.components(l.callImage(ir.ImageLoad, ir.Vec4, c), c.isFloat())
	if c.use.Has(ir.UseRaw) {
		return loaded
	}
	storage := l.Make(ir.ReadsStorage, ir.Bool, 0, c.args[ir.ImageImage])
	// A constant holds outside the image too, where the module's own range check clears what the view gave.
	moduleChecks := !l.u.Device.Has(reflection.RobustImageAccess2) || c.shape.Layered()
	setsConstants, one := l.Or(storage, ir.Truth(moduleChecks)), l.U32(1)
	if c.isFloat() {
		one = l.f32Const(1)
	}
	components := loaded
	for i := range components {
		if mask>>i&1 == 0 {
			continue
		}
		which := l.imageSelect(i)
		odd, upper := l.NonZero(l.AndK(which, 1)), l.NonZero(l.AndK(which, 2))
		channel := l.Select(upper, l.Select(odd, loaded[3], loaded[2]), l.Select(odd, loaded[1], loaded[0]))
		constant := l.Select(l.EqK(which, uint64(guest.SelectOne)), one, ir.Zero)
		isConstant := l.And(setsConstants, l.ULt(which, l.U32(uint32(guest.SelectX))))
		components[i] = l.Select(isConstant, constant, l.Select(storage, channel, loaded[i]))
	}
	return components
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
