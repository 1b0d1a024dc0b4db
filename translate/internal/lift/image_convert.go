package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Where Vulkan or the device has no view of a format, the host shows the texels'
// bits, and the module converts them with the routines that serve buffers.

// chooseView decides, from the snapshot, what the host's view does and what is left to the module.
func (l *lifter) chooseView(t *imageTarget, samples bool) {
	if samples && !t.use.Has(ir.UseCompare) {
		t.use |= l.samplerTraits() & (ir.UseSRGB | ir.UseLinear)
	}
	arch, words := l.u.Context.Arch, l.u.Snapshot.At(l.Site).Image
	if len(words) == 0 {
		return
	}
	b := reflection.Binding{
		Kind: reflection.SampledImage, Compared: t.use.Has(ir.UseCompare), Lacks: l.u.Device.UnsampledFormats,
		View: reflection.View{Dim: unit.Dims[t.shape], Gamma: unit.GammaOf(t.use), Raw: t.use.Has(ir.UseRaw)},
	}
	seen := b.Expectation(arch, words)
	if seen.PartialCube {
		t.use |= ir.UsePartialCube
	}
	if t.format = l.chip.ImageFormat(words); b.View.Gamma != "" {
		t.format = texel.WithGamma(t.format, b.View.Gamma == reflection.GammaSRGB)
	}
	if seen.Format != 0 {
		t.use |= ir.UseConverted
	}
	// Whether a load reads a storage image is decided later.
	b.Kind, b.Lacks = reflection.StorageImage, l.u.Device.Lacks(reflection.StorageImage)
	if !samples && b.Expectation(arch, words).Format != 0 {
		t.use |= ir.UseConvertedStorage
	}
}

// showsBits reports whether a converted image has a view of its bits. One that is compressed is only compared by the module.
func (l *lifter) showsBits(t *imageTarget) bool {
	if !t.use.Has(ir.UseConverted) {
		return false
	}
	_, isPlain := texel.Bits(l.chip, t.format)
	return isPlain
}

// convertChannel decodes or encodes the bits of one channel.
func (l *lifter) convertChannel(kind ir.RoutineKind, number guest.Num, width uint8, v ir.Value) ir.Value {
	if number == guest.NumSRGB {
		number = guest.NumUnorm
	}
	return l.Make(ir.Call, ir.I32, uint32(kind.For(ir.Global.Sized(uint32(width)).Doing(ir.AtomicOp(number)))), v)
}

// alpha is the channel that sRGB leaves linear.
const alpha = 3

// decodeTexel returns the channels in a texel's bits. Those that the format lacks are 0, 0 and 1.
func (l *lifter) decodeTexel(f guest.Format, bits ir.Value) [4]ir.Value {
	channels, at := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, l.one(!texel.Number(f.Num).Integer())}, uint32(0)
	for i, width := range f.Data.Widths() {
		switch word := l.Word(bits, int(at/32)%4); width {
		case 0:
		case 32:
			channels[i] = word
		default:
			if channels[i] = l.convertChannel(ir.DecodeChannel, f.Num, width, l.FieldU(word, at%32, uint32(width))); f.Num == guest.NumSRGB && i != alpha {
				channels[i] = l.fromSRGB(channels[i])
			}
		}
		at += uint32(width)
	}
	return channels
}

// encodeTexel is the inverse of decodeTexel.
func (l *lifter) encodeTexel(f guest.Format, channels [4]ir.Value) [4]ir.Value {
	words, at := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}, uint32(0)
	for i, width := range f.Data.Widths() {
		switch v := channels[i]; width {
		case 0:
		case 32:
			words[at/32] = v
		default:
			if f.Num == guest.NumSRGB && i != alpha {
				v = l.toSRGB(v)
			}
			number := f.Num
			if number == guest.NumSnormOGL {
				// Bits c stand for (2c + 1) / (2^width - 1).
				number, v = guest.NumSscaled, l.f32(ir.FSub, l.f32(ir.FMul, v, l.f32Const(float64(int(1)<<width-1)/2)), l.f32Const(0.5))
			}
			v = l.AndK(l.convertChannel(ir.EncodeChannel, number, width, v), 1<<width-1)
			words[at/32] = l.Or(words[at/32], l.ShlK(v, at%32))
		}
		at += uint32(width)
	}
	return words
}

// The sRGB curve is a line up to a knee, and then a power.
const (
	srgbKnee     = 0.04045
	srgbSlope    = 12.92
	srgbOffset   = 0.055
	srgbExponent = 2.4
)

func (l *lifter) power(x ir.Value, exponent float64) ir.Value {
	return l.f32(ir.FExp2, l.f32(ir.FMul, l.f32(ir.FLog2, x), l.f32Const(exponent)))
}

func (l *lifter) below(x, y ir.Value) ir.Value { return l.FloatTest(ir.FLt, ir.F32, x, y) }

func (l *lifter) fromSRGB(x ir.Value) ir.Value {
	curve := l.power(l.f32(ir.FMul, l.f32(ir.FAdd, x, l.f32Const(srgbOffset)), l.f32Const(1/(1+srgbOffset))), srgbExponent)
	curve = l.Select(l.below(x, l.f32Const(1)), curve, x)
	return l.Select(l.below(l.f32Const(srgbKnee), x), curve, l.f32(ir.FMul, x, l.f32Const(1/srgbSlope)))
}

func (l *lifter) toSRGB(x ir.Value) ir.Value {
	x, knee := l.f32(ir.FSaturate, x), l.f32Const(srgbKnee/srgbSlope)
	curve := l.power(l.f32(ir.FMax, x, knee), 1/srgbExponent)
	curve = l.f32(ir.FSub, l.f32(ir.FMul, curve, l.f32Const(1+srgbOffset)), l.f32Const(srgbOffset))
	return l.Select(l.below(knee, x), curve, l.f32(ir.FMul, x, l.f32Const(srgbSlope)))
}

// isInside returns whether a load's texel exists. The zero bits of one that does not may stand for another value.
func (l *lifter) isInside(c *imageCall) ir.Value {
	level := c.args[ir.ImageLevel]
	inside := l.ULe(level, l.lastLevel())
	if c.shape.Multisampled() {
		level, inside = ir.Zero, l.EqK(l.Shr(level, l.imageField(l.chip.Image.LastLevel)), 0)
	}
	at := c.args[ir.ImageCoordinates:]
	for i := range c.shape.Axes() {
		inside = l.And(inside, l.ULt(at[i], l.imageExtent(i, level)))
	}
	if c.shape.Layered() {
		inside = l.And(inside, l.ULt(at[c.shape.Axes()], l.imageLayers()))
	}
	return inside
}
