package roundtrip

import (
	"fmt"
	"math"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

// width and height are those of targets and of most images.
const width, height = 64, 48

// storageFormats names the formats in the order of [spirv.ImageFormat].
var storageFormats = []string{
	"", "R32G32B32A32_SFLOAT", "R16G16B16A16_SFLOAT", "R32_SFLOAT", "R8G8B8A8_UNORM", "R8G8B8A8_SNORM", "R32G32_SFLOAT", "R16G16_SFLOAT",
	"B10G11R11_UFLOAT_PACK32", "R16_SFLOAT", "R16G16B16A16_UNORM", "A2B10G10R10_UNORM_PACK32", "R16G16_UNORM", "R8G8_UNORM", "R16_UNORM",
	"R8_UNORM", "R16G16B16A16_SNORM", "R16G16_SNORM", "R8G8_SNORM", "R16_SNORM", "R8_SNORM", "R32G32B32A32_SINT", "R16G16B16A16_SINT",
	"R8G8B8A8_SINT", "R32_SINT", "R32G32_SINT", "R16G16_SINT", "R8G8_SINT", "R16_SINT", "R8_SINT", "R32G32B32A32_UINT", "R16G16B16A16_UINT",
	"R8G8B8A8_UINT", "R32_UINT", "A2B10G10R10_UINT_PACK32", "R32G32_UINT", "R16G16_UINT", "R8G8_UINT", "R16_UINT", "R8_UINT",
}

// sampledFormats lists the formats for an image that does not state one.
var sampledFormats = map[texel.Number][]string{
	texel.Float: {"R8G8B8A8_UNORM", "R16G16B16A16_SFLOAT", "R32G32B32A32_SFLOAT"},
	texel.Uint:  {"R8G8B8A8_UINT", "R16G16B16A16_UINT", "R32G32B32A32_UINT"},
	texel.Sint:  {"R8G8B8A8_SINT", "R16G16B16A16_SINT", "R32G32B32A32_SINT"},
}

func (s *scene) imageShape(t *source.Type) (texel.Shape, error) {
	m, choices := t.Image, sampledFormats[t.Elem.Number]
	shape := texel.Shape{Dimension: texel.Dim2D, Size: [3]uint32{width, height, 1}, Layers: 1, Levels: smallIntegers, Samples: 1}
	switch {
	case int(m.Format) >= len(storageFormats) || choices == nil:
		return shape, fmt.Errorf("no image can be made of the format %v", m.Format)
	case m.Depth:
		shape.Format = texel.Known("D32_SFLOAT")
	case m.Format != spirv.ImageFormatUnknown:
		shape.Format = texel.Known(storageFormats[m.Format])
	default:
		shape.Format = texel.Known(choices[s.random.IntN(len(choices))])
	}
	switch m.Dim {
	case spirv.Dim1D:
		shape.Dimension, shape.Size[1] = texel.Dim1D, 1
	case spirv.Dim2D:
	case spirv.Dim3D:
		shape.Dimension, shape.Size[2], shape.Levels = texel.Dim3D, 16, 2
	case spirv.DimCube:
		shape.Dimension, shape.Size, shape.Layers = texel.Cube, [3]uint32{16, 16, 1}, 6
	case spirv.DimBuffer:
		shape.Dimension, shape.Size, shape.Levels = texel.Dim1D, [3]uint32{openLength, 1, 1}, 1
	default:
		return shape, fmt.Errorf("no image can be made of the dimension %v", m.Dim)
	}
	if m.Arrayed {
		arrays := map[texel.Dimension]texel.Dimension{texel.Dim1D: texel.Array1D, texel.Dim2D: texel.Array2D, texel.Cube: texel.CubeArray}
		shape.Dimension, shape.Layers = arrays[shape.Dimension], shape.Layers*smallIntegers
	}
	if m.Multisample {
		shape.Samples = 4
	}
	if m.Multisample || m.Storage {
		shape.Levels = 1
	}
	return shape, nil
}

// fillImage gives each plane of each level waves of its own with some noise, so
// that a wrong level, layer or texel shows. Integers reach past the last layer.
func (s *scene) fillImage(b *block, t *source.Type) error {
	shape, err := s.imageShape(t)
	if err != nil {
		return err
	}
	b.shape, b.data = &shape, make([]byte, 0, shape.Bytes())
	for level := range shape.Levels {
		size := shape.LevelSize(level)
		for range size[2] * shape.Layers * shape.Samples {
			var waves [4]struct{ x, y, phase float64 }
			for c := range waves {
				waves[c].x, waves[c].y, waves[c].phase = s.whole(1, 3)/float64(size[0]), s.whole(0, 3)/float64(size[1]), s.between(0, 1)
			}
			for i := range size[0] * size[1] {
				var v texel.Value
				for c, w := range waves[:shape.Format.Channels()] {
					if shape.Format.Number.Integer() {
						v[c] = s.whole(0, smallIntegers+2)
					} else {
						v[c] = 0.5 + 0.42*math.Sin(2*math.Pi*(w.x*float64(i%size[0])+w.y*float64(i/size[0])+w.phase)) + s.between(-0.07, 0.07)
					}
				}
				b.data = shape.Format.Append(b.data, v)
			}
		}
	}
	b.listTexels()
	return nil
}

func (b *block) listTexels() {
	b.cells = nil
	for offset := 0; offset < len(b.data) && b.written; offset += int(b.shape.Format.Bytes) {
		b.cells = append(b.cells, cell{uint32(offset), &b.shape.Format})
	}
}

func (s *scene) sampling(number texel.Number, compare bool) vulkan.Sampling {
	linear := number == texel.Float
	state := vulkan.Sampling{
		MagLinear: linear, MinLinear: linear, MipLinear: linear, MaxLOD: 15, Integer: !linear, Compare: compare, Comparison: vulkan.LessOrEqual,
	}
	for axis := range state.Wrap {
		state.Wrap[axis] = []vulkan.Wrap{vulkan.Repeat, vulkan.Repeat, vulkan.MirroredRepeat, vulkan.ClampToEdge}[s.random.IntN(4)]
	}
	return state
}
