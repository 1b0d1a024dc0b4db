package image

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// texFormat is a format in the numbers of the manuals.
type texFormat struct{ unified, data, number, words uint32 }

var (
	texFloat4 = texFormat{77, 14, 7, 4}
	texUint4  = texFormat{75, 14, 4, 4}
	texSint4  = texFormat{76, 14, 5, 4}
	texFloat  = texFormat{22, 4, 7, 1}
	texUint   = texFormat{20, 4, 4, 1}
	texUint2  = texFormat{62, 11, 4, 2}
	texUnorm8 = texFormat{56, 10, 0, 1}
)

// texImage is an image whose every word tells where it lies. Depth counts slices or layers.
type texImage struct {
	dim                                  isa.Dim
	format                               texFormat
	width, height, depth, levels, sample int
	// baseLevel and baseLayer start the view.
	baseLevel, baseLayer int
	// scale, if not zero, multiplies floats, so that they can be depths.
	scale float32
	// selects, if not empty, is DST_SEL, such as "zyx1".
	selects string
}

const texAddress = 0x4000_0000

func (m texImage) size(level int) (width, height, depth int) {
	if depth = m.depth; m.dim == isa.Dim3D {
		depth = max(depth>>level, 1)
	}
	return max(m.width>>level, 1), max(m.height>>level, 1), depth * max(m.sample, 1)
}

// index returns the number of a texel's first word, or -1 if the view has no such texel.
func (m texImage) index(level, x, y, z int) int {
	level, z = level+m.baseLevel, z+m.baseLayer
	width, height, depth := m.size(level)
	if min(x, y, z-m.baseLayer, level-m.baseLevel) < 0 || level >= m.levels || x >= width || y >= height || z >= depth {
		return -1
	}
	n := (z*height+y)*width + x
	for l := range level {
		width, height, depth = m.size(l)
		n += width * height * depth
	}
	return n * int(m.format.words)
}

func (m texImage) word(index int) uint32 {
	switch m.format {
	case texFloat4, texFloat:
		return math.Float32bits(float32(index+1) * cmp.Or(m.scale, 1))
	case texSint4:
		return uint32(-index - 1)
	}
	return uint32(index + 1)
}

// texel is what a load of all four components gives.
func (m texImage) texel(level, x, y, z int) (all [4]uint32) {
	for i, at := 0, m.index(level, x, y, z); at >= 0 && i < int(m.format.words); i++ {
		all[i] = m.word(at + i)
	}
	return all
}

func (m texImage) contents() (words []uint32) {
	for level := range m.levels {
		width, height, depth := m.size(level)
		for range width * height * depth * int(m.format.words) {
			words = append(words, m.word(len(words)))
		}
	}
	return words
}

// inMemory returns the index of each word in memory. From gfx9 a layer holds its levels, and before it a level its layers.
func (m texImage) inMemory(arch isa.Arch) (order []int) {
	layers := m.depth
	if arch.Generation() < 9 || m.dim == isa.Dim3D {
		layers = 1
	}
	for layer := range layers {
		first := 0
		for level := range m.levels {
			width, height, depth := m.size(level)
			words := width * height * depth * int(m.format.words)
			for i := range words / layers {
				order = append(order, first+words/layers*layer+i)
			}
			first += words
		}
	}
	return order
}

// descriptor lays the fields out as the manuals' tables do.
func (m texImage) descriptor(arch isa.Arch) []uint32 {
	width, last, top := uint32(m.width-1), uint32(m.depth-1), uint32(m.levels-1)
	if m.sample > 1 {
		top = uint32(bits.TrailingZeros(uint(m.sample)))
	}
	selects := [...]uint32{1: 4 | 1<<9, 2: 4 | 5<<3 | 1<<9, 4: 0xfac}[m.format.words]
	if m.format == texUnorm8 {
		selects = 0xfac
	}
	for i, letter := range m.selects {
		selects = selects&^(7<<(3*i)) | uint32(strings.IndexRune("01??xyzw", letter))<<(3*i)
	}
	w := []uint32{texAddress >> 8, 0, uint32(m.height-1) << 14, selects | uint32(m.baseLevel)<<12 | top<<16 | (8+uint32(m.dim))<<28, last, 0, 0, 0}
	if arch.Generation() >= 11 {
		format := map[texFormat]uint32{texFloat4: 63, texUint4: 61, texSint4: 62, texFloat: 22, texUint: 20, texUint2: 48, texUnorm8: 42}[m.format]
		format = cmp.Or(format, 32) // 10_10_10_2
		if w[1], w[2], w[4] = top<<16|format<<20|width<<30, w[2]|width>>2, last|uint32(m.baseLayer)<<16; arch.Generation() >= 12 {
			w[1], w[3] = top<<12|format<<17|uint32(m.baseLevel)<<25|width<<30, selects|top<<15|(8+uint32(m.dim))<<28
		}
		return w
	}
	if arch.Generation() >= 10 {
		w[1], w[2], w[4], w[5] = m.format.unified<<20|width<<30, w[2]|width>>2|1<<31, last|uint32(m.baseLayer)<<16, top<<4
		return w
	}
	w[1], w[2], w[4], w[5] = m.format.data<<20|m.format.number<<26, w[2]|width, last|width<<13, uint32(m.baseLayer)
	if arch.Generation() == 9 {
		w[5] |= top << 28
	} else if w[5] |= last << 13; m.dim == isa.DimCube {
		w[4] = last/6 | width<<13
	}
	return w
}

