package descriptor

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
)

// Image is an image descriptor.
type Image struct {
	Address uint64
	// Shape is the whole resource, as far as the descriptor tells. It is never a CubeArray.
	texel.Shape
	// FirstLevel to LastLevel and FirstLayer to LastLayer are the view.
	FirstLevel, LastLevel, FirstLayer, LastLayer uint32
	Selects                                      [4]guest.Select
}

// addressShift turns an address into the units of BASE_ADDRESS.
const addressShift = 8

// types lists the dimensions from firstType on. The last two are multisampled.
var types = []texel.Dimension{texel.Dim1D, texel.Dim2D, texel.Dim3D, texel.Cube, texel.Array1D, texel.Array2D, texel.Dim2D, texel.Array2D}

const firstType, firstMultisampleType = uint32(guest.ImageType1D), uint32(guest.ImageType2DMSAA)

// IsImage says whether a descriptor's type is that of an image. One of zeros is not.
func IsImage(chip *guest.Chip, words []uint32) bool { return chip.Image.Type.Get(words) >= firstType }

// ReadImage decodes a descriptor for which [IsImage] holds. A format that only a module can convert is given as its bits.
func ReadImage(chip *guest.Chip, words []uint32) (Image, error) {
	f := &chip.Image
	kind := f.Type.Get(words)
	m := Image{Address: f.BaseAddress.Get64(words) << addressShift, FirstLevel: f.BaseLevel.Get(words), LastLevel: f.LastLevel.Get(words)}
	m.Shape = texel.Shape{Dimension: types[kind%firstType], Size: [3]uint32{f.Width.Get(words) + 1, f.Height.Get(words) + 1, 1}, Layers: 1, Samples: 1}
	for i, field := range f.DstSel() {
		m.Selects[i] = guest.Select(field.Get(words))
	}
	m.Levels = max(m.LastLevel, f.MaxMip.Get(words)) + 1
	if kind >= firstMultisampleType {
		m.Samples, m.Levels, m.FirstLevel, m.LastLevel = 1<<m.LastLevel, 1, 0, 0
	}
	m.readLayers(f, words)
	var known bool
	if m.Format, known = texel.FromGuest(chip.ImageFormat(words)); !known {
		m.Format, known = texel.Bits(chip, chip.ImageFormat(words))
	}
	switch {
	case !known && f.Format.Exists():
		return m, fmt.Errorf("its format %d has no counterpart in Vulkan", f.Format.Get(words))
	case !known:
		return m, fmt.Errorf("its data format %d with number format %d has no counterpart in Vulkan", f.DataFormat.Get(words), f.NumFormat.Get(words))
	case m.FirstLevel > m.LastLevel || m.FirstLayer > m.LastLayer:
		return m, errors.New("its last level or layer comes before its first")
	case m.Levels > uint32(bits.Len32(slices.Max(m.Size[:]))):
		return m, fmt.Errorf("it has %d levels of %v texels", m.Levels, m.Size)
	}
	return m, nil
}

func (m *Image) readLayers(f *guest.ImageLayout, words []uint32) {
	depth := f.Depth.Get(words) + 1
	if m.Dimension == texel.Dim1D || m.Dimension == texel.Array1D {
		m.Size[1] = 1
	}
	if m.Dimension == texel.Dim3D {
		m.Size[2] = depth
		return
	}
	m.FirstLayer = f.BaseArray.Get(words)
	if m.LastLayer = m.FirstLayer; m.Dimension >= texel.Cube {
		m.LastLayer = f.LastLayer().Get(words)
	}
	// The faces that a partial cube lacks need not exist, unless further levels follow them.
	if m.Layers = m.LastLayer + 1; f.LastArray.Exists() && (m.Levels > 1 || m.Layers%m.layersPerDepth() == 0) {
		m.Layers = max(m.Layers, depth*m.layersPerDepth())
	}
}

// layersPerDepth is the unit of DEPTH where that counts the layers, and LAST_ARRAY ends the view.
func (m *Image) layersPerDepth() uint32 {
	if m.Dimension == texel.Cube {
		return 6
	}
	return 1
}

// Whole describes all of an image.
func Whole(address uint64, shape texel.Shape) Image {
	if shape.Dimension == texel.CubeArray {
		shape.Dimension = texel.Cube
	}
	return Image{Address: address, Shape: shape, LastLevel: shape.Levels - 1, LastLayer: shape.Layers - 1, Selects: Natural(shape.Format)}
}

// Words encodes the descriptor.
func (m Image) Words(chip *guest.Chip) []uint32 {
	f, words := &chip.Image, make([]uint32, guest.ImageWords)
	kind, lastLevel, maxMip := firstType+uint32(slices.Index(types, m.Dimension)), m.LastLevel, m.Levels-1
	if m.Samples > 1 {
		kind = firstMultisampleType + uint32(slices.Index(types[firstMultisampleType-firstType:], m.Dimension))
		lastLevel = uint32(bits.TrailingZeros32(m.Samples))
		maxMip = lastLevel
	}
	f.BaseAddress.Put64(words, m.Address>>addressShift)
	f.Type.Put(words, kind)
	f.BaseLevel.Put(words, m.FirstLevel)
	f.LastLevel.Put(words, lastLevel)
	f.MaxMip.Put(words, maxMip)
	chip.PutImageFormat(words, m.Format.Guest())
	f.Width.Put(words, m.Size[0]-1)
	f.Pitch.Put(words, m.Size[0]-1)
	f.Height.Put(words, m.Size[1]-1)
	f.BaseArray.Put(words, m.FirstLayer)
	f.LastLayer().Put(words, m.LastLayer)
	for i, field := range f.DstSel() {
		field.Put(words, uint32(m.Selects[i]))
	}
	if m.Dimension == texel.Dim3D {
		f.Depth.Put(words, m.Size[2]-1)
	} else if f.LastArray.Exists() {
		f.Depth.Put(words, m.Layers/m.layersPerDepth()-1)
	}
	f.ResourceLevel.Put(words, 1)
	return words
}

// Span is one layer of one level.
type Span struct {
	// Guest is its offset in guest memory, and Host its offset in the order of [texel.Shape].
	Guest, Host, Bytes uint64
}

// Spans says where an image's texels lie.
func Spans(order guest.MipOrder, shape texel.Shape) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		layer := shape
		layer.Layers = 1
		for level := range shape.Levels {
			size := layer.LevelOffset(level+1) - layer.LevelOffset(level)
			for n := range uint64(shape.Layers) {
				s := Span{Host: shape.LevelOffset(level) + n*size, Bytes: size}
				if s.Guest = s.Host; order == guest.MipOrderLayersHoldLevels {
					s.Guest = n*layer.Bytes() + layer.LevelOffset(level)
				}
				if !yield(s) {
					return
				}
			}
		}
	}
}
