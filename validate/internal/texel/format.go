// Package texel knows the formats of images and vertices, by their Vulkan names
// and by the guest's numbers, and the order of an image's texels in memory.
package texel

import (
	"slices"
	"strings"
)

// Number is how a channel's bits are read. The values are the guest's NUM_FORMAT before gfx10.
type Number uint8

// The kinds of number.
const (
	Unorm Number = iota
	Snorm
	Uscaled
	Sscaled
	Uint
	Sint
	Float Number = 7
	SRGB  Number = 9
)

// Integer says whether a shader sees integers.
func (n Number) Integer() bool { return n == Uint || n == Sint }

// Format is a layout of channels with a kind of number. The zero Format is none.
type Format struct {
	// Name is the VkFormat's name without its prefix, and Vulkan its value.
	Name   string
	Vulkan uint32
	Number Number
	// Bits gives the channels' widths from the lowest bit up. It is zero if the format is compressed.
	Bits [4]uint8
	// Bytes is the size of a texel, or of a block.
	Bytes uint32
	// Block is the side of a block in texels: 1 or 4.
	Block uint32
	// Data is the guest's DATA_FORMAT before gfx10, and Unified its FORMAT from gfx10. Zero means none.
	Data, Unified uint32
}

// Depth says whether the format is for depth.
func (f Format) Depth() bool { return strings.HasPrefix(f.Name, "D") }

// Stencil says whether the format also has a stencil part, which Bytes does not count.
func (f Format) Stencil() bool { return strings.HasSuffix(f.Name, "S8_UINT") }

// Channels counts the channels.
func (f Format) Channels() int {
	if n := slices.Index(f.Bits[:], 0); n >= 0 {
		return n
	}
	return len(f.Bits)
}

// family is formats of one layout that Vulkan numbers in a row.
type family struct {
	// name has a * for the kind of number.
	name                  string
	bits                  [4]uint8
	vulkan, data, unified uint32
	numbers               []Number
	// srgb is the unified number of the sRGB member, where it is out of line.
	srgb uint32
	// blockBytes is the size of a compressed block, or of a texel that is not plain channels.
	blockBytes uint32
}

var (
	six      = []Number{Unorm, Snorm, Uscaled, Sscaled, Uint, Sint}
	ofBytes  = append(six[:6:6], SRGB)
	ofHalves = append(six[:6:6], Float)
	ofWords  = []Number{Uint, Sint, Float}
	colours  = []Number{Unorm, SRGB}
	signs    = []Number{Unorm, Snorm}
	floats   = []Number{Float}
)