// Samplers that wrap, take the nearest texel of the nearest level, and compare with "less".
var (
	texPoint        = []uint32{1 << 12, 0xfff << 12, 1<<24 | 1<<26, 0}
	texUnnormalized = []uint32{1<<12 | 1<<15, 0xfff << 12, 1<<24 | 1<<26, 0}
)

// texLane is a lane's address, which goes to v4 on, and its data, which goes to v16 on.
type texLane struct {
	address []uint32
	data    [4]uint32
}

func texInts(values ...int) (words []uint32) {
	for _, v := range values {
		words = append(words, uint32(v))
	}
	return words
}

func texFloats(values ...float64) (words []uint32) {
	for _, v := range values {
		words = append(words, math.Float32bits(float32(v)))
	}
	return words
}

// texRun is code that finds an image in s[20:27] and a sampler in s[28:31].
type texRun struct {
	image   texImage
	sampler []uint32
	// code is assembly in which vA# is the first # address registers, and DIM says the image's dimension.
	code string
	lane func(n int) texLane
	// null puts zeros in the place of the image's descriptor.
	null bool
	// memory, if set, takes the place of the image's own contents.
	memory []uint32
	// lacks lists formats to withhold from the module, beside those that the device lacks.
	lacks   []reflection.Format
	borders [][4]uint32
	// edit, if set, changes the image's descriptor.
	edit func(words []uint32)
}

// texWay is one way to translate a run.
type texWay struct {
	kit.Target
	// checks leaves the range checks and the offsets of gathers to the module.
	general, checks bool
	model           reflection.WaveModel
}

var texWays = []texWay{
	{Target: kit.GFX1030W64},
	{Target: kit.GFX1030W32, general: true, checks: true, model: reflection.Whole},
	{Target: kit.GFX900, general: true, model: reflection.Split},
	{Target: kit.GFX803, checks: true},
	{Target: kit.GFX700, checks: true},
}

func (w texWay) String() string {
	return fmt.Sprintf("%v,general=%v,checks=%v,%s", w.Target, w.general, w.checks, cmp.Or(w.model, reflection.Auto))
}

// eachTexWay runs a subtest for a sample of the ways whose architecture is of a generation or later.
func eachTexWay(t *testing.T, generation int, test func(*testing.T, texWay)) {
	t.Helper()
	ways := slices.DeleteFunc(slices.Clone(texWays), func(w texWay) bool { return w.Arch.Generation() < generation })
	for _, w := range testenv.Sample(t, 3, ways) {
		t.Run(w.String(), func(t *testing.T) { test(t, w) })
	}
}

const texLanes = 64

var texDimNames = [...]string{"1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"}

func (w texWay) assembly(r *texRun) string {
	dim, zero := "", "s_mov_b32 s2, 0"
	if w.Arch.Generation() >= 10 {
		dim = "dim:SQ_RSRC_IMG_" + texDimNames[r.image.dim]
	} else if r.image.dim >= isa.DimCube && r.image.dim != isa.Dim2DMSAA {
		dim = "da"
	}
	if w.general {
		zero = "s_lshr_b32 s2, s16, 8"
	}
	pairs := []string{"DIM", dim, "IMAGE", "s[20:27]", "SAMPLER", "s[28:31]"}
	if w.Arch.Generation() >= 10 {
		pairs = append(pairs, "unorm DIM", dim+" unorm", "unorm glc DIM", dim+" unorm glc")
	}
	for n := 12; n > 0; n-- {
		last := n
		if w.Arch.Generation() < 10 {
			last = 0 // the encoding holds only the first, and LLVM wants no fewer than some image needs
		}
		pairs = append(pairs, fmt.Sprint("vA", n), fmt.Sprintf("v[4:%d]", 3+cmp.Or(last, map[bool]int{true: 4, false: 8}[n <= 4])))
	}
	none := "0"
	if w.Arch.Generation() >= 11 {
		none = "null"
	}
	return zero + `
		s_load_dwordx8 s[20:27], s[0:1], s2
		s_add_u32 s2, s2, 32
		s_load_dwordx4 s[28:31], s[0:1], s2
		v_lshlrev_b32 v1, 6, v0
		.irp i, 0, 1, 2, 3
		buffer_load_dwordx4 v[4+4*\i:7+4*\i], v1, s[4:7], ` + none + ` offen offset:16*\i
		.endr
		s_waitcnt 0
	` + strings.NewReplacer(pairs...).Replace(r.code) + `
		s_waitcnt 0
		buffer_store_dwordx4 v[16:19], v1, s[4:7], ` + none + ` offen offset:48
		s_endpgm`
}

