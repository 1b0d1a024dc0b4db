package descriptor

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/validate/internal/texel"
)

// Image is an image descriptor.
type Image struct {
	Address uint64
	// Shape is the whole resource, as far as the descriptor tells. It is never a CubeArray.
	texel.Shape
	// FirstLevel to LastLevel and FirstLayer to LastLayer are the view.
	FirstLevel, LastLevel, FirstLayer, LastLayer uint32
	Selects                                      [4]Select
}

var (
	imageAddress    = field{0, 40}
	imageFirstLevel = field{108, 4}
	imageLastLevel  = field{112, 4}
	imageType       = field{124, 4}
	imageDepth      = field{128, 13}
)

// imageFields are those that move between generations. A field that one lacks has no bits.
type imageFields struct{ data, number, unified, width, height, pitch, firstLayer, lastLayer, maxMip field }

func fieldsOf(generation int) imageFields {
	if generation >= 10 {
		return imageFields{
			unified: field{52, 9}, width: field{62, 14}, height: field{78, 14}, firstLayer: field{144, 13}, lastLayer: imageDepth, maxMip: field{164, 4},
		}
	}
	f := imageFields{
		data: field{52, 6}, number: field{58, 4}, width: field{64, 14}, height: field{78, 14}, pitch: field{141, 14},
		firstLayer: field{160, 13}, lastLayer: field{173, 13},
	}
	if generation == 9 {
		f.lastLayer, f.maxMip = imageDepth, field{188, 4}
	}
	return f
}

// types lists the dimensions from TYPE 8 on. The last two are multisampled.
var types = []texel.Dimension{texel.Dim1D, texel.Dim2D, texel.Dim3D, texel.Cube, texel.Array1D, texel.Array2D, texel.Dim2D, texel.Array2D}

const firstType, firstMultisampleType = 8, 14

// IsImage says whether a descriptor's type is that of an image. One of zeros is not.
func IsImage(words []uint32) bool { return imageType.word(words) >= firstType }

// ReadImage decodes a descriptor for which [IsImage] holds.
func ReadImage(generation int, words []uint32) (Image, error) {
	f, kind := fieldsOf(generation), imageType.word(words)
	m := Image{Address: imageAddress.get(words) << 8, FirstLevel: imageFirstLevel.word(words), LastLevel: imageLastLevel.word(words)}
	m.Shape = texel.Shape{Dimension: types[kind%firstType], Size: [3]uint32{f.width.word(words) + 1, f.height.word(words) + 1, 1}, Layers: 1, Samples: 1}
	for i := range m.Selects {
		m.Selects[i] = Select(selectField(i).word(words))
	}
	m.Levels = max(m.LastLevel, f.maxMip.word(words)) + 1
	if kind >= firstMultisampleType {
		m.Samples, m.Levels, m.FirstLevel, m.LastLevel = 1<<m.LastLevel, 1, 0, 0
	}
	m.readLayers(generation, words)
	var ok bool
	if generation >= 10 {
		if m.Format, ok = texel.Unified(f.unified.word(words)); !ok {
			return m, fmt.Errorf("its format %d has no counterpart in Vulkan", f.unified.word(words))
		}
	} else if m.Format, ok = texel.Split(f.data.word(words), texel.Number(f.number.word(words))); !ok {
		return m, fmt.Errorf("its data format %d with number format %d has no counterpart in Vulkan", f.data.word(words), f.number.word(words))
	}
	switch {
	case m.FirstLevel > m.LastLevel || m.FirstLayer > m.LastLayer:
		return m, errors.New("its last level or layer comes before its first")
	case m.Levels > uint32(bits.Len32(slices.Max(m.Size[:]))):
		return m, fmt.Errorf("it has %d levels of %v texels", m.Levels, m.Size)
	}
	return m, nil
}

func (m *Image) readLayers(generation int, words []uint32) {
	f, depth := fieldsOf(generation), imageDepth.word(words)+1
	if m.Dimension == texel.Dim1D || m.Dimension == texel.Array1D {
		m.Size[1] = 1
	}
	if m.Dimension == texel.Dim3D {
		m.Size[2] = depth
		return
	}
	m.FirstLayer = f.firstLayer.word(words)
	if m.LastLayer = m.FirstLayer; m.Dimension >= texel.Cube {
		m.LastLayer = f.lastLayer.word(words)
	}
	if m.Layers = m.LastLayer + 1; generation < 9 {
		m.Layers = max(m.Layers, depth*m.layersPerDepth())
	}
}

// layersPerDepth is the unit of the depth field before gfx9.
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
func (m Image) Words(generation int) []uint32 {
	f, words := fieldsOf(generation), make([]uint32, 8)
	kind, lastLevel, maxMip := uint32(firstType+slices.Index(types, m.Dimension)), m.LastLevel, m.Levels-1
	if m.Samples > 1 {
		kind = uint32(firstMultisampleType + slices.Index(types[firstMultisampleType-firstType:], m.Dimension))
		lastLevel = uint32(bits.TrailingZeros32(m.Samples))
		maxMip = lastLevel
	}
	imageAddress.putWide(words, m.Address>>8)
	imageType.put(words, kind)
	imageFirstLevel.put(words, m.FirstLevel)
	imageLastLevel.put(words, lastLevel)
	f.maxMip.put(words, maxMip)
	f.data.put(words, m.Format.Data)
	f.number.put(words, uint32(m.Format.Number))
	f.unified.put(words, m.Format.Unified)
	f.width.put(words, m.Size[0]-1)
	f.pitch.put(words, m.Size[0]-1)
	f.height.put(words, m.Size[1]-1)
	f.firstLayer.put(words, m.FirstLayer)
	f.lastLayer.put(words, m.LastLayer)
	for i, s := range m.Selects {
		selectField(i).put(words, uint32(s))
	}
	if m.Dimension == texel.Dim3D {
		imageDepth.put(words, m.Size[2]-1)
	} else if generation < 9 {
		imageDepth.put(words, m.Layers/m.layersPerDepth()-1)
	}
	if generation >= 10 {
		field{95, 1}.put(words, 1) // RESOURCE_LEVEL
	}
	return words
}

// Span is one layer of one level.
type Span struct {
	// Guest is its offset in guest memory, and Host its offset in the order of [texel.Shape].
	Guest, Host, Bytes uint64
}

// Spans says where an image's texels lie. The order is the one for which a
// descriptor gives the strides: from gfx9 each layer holds its levels, and
// before, each level holds its layers.
func Spans(generation int, shape texel.Shape) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		layer := shape
		layer.Layers = 1
		for level := range shape.Levels {
			size := layer.LevelOffset(level+1) - layer.LevelOffset(level)
			for n := range uint64(shape.Layers) {
				s := Span{Host: shape.LevelOffset(level) + n*size, Bytes: size}
				if s.Guest = s.Host; generation >= 9 {
					s.Guest = n*layer.Bytes() + layer.LevelOffset(level)
				}
				if !yield(s) {
					return
				}
			}
		}
	}
}