var families = []family{
	{"R8_*", [4]uint8{8}, 9, 1, 1, ofBytes, 128, 0},
	{"R8G8_*", [4]uint8{8, 8}, 16, 3, 14, ofBytes, 129, 0},
	{"R8G8B8_*", [4]uint8{8, 8, 8}, 23, 0, 0, ofBytes, 0, 0},
	{"R8G8B8A8_*", [4]uint8{8, 8, 8, 8}, 37, 10, 56, ofBytes, 130, 0},
	{"B8G8R8A8_*", [4]uint8{8, 8, 8, 8}, 44, 0, 0, ofBytes, 0, 0},
	{"A2R10G10B10_*_PACK32", [4]uint8{10, 10, 10, 2}, 58, 0, 0, six, 0, 0},
	{"A2B10G10R10_*_PACK32", [4]uint8{10, 10, 10, 2}, 64, 9, 50, six, 0, 0},
	{"R16_*", [4]uint8{16}, 70, 2, 7, ofHalves, 0, 0},
	{"R16G16_*", [4]uint8{16, 16}, 77, 5, 23, ofHalves, 0, 0},
	{"R16G16B16_*", [4]uint8{16, 16, 16}, 84, 0, 0, ofHalves, 0, 0},
	{"R16G16B16A16_*", [4]uint8{16, 16, 16, 16}, 91, 12, 65, ofHalves, 0, 0},
	{"R32_*", [4]uint8{32}, 98, 4, 20, ofWords, 0, 0},
	{"R32G32_*", [4]uint8{32, 32}, 101, 11, 62, ofWords, 0, 0},
	{"R32G32B32_*", [4]uint8{32, 32, 32}, 104, 13, 72, ofWords, 0, 0},
	{"R32G32B32A32_*", [4]uint8{32, 32, 32, 32}, 107, 14, 75, ofWords, 0, 0},
	{"R64_*", [4]uint8{64}, 110, 0, 0, ofWords[:1], 0, 0},
	{"B10G11R11_UFLOAT_PACK32", [4]uint8{11, 11, 10}, 122, 6, 36, floats, 0, 0},
	{"B5G6R5_*_PACK16", [4]uint8{5, 6, 5}, 5, 16, 133, six[:1], 0, 0},
	{"E5B9G9R9_UFLOAT_PACK32", [4]uint8{}, 123, 34, 132, floats, 0, 4},
	{"D16_*", [4]uint8{16}, 124, 0, 0, six[:1], 0, 0},
	{"D32_*", [4]uint8{32}, 126, 0, 0, floats, 0, 0},
	{"D32_*_S8_UINT", [4]uint8{32}, 130, 0, 0, floats, 0, 0},
	{"BC1_RGBA_*_BLOCK", [4]uint8{}, 133, 35, 169, colours, 0, 8},
	{"BC2_*_BLOCK", [4]uint8{}, 135, 36, 171, colours, 0, 16},
	{"BC3_*_BLOCK", [4]uint8{}, 137, 37, 173, colours, 0, 16},
	{"BC4_*_BLOCK", [4]uint8{}, 139, 38, 175, signs, 0, 8},
	{"BC5_*_BLOCK", [4]uint8{}, 141, 39, 177, signs, 0, 16},
	{"BC6H_UFLOAT_BLOCK", [4]uint8{}, 143, 40, 179, signs[:1], 0, 16},
	{"BC6H_SFLOAT_BLOCK", [4]uint8{}, 144, 40, 180, signs[1:], 0, 16},
	{"BC7_*_BLOCK", [4]uint8{}, 145, 41, 181, colours, 0, 16},
}

var formats = func() (all []Format) {
	names := map[Number]string{
		Unorm: "UNORM", Snorm: "SNORM", Uscaled: "USCALED", Sscaled: "SSCALED", Uint: "UINT", Sint: "SINT", Float: "SFLOAT", SRGB: "SRGB",
	}
	for _, row := range families {
		for i, number := range row.numbers {
			f := Format{
				Name: strings.Replace(row.name, "*", names[number], 1), Vulkan: row.vulkan + uint32(i), Number: number, Bits: row.bits,
				Bytes: row.blockBytes + uint32(row.bits[0]+row.bits[1]+row.bits[2]+row.bits[3])/8, Block: 1, Data: row.data,
			}
			if strings.HasSuffix(f.Name, "BLOCK") {
				f.Block = 4
			}
			if number == SRGB && row.srgb != 0 {
				f.Unified = row.srgb
			} else if row.unified != 0 {
				f.Unified = row.unified + uint32(i)
			}
			all = append(all, f)
		}
	}
	return all
}()

func find(match func(Format) bool) (Format, bool) {
	if i := slices.IndexFunc(formats, match); i >= 0 {
		return formats[i], true
	}
	return Format{}, false
}

// Named finds a format by its Vulkan name.
func Named(name string) (Format, bool) { return find(func(f Format) bool { return f.Name == name }) }

// Known is like [Named] for a name that the caller knows to exist.
func Known(name string) Format {
	f, _ := Named(name)
	return f
}

// Split finds a format by the guest's two numbers before gfx10.
func Split(data uint32, number Number) (Format, bool) {
	return find(func(f Format) bool { return data != 0 && f.Data == data && f.Number == number })
}

// Unified finds a format by the guest's number from gfx10.
func Unified(number uint32) (Format, bool) {
	return find(func(f Format) bool { return number != 0 && f.Unified == number })
}

// As finds the colour format with the same channels and another kind of number.
func (f Format) As(number Number) (Format, bool) {
	return find(func(g Format) bool { return f.Channels() > 0 && g.Bits == f.Bits && g.Number == number })
}

// Raw gives the format of unsigned integers whose texels have the same size.
func (f Format) Raw() (Format, bool) {
	return Named(map[uint32]string{1: "R8_UINT", 2: "R16_UINT", 4: "R32_UINT", 8: "R32G32_UINT", 16: "R32G32B32A32_UINT"}[f.Bytes])
}
