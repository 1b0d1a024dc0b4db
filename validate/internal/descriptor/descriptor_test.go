package descriptor

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// The words of images and samplers are worked out from the manuals' tables.
func TestImages(t *testing.T) {
	want := Whole(0x12_3456_7800, texel.Shape{Format: texel.Known("R16G16_SFLOAT"), Dimension: texel.Array2D, Size: [3]uint32{64, 48, 1}, Layers: 5, Levels: 4, Samples: 1})
	want.FirstLevel, want.FirstLayer = 1, 2
	for arch, words := range map[isa.Arch][]uint32{
		isa.GFX700:  {0x12345678, 0x1c500000, 0x000bc03f, 0xd003122c, 0x0007e004, 0x00008002, 0, 0},
		isa.GFX900:  {0x12345678, 0x1c500000, 0x000bc03f, 0xd003122c, 0x0007e004, 0x30000002, 0, 0},
		isa.GFX1030: {0x12345678, 0xc1d00000, 0x800bc00f, 0xd003122c, 0x00020004, 0x00000030, 0, 0},
	} {
		if got, err := ReadImage(guest.Of(arch), words); err != nil || got != want {
			t.Errorf("%v: got %+v, %v\nwant %+v", arch, got, err, want)
		}
		if got := want.Words(guest.Of(arch)); !slices.Equal(got, words) {
			t.Errorf("%v: got %08x, want %08x", arch, got, words)
		}
	}
}

func TestBadImages(t *testing.T) {
	for want, words := range map[string][]uint32{
		"format 300":   {0, 300 << 20, 0, 0x90000000},
		"3 levels":     {0, 56 << 20, 0, 0x90020000},
		"comes before": {0, 56 << 20, 0, 0x90001000},
	} {
		if _, err := ReadImage(guest.Of(isa.GFX1030), words); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSpans(t *testing.T) {
	shape := texel.Shape{Format: texel.Known("R8_UNORM"), Size: [3]uint32{2, 2, 1}, Layers: 2, Levels: 2, Samples: 1}
	for arch, want := range map[isa.Arch][]Span{
		isa.GFX803: {{0, 0, 4}, {4, 4, 4}, {8, 8, 1}, {9, 9, 1}},
		isa.GFX900: {{0, 0, 4}, {5, 4, 4}, {4, 8, 1}, {9, 9, 1}},
	} {
		if got := slices.Collect(Spans(guest.Of(arch).MipOrder, shape)); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", arch, got, want)
		}
	}
}

func TestSamplers(t *testing.T) {
	words := []uint32{0x0000378a, 0x00400080, 0x08e03f00, 0x80000000}
	want := vulkan.Sampling{
		MinLinear: true, MipLinear: true, Wrap: [3]vulkan.Wrap{vulkan.ClampToEdge, vulkan.MirroredRepeat, vulkan.ClampToBorder},
		Bias: -1, MinLOD: 0.5, MaxLOD: 4, Anisotropy: 8, Comparison: vulkan.LessOrEqual, Border: vulkan.OpaqueWhite,
	}
	if got, err := ReadSampler(guest.Of(isa.GFX1030), words); err != nil || got != want {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	if got := SamplerWords(guest.Of(isa.GFX1030), want); !slices.Equal(got, words) {
		t.Errorf("got %08x, want %08x", got, words)
	}
	if got, err := ReadSampler(guest.Of(isa.GFX1030), []uint32{4, 0, 0, 3 << 30}); err != nil || got.Wrap[0] != vulkan.ClampToBorder || got.Border != vulkan.CustomBorder {
		t.Errorf("half a border from the table gives %+v, %v", got, err)
	}
	if _, err := ReadSampler(guest.Of(isa.GFX1030), []uint32{3 << 29, 0, 0, 0}); err == nil {
		t.Error("a reserved filter mode gives no error")
	}
}

// The last words are those that RADV writes for vertex buffers.
func TestBuffers(t *testing.T) {
	b := Buffer{Address: 0x12_3456_7890, Stride: 16, Bytes: 160, Format: texel.Known("R32_UINT"), Selects: [4]guest.Select{4, 5, 6, 7}}
	for arch, want := range map[isa.Arch][]uint32{
		isa.GFX700: {0x34567890, 0x100012, 10, 0x24fac}, isa.GFX803: {0x34567890, 0x100012, 160, 0x24fac},
		isa.GFX1030: {0x34567890, 0x100012, 10, 0x11014fac},
	} {
		if got := b.Words(guest.Of(arch)); !slices.Equal(got, want) {
			t.Errorf("%v: got %08x, want %08x", arch, got, want)
		}
	}
}
