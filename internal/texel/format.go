// Package texel knows the formats of images and vertices, by their Vulkan names
// and by the guest's numbers, and the order of an image's texels in memory.
package texel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/guest"
)

// Number is how a channel's bits are read. The values are the guest's.
type Number guest.Num

// The kinds of number.
const (
	Unorm   = Number(guest.NumUnorm)
	Snorm   = Number(guest.NumSnorm)
	Uscaled = Number(guest.NumUscaled)
	Sscaled = Number(guest.NumSscaled)
	Uint    = Number(guest.NumUint)
	Sint    = Number(guest.NumSint)
	Float   = Number(guest.NumFloat)
	SRGB    = Number(guest.NumSRGB)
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
	// Data is the guest's data format, or zero if it has none.
	Data guest.Data
	// Order gives the component of a view, from 0 for red, that shows each channel from the lowest bit up.
	Order [4]uint8
}

// Guest gives the format in the guest's terms.
func (f Format) Guest() guest.Format { return guest.Format{Data: f.Data, Num: guest.Num(f.Number)} }

// Depth says whether the format is for depth.
func (f Format) Depth() bool {
	return strings.HasPrefix(f.Name, "D") || strings.HasPrefix(f.Name, "X8_D")
}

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
	name    string
	bits    [4]uint8
	vulkan  uint32
	data    guest.Data
	numbers []Number
	// blockBytes is the size of a compressed block, or of the part of a texel that is not plain channels.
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
	{"R8_*", [4]uint8{8}, 9, guest.Data8, ofBytes, 0},
	{"R8G8_*", [4]uint8{8, 8}, 16, guest.Data8_8, ofBytes, 0},
	{"R8G8B8_*", [4]uint8{8, 8, 8}, 23, 0, ofBytes, 0},
	{"R8G8B8A8_*", [4]uint8{8, 8, 8, 8}, 37, guest.Data8_8_8_8, ofBytes, 0},
	{"B8G8R8A8_*", [4]uint8{8, 8, 8, 8}, 44, 0, ofBytes, 0},
	{"A2R10G10B10_*_PACK32", [4]uint8{10, 10, 10, 2}, 58, 0, six, 0},
	{"A2B10G10R10_*_PACK32", [4]uint8{10, 10, 10, 2}, 64, guest.Data2_10_10_10, six, 0},
	{"R16_*", [4]uint8{16}, 70, guest.Data16, ofHalves, 0},
	{"R16G16_*", [4]uint8{16, 16}, 77, guest.Data16_16, ofHalves, 0},
	{"R16G16B16_*", [4]uint8{16, 16, 16}, 84, 0, ofHalves, 0},
	{"R16G16B16A16_*", [4]uint8{16, 16, 16, 16}, 91, guest.Data16_16_16_16, ofHalves, 0},
	{"R32_*", [4]uint8{32}, 98, guest.Data32, ofWords, 0},
	{"R32G32_*", [4]uint8{32, 32}, 101, guest.Data32_32, ofWords, 0},
	{"R32G32B32_*", [4]uint8{32, 32, 32}, 104, guest.Data32_32_32, ofWords, 0},
	{"R32G32B32A32_*", [4]uint8{32, 32, 32, 32}, 107, guest.Data32_32_32_32, ofWords, 0},
	{"R64_*", [4]uint8{64}, 110, 0, ofWords[:1], 0},
	{"B10G11R11_UFLOAT_PACK32", [4]uint8{11, 11, 10}, 122, guest.Data10_11_11, floats, 0},
	{"B5G6R5_*_PACK16", [4]uint8{5, 6, 5}, 5, guest.Data5_6_5, six[:1], 0},
	{"R4G4_*_PACK8", [4]uint8{4, 4}, 1, guest.Data4_4, six[:1], 0},
	{"B4G4R4A4_*_PACK16", [4]uint8{4, 4, 4, 4}, 3, guest.Data4_4_4_4, six[:1], 0},
	{"R5G5B5A1_*_PACK16", [4]uint8{1, 5, 5, 5}, 6, guest.Data5_5_5_1, six[:1], 0},
	{"A1R5G5B5_*_PACK16", [4]uint8{5, 5, 5, 1}, 8, guest.Data1_5_5_5, six[:1], 0},
	{"X8_D24_*_PACK32", [4]uint8{24}, 125, guest.Data8_24, six[:1], 1},
	{"E5B9G9R9_UFLOAT_PACK32", [4]uint8{}, 123, guest.Data5_9_9_9, floats, 4},
	{"D16_*", [4]uint8{16}, 124, 0, six[:1], 0},
	{"D32_*", [4]uint8{32}, 126, 0, floats, 0},
	{"D32_*_S8_UINT", [4]uint8{32}, 130, 0, floats, 0},
	{"BC1_RGBA_*_BLOCK", [4]uint8{}, 133, guest.DataBC1, colours, 8},
	{"BC2_*_BLOCK", [4]uint8{}, 135, guest.DataBC2, colours, 16},
	{"BC3_*_BLOCK", [4]uint8{}, 137, guest.DataBC3, colours, 16},
	{"BC4_*_BLOCK", [4]uint8{}, 139, guest.DataBC4, signs, 8},
	{"BC5_*_BLOCK", [4]uint8{}, 141, guest.DataBC5, signs, 16},
	{"BC6H_UFLOAT_BLOCK", [4]uint8{}, 143, guest.DataBC6, signs[:1], 16},
	{"BC6H_SFLOAT_BLOCK", [4]uint8{}, 144, guest.DataBC6, signs[1:], 16},
	{"BC7_*_BLOCK", [4]uint8{}, 145, guest.DataBC7, colours, 16},
}

var inOrder = [4]uint8{0, 1, 2, 3}

// orders has the families whose lowest bits are not red, by the start of their names.
var orders = map[string][4]uint8{
	"B8G8": {2, 1, 0, 3}, "A2R1": {2, 1, 0, 3}, "A1R5": {2, 1, 0, 3}, "R4G4": {1, 0, 2, 3}, "B4G4": {3, 0, 1, 2}, "R5G5": {3, 2, 1, 0},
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
				Order: cmp.Or(orders[row.name[:4]], inOrder),
			}
			if strings.HasSuffix(f.Name, "BLOCK") {
				f.Block = 4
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

// As finds the colour format with the same channels and another kind of number.
func (f Format) As(number Number) (Format, bool) {
	return find(func(g Format) bool { return f.Channels() > 0 && g.Bits == f.Bits && g.Number == number })
}

// Raw gives the format of unsigned integers whose texels have the same size.
func (f Format) Raw() (Format, bool) { return rawOfSize(f.Bytes) }
