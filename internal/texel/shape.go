package texel

// Dimension is the kind of an image or of a view. The values are those of VkImageViewType.
type Dimension uint32

// The dimensions.
const (
	Dim1D Dimension = iota
	Dim2D
	Dim3D
	Cube
	Array1D
	Array2D
	CubeArray
)

// Arrayed says whether a shader gives a layer.
func (d Dimension) Arrayed() bool { return d >= Array1D }

// Shape is an image's format and sizes, none of them zero. Its texels are
// linear and tightly packed: levels hold layers, layers hold a plane for each
// sample or each slice, and planes hold rows. A cube has six layers.
type Shape struct {
	Format    Format
	Dimension Dimension
	// Size is the width, height and depth of level 0.
	Size                    [3]uint32
	Layers, Levels, Samples uint32
}

// LevelSize gives a level's width, height and depth.
func (s Shape) LevelSize(level uint32) [3]uint32 {
	return [3]uint32{max(s.Size[0]>>level, 1), max(s.Size[1]>>level, 1), max(s.Size[2]>>level, 1)}
}

// LevelOffset gives the bytes before a level.
func (s Shape) LevelOffset(level uint32) (offset uint64) {
	for l := range level {
		size, block := s.LevelSize(l), s.Format.Block
		plane := uint64((size[0]+block-1)/block) * uint64((size[1]+block-1)/block) * uint64(s.Format.Bytes)
		offset += plane * uint64(size[2]) * uint64(s.Layers) * uint64(s.Samples)
	}
	return offset
}

// Bytes gives the size of all levels.
func (s Shape) Bytes() uint64 { return s.LevelOffset(s.Levels) }