// texOutcome is each lane's v16 to v19, and the image's words, after a run.
type texOutcome struct {
	lanes      [texLanes][4]uint32
	image      []uint32
	reflection reflection.Reflection
}

func (w texWay) run(t *testing.T, r texRun) *texOutcome {
	t.Helper()
	p, device := w.Assemble(t, w.assembly(&r), kit.Group(texLanes, 1, 1)), testdevice.Robust(t)
	if w.checks {
		device = testdevice.Runner(t)
	}
	io := make([]uint32, 16*texLanes)
	for n := range texLanes {
		lane := r.lane(n)
		copy(io[16*n:], lane.address)
		copy(io[16*n+12:], lane.data[:])
	}
	if r.sampler == nil {
		r.sampler = texPoint
	}
	descriptors, format := append(r.image.descriptor(w.Arch), r.sampler...), uint32(0x27fac)
	if r.edit != nil {
		r.edit(descriptors[:8])
	}
	if r.null {
		clear(descriptors[:8])
	}
	if w.Arch.Generation() >= 10 {
		format = 0x30016fac | suite.BitIf(w.Arch.Generation() == 10, 24)
	}
	order, texels := r.image.inMemory(w.Arch), r.image.contents()
	for i, index := range order {
		texels[i] = r.image.word(index)
	}
	if r.memory != nil {
		texels = slices.Clone(r.memory)
	}
	job := &runner.Job{
		BorderColors: r.borders,
		Grid:         [3]uint32{texLanes, 1, 1},
		Buffers: []runner.Buffer{
			{Name: "descriptors", Data: kit.Bytes(descriptors)}, {Name: "io", Data: kit.Bytes(io)},
			{Name: "image", Data: kit.Bytes(texels), Address: texAddress},
		},
		Args: []runner.Arg{
			{Buffer: "descriptors"}, runner.Scalar(uint64(0)), {Buffer: "io"}, runner.Scalar(uint32(4 * len(io))), runner.Scalar(format),
		},
	}
	o, err := device.Options(p, job, translate.Options{Model: w.model})
	if err != nil {
		t.Fatal(err)
	}
	if w.checks {
		o.Device.Features = slices.DeleteFunc(slices.Clone(o.Device.Features), func(f reflection.Feature) bool {
			return f == reflection.ShaderImageGatherExtended
		})
	}
	o.Device.UnsampledFormats = slices.Concat(o.Device.UnsampledFormats, r.lacks)
	result, err := device.Run(t.Context(), p, job, o)
	if err != nil {
		t.Fatal(err)
	}
	out := &texOutcome{image: texels, reflection: result.Reflection}
	for i, word := range kit.Words(result.Buffers["image"]) {
		if r.memory == nil {
			i = order[i]
		}
		out.image[i] = word
	}
	io = kit.Words(result.Buffers["io"])
	for n := range out.lanes {
		out.lanes[n] = [4]uint32(io[16*n+12:])
	}
	for _, b := range out.reflection.Bindings {
		if b.Kind != reflection.DescriptorTable && b.Traced() == w.general {
			t.Errorf("binding %d: traced is %v", b.Binding, b.Traced())
		}
	}
	return out
}

func (o *texOutcome) want(t *testing.T, want func(n int) [4]uint32) {
	t.Helper()
	for n, got := range o.lanes {
		if got != want(n) {
			t.Fatalf("lane %d has %08x, want %08x", n, got, want(n))
		}
	}
}

func (o *texOutcome) wantImage(t *testing.T, want []uint32) {
	t.Helper()
	for i := range want {
		if o.image[i] != want[i] {
			t.Fatalf("word %d of the image is %#x, want %#x", i, o.image[i], want[i])
		}
	}
}
