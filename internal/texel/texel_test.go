package texel

import (
	"bytes"
	"encoding/hex"
	"math"
	"testing"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

// The numbers are those of the Vulkan specification, and of the Vega and RDNA 2 manuals.
func TestFormatNumbers(t *testing.T) {
	for name, want := range map[string][4]uint32{
		"R8_SRGB": {15, 1, 1, 128}, "R8G8B8A8_SINT": {42, 4, 10, 61}, "R8G8B8A8_SRGB": {43, 4, 10, 130}, "R16G16_SFLOAT": {83, 4, 5, 29},
		"A2B10G10R10_UINT_PACK32": {68, 4, 9, 54}, "R16G16B16A16_SFLOAT": {97, 8, 12, 71}, "R32G32B32A32_SFLOAT": {109, 16, 14, 77},
		"B10G11R11_UFLOAT_PACK32": {122, 4, 6, 36}, "BC1_RGBA_SRGB_BLOCK": {134, 8, 35, 170}, "BC7_UNORM_BLOCK": {145, 16, 41, 181},
	} {
		f := Known(name)
		formats := guest.Of(isa.GFX1030).Formats
		number := formats.Number(f.Guest())
		split, _ := FromGuest(f.Guest())
		unified, _ := FromGuest(formats.At(number))
		if got := [4]uint32{f.Vulkan, f.Bytes, uint32(f.Data), number}; got != want || split != f || unified != f {
			t.Errorf("%s has %v, want %v; its numbers give %s and %s", name, got, want, split.Name, unified.Name)
		}
	}
}

func TestTexels(t *testing.T) {
	for _, c := range []struct {
		format, bytes string
		value         Value
	}{
		{"R16G16B16A16_SFLOAT", "003c00c0ff7b0100", Value{1, -2, 65504, 0x1p-24}},
		{"R16_SFLOAT", "00fc", Value{math.Inf(-1)}},
		{"B10G11R11_UFLOAT_PACK32", "c0032070", Value{1, 2, 0.5}},
		{"B8G8R8A8_UNORM", "ff003300", Value{0.2, 0, 1, 0}},
		{"A2B10G10R10_SNORM_PACK32", "ff050840", Value{1, -1, 0, 1}},
		{"B4G4R4A4_UNORM_PACK16", "0f30", Value{0, 0, 0.2, 1}},
		{"A1R5G5B5_UNORM_PACK16", "1f80", Value{0, 0, 1, 1}},
		{"R5G5B5A1_UNORM_PACK16", "01f8", Value{1, 0, 0, 1}},
		{"R4G4_UNORM_PACK8", "f3", Value{1, 0.2}},
		{"R16G16_SSCALED", "feff0300", Value{-2, 3}},
		{"R32G32_UINT", "ffffffff01000000", Value{math.MaxUint32, 1}},
	} {
		f := Known(c.format)
		want, _ := hex.DecodeString(c.bytes)
		if data, value := f.Append(nil, c.value), f.Decode(want); !bytes.Equal(data, want) || value != c.value {
			t.Errorf("%s: got %x and %v, want %x and %v", c.format, data, value, want, c.value)
		}
	}
}

func TestEveryHalfSurvives(t *testing.T) {
	for bits := range uint64(1 << 16) {
		if v := DecodeChannel(Float, 16, bits); !math.IsNaN(v) && EncodeChannel(Float, 16, v) != bits {
			t.Fatalf("%#04x is %v, which becomes %#04x", bits, v, EncodeChannel(Float, 16, v))
		}
	}
}

func TestBlocksRoundUp(t *testing.T) {
	s := Shape{Format: Known("BC1_RGBA_UNORM_BLOCK"), Size: [3]uint32{10, 4, 1}, Layers: 2, Levels: 3, Samples: 1}
	if want := uint64(2 * 8 * (3 + 2 + 1)); s.Bytes() != want {
		t.Errorf("got %d bytes, want %d", s.Bytes(), want)
	}
}
