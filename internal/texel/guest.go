package texel

import (
	"iter"

	"github.com/wavelift/wavelift/internal/guest"
)

// byGuest has the counterpart of each data format with each number format, or nil.
var byGuest = func() (table [64][16]*Format) {
	for i := range formats {
		if f := &formats[i]; f.Data != 0 {
			table[f.Data][f.Number] = f
		}
	}
	return table
}()

// FromGuest finds the counterpart of a guest's format.
func FromGuest(g guest.Format) (Format, bool) {
	if f := byGuest[g.Data][g.Num]; f != nil {
		return *f, true
	}
	return Format{}, false
}

// Counterparts yields each format that stands for one of the guest's.
func Counterparts() iter.Seq[Format] {
	return func(yield func(Format) bool) {
		for _, f := range formats {
			if f.Data != 0 && !yield(f) {
				return
			}
		}
	}
}

var depths = map[guest.Format]Format{
	{Data: guest.Data16, Num: guest.NumUnorm}:   Known("D16_UNORM"),
	{Data: guest.Data32, Num: guest.NumFloat}:   Known("D32_SFLOAT"),
	{Data: guest.Data8_24, Num: guest.NumUnorm}: Known("X8_D24_UNORM_PACK32"),
}

// ForView finds the format of a view that Vulkan can use as the guest does. Only depths
// can be compared, and a storage view has no swizzle to put its channels in order.
func ForView(g guest.Format, storage, compared bool) (Format, bool) {
	if compared {
		f, ok := depths[g]
		return f, ok
	}
	f, ok := FromGuest(g)
	return f, ok && (!storage || f.Order == inOrder && !f.Depth())
}

// WithGamma returns the twin of a format that is sRGB, or that is not. A format without a twin stays as it is.
func WithGamma(g guest.Format, srgb bool) guest.Format {
	switch {
	case srgb && g.Num == guest.NumUnorm && byGuest[g.Data][guest.NumSRGB] != nil:
		g.Num = guest.NumSRGB
	case !srgb && g.Num == guest.NumSRGB:
		g.Num = guest.NumUnorm
	}
	return g
}

var rawFormats = map[uint32]Format{
	1: Known("R8_UINT"), 2: Known("R16_UINT"), 4: Known("R32_UINT"), 8: Known("R32G32_UINT"), 16: Known("R32G32B32A32_UINT"),
}

func rawOfSize(bytes uint32) (Format, bool) {
	f, ok := rawFormats[bytes]
	return f, ok
}

// Bits finds the format that shows the bits of a guest's texels, if they are plain channels that a module can convert.
func Bits(chip *guest.Chip, g guest.Format) (Format, bool) {
	widths := g.Data.Widths()
	isInteger, isFloat := Number(g.Num).Integer(), g.Num == guest.NumFloat
	var total uint32
	for _, width := range widths {
		if width == 32 && !isInteger && !isFloat || isFloat && width != 0 && width != 10 && width != 11 && width != 16 && width != 32 {
			return Format{}, false
		}
		total += uint32(width)
	}
	if g.Num > guest.NumFloat && g.Num != guest.NumSRGB || g.Num == guest.NumSnormOGL && !chip.SnormOGL {
		return Format{}, false
	}
	return rawOfSize(total / 8)
}
