package runner

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/internal/cabi/plainc"
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/descriptor"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// cImage is a wavelift_image.
type cImage struct {
	StructSize                                                  uintptr
	Address                                                     uint64
	Tiling, Pitch, BlockBytes, BlockSide, DataFormat, NumFormat uint32
	Type                                                        vk.ImageType
	Flags                                                       vk.ImageCreateFlags
	Usage                                                       vk.ImageUsageFlags
	Format                                                      uint32
	Size                                                        [3]uint32
	Levels, Layers, Samples                                     uint32
	ViewType                                                    vk.ImageViewType
	Swizzle                                                     [4]vulkan.Swizzle
	Aspect                                                      vk.ImageAspectFlags
	BaseLevel, LevelCount, BaseLayer, LayerCount                uint32
	MinLOD                                                      float32
}

// cSampler is a wavelift_sampler.
type cSampler struct {
	StructSize                       uintptr
	Mag, Min                         vk.Filter
	Mip                              vk.SamplerMipmapMode
	Wrap                             [3]vulkan.Wrap
	Bias, MinLOD, MaxLOD, Anisotropy float32
	Compare                          vk.Bool32
	Comparison                       vulkan.Comparison
	Reduction                        vulkan.Reduction
	Border                           vk.BorderColor
	CustomBorder, BorderIndex        uint32
	Seams                            vk.Bool32
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomImage is mostly a descriptor that makes sense, with a few bits changed.
func randomImage(random *rand.Rand, chip *guest.Chip, formats []texel.Format) (d plainc.Descriptor) {
	side := 1 + random.Uint32N(300)
	shape := texel.Shape{
		Format: oneOf(random, formats...), Dimension: texel.Dimension(random.IntN(int(texel.CubeArray))),
		Size: [3]uint32{side, oneOf(random, 1, side, side, 77), oneOf[uint32](random, 1, 6, 9)}, Levels: oneOf[uint32](random, 1, 1, 2, 5),
		Layers: oneOf[uint32](random, 1, 1, 6, 13), Samples: 1,
	}
	if shape.Dimension == texel.Dim2D || shape.Dimension == texel.Array2D {
		shape.Samples = oneOf[uint32](random, 1, 1, 4)
	}
	m := descriptor.Whole(random.Uint64(), shape)
	m.FirstLevel, m.FirstLayer = random.Uint32N(shape.Levels), oneOf(random, 0, random.Uint32N(shape.Layers))
	for i := range m.Selects {
		m.Selects[i] = guest.Select(random.IntN(8))
	}
	copy(d[:], m.Words(chip))
	for range oneOf(random, 0, 0, 2, 8, 200) {
		d[random.IntN(len(d))] ^= 1 << random.IntN(32)
	}
	return d
}

// imageInGo asks the runner what it would create and bind.
func imageInGo(arch isa.Arch, r *reflection.Reflection, d plainc.Descriptor) (want cImage, err error) {
	var a attempt
	chip, entry, s := guest.Of(arch), &r.Bindings[0], &stage{launch: &launch{Program: &program.Program{}}}
	s.Context.Arch, s.Reflection = arch, *r
	if err := a.counterpart(&binding{stage: s}, entry, d[:], make([]vulkan.Element, reflection.MaxLevels)); err != nil || a.images == nil {
		return want, err
	}
	m, format := a.images[0], chip.ImageFormat(d[:])
	w := m.views[0].window
	if w.Usage == vulkan.Storage {
		w.Levels = uint32(len(m.views))
	}
	want = cImage{
		Address: m.address, Tiling: chip.Image.TilingIndex.Get(d[:]) + chip.Image.SwizzleMode.Get(d[:]),
		BlockBytes: w.Format.Bytes, BlockSide: w.Format.Block, DataFormat: uint32(format.Data), NumFormat: uint32(format.Num),
		Type:  map[texel.Dimension]vk.ImageType{texel.Array1D: vk.ImageType1D, texel.Array2D: vk.ImageType2D, texel.CubeArray: vk.ImageType2D, texel.Dim3D: vk.ImageType3D}[m.Dimension],
		Flags: vk.ImageCreateMutableFormatBit, Usage: m.usage, Format: w.Format.Vulkan, Size: m.Size, Levels: m.Levels, Layers: m.Layers, Samples: m.Samples,
		ViewType: vk.ImageViewType(w.Dimension), Swizzle: w.Swizzle, Aspect: vk.ImageAspectColorBit,
		BaseLevel: w.FirstLevel, LevelCount: w.Levels, BaseLayer: w.FirstLayer, LayerCount: w.Layers, MinLOD: w.MinLOD,
	}
	if chip.Image.Pitch.Exists() {
		want.Pitch = chip.Image.Pitch.Get(d[:]) + 1
	}
	if w.Format.Depth() {
		want.Flags, want.Aspect = 0, vk.ImageAspectDepthBit
	}
	if m.Dimension == texel.CubeArray {
		want.Flags |= vk.ImageCreateCubeCompatibleBit
	}
	return want, nil
}

func samplerInGo(chip *guest.Chip, b *reflection.Binding, d plainc.Descriptor) (want cSampler, err error) {
	state, err := descriptor.ReadSampler(chip, d[:guest.SamplerWords])
	isCustom := state.Border == vulkan.CustomBorder
	if isCustom {
		state.Border = vulkan.TransparentBlack
	}
	state.Compare, state.Integer = b.Compare, b.Integer
	info, reduction := state.CreateInfo()
	want = cSampler{
		Mag: info.MagFilter, Min: info.MinFilter, Mip: info.MipmapMode, Wrap: [3]vulkan.Wrap{info.AddressModeU, info.AddressModeV, info.AddressModeW},
		Bias: info.MipLodBias, MinLOD: info.MinLod, MaxLOD: info.MaxLod, Anisotropy: max(info.MaxAnisotropy, 1),
		Compare: info.CompareEnable, Comparison: info.CompareOp, Reduction: reduction, Border: info.BorderColor, Seams: vk.Bool(state.Seams),
	}
	if isCustom {
		want.CustomBorder, want.BorderIndex = 1, chip.Sampler.BorderColorPtr.Get(d[:])
	}
	return want, err
}

// agree compares the two languages, and reports whether the descriptor has a counterpart.
func agree[T comparable](t *testing.T, r *reflection.Reflection, d plainc.Descriptor, want, got T, err error, failure cabi.Address) bool {
	t.Helper()
	if (err == nil) != (failure == 0) || err == nil && want != got {
		t.Fatalf("%s, %08x in %+v\nGo: %v\nC: %s\n(-Go +C):\n%s", r.Arch, d, r.Bindings, err, failure.Text("the failure"), cmp.Diff(want, got))
	}
	return err == nil
}

func TestCDecodesDescriptorsAsTheRunnerDoes(t *testing.T) {
	var (
		decodeImage   func(r, b cabi.Address, d *plainc.Descriptor, image *cImage) cabi.Address
		decodeSampler func(r, b cabi.Address, d *plainc.Descriptor, sampler *cSampler) cabi.Address
	)
	l := plainc.Build(t)
	l.Bind(&decodeImage, "wavelift_decode_image")
	l.Bind(&decodeSampler, "wavelift_decode_sampler")
	random, formats, dims := rand.New(rand.NewPCG(1, 2)), slices.Collect(texel.Counterparts()), []reflection.Dim{
		reflection.Dim1D, reflection.Dim2D, reflection.Dim3D, reflection.DimCube,
		reflection.Dim1DArray, reflection.Dim2DArray, reflection.Dim2DMSAA, reflection.Dim2DMSAAArray,
	}
	const rounds = 15_000
	outcomes := map[[2]bool]int{}
	for range rounds {
		arch, rarely := oneOf(random, isa.Archs()[:isa.GFX1200]...), func() bool { return random.IntN(5) == 0 }
		image := reflection.Binding{Kind: reflection.SampledImage, View: reflection.View{Dim: oneOf(random, dims...), Raw: rarely()}, Offsets: []uint32{4, 8}}
		sampler := reflection.Binding{Kind: reflection.Sampler, Compare: rarely(), Integer: rarely(), Offsets: []uint32{oneOf[uint32](random, 8, 12)}}
		image.Compared, image.View.Gamma = sampler.Compare, oneOf(random, "", "", reflection.GammaSRGB, reflection.GammaLinear)
		if rarely() {
			image.Kind, image.Offsets = reflection.StorageImage, []uint32{16}
		}
		if image.View.Raw {
			image.View.AtomicBits, image.Offsets = oneOf[uint32](random, 0, 0, 32, 64), []uint32{16}
		}
		r := &reflection.Reflection{Arch: arch.String(), Bindings: []reflection.Binding{image, sampler}}
		l.Writer = cabi.NewWriter()
		whole, bindings := l.Reflection(r)

		d, m := randomImage(random, guest.Of(arch), formats), cImage{StructSize: unsafe.Sizeof(cImage{}), Format: 1}
		failure := decodeImage(whole, bindings[0], &d, &m)
		wantImage, err := imageInGo(arch, r, d)
		wantImage.StructSize = m.StructSize
		outcomes[[2]bool{true, agree(t, r, d, wantImage, m, err, failure)}]++

		d, s := plainc.Descriptor{random.Uint32(), random.Uint32(), random.Uint32(), random.Uint32()}, cSampler{StructSize: unsafe.Sizeof(cSampler{})}
		failure = decodeSampler(whole, bindings[1], &d, &s)
		wantSampler, err := samplerInGo(guest.Of(arch), &sampler, d)
		wantSampler.StructSize = s.StructSize
		outcomes[[2]bool{false, agree(t, r, d, wantSampler, s, err, failure)}]++
		runtime.KeepAlive(l.Writer)
	}
	for _, count := range outcomes {
		if len(outcomes) != 4 || count < rounds/10 {
			t.Errorf("the cases are one-sided: %v", outcomes)
		}
	}
}
