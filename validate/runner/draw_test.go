package runner_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/runner"
)

func shader(t *testing.T, name string) *program.Program {
	e, err := load.One(load.File(testenv.Testdata("shaders", "store", "gfx700", name+".gfx700.bin"), load.Options{}), "", "")
	if err != nil {
		t.Fatal(err)
	}
	return e.Program
}

// quad is a draw for the corpus's sprite shaders, with what a test can change in it.
type quad struct {
	runner.Job
	// set holds an image descriptor for 2 x 2 texels of R8G8B8A8_UNORM, and a sampler at word 20.
	set    [24]uint32
	texels []byte
}

var quadTexels = []byte{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 0, 51, 102, 153, 51}

// drawQuad shows a texture on 2 x 2 pixels.
func drawQuad(t *testing.T, change func(*quad)) (*runner.Result, error) {
	const white = math.MaxUint32
	one, u32, f32 := math.Float32bits(1), runner.Scalar[uint32], runner.Scalar[float32]
	q := quad{set: [24]uint32{0x400, 10 << 20, 1 | 1<<14, 9<<28 | 0xfac, 7: white}, texels: quadTexels}
	q.Args = []runner.Arg{u32(0), u32(0), u32(0x10000), u32(0), f32(2), f32(2), f32(-1), f32(-1)}
	q.Draw = &runner.Draw{
		Count: 6, Indices: "indices", IndexBytes: 2, Width: 2, Height: 2,
		Targets: []runner.Target{{Format: "R8G8B8A8_UNORM"}}, PixelArgs: []runner.Arg{u32(0), u32(0), u32(0x20000)},
	}
	change(&q)
	q.Buffers = append(q.Buffers, []runner.Buffer{
		{Name: "table", Address: 0x10000, Data: spirv.Bytes([]uint32{0x30000, 16 << 16, 4, 0x24fac})},
		{Name: "set", Address: 0x20000, Data: spirv.Bytes(q.set[:])},
		{Name: "vertices", Address: 0x30000, Data: spirv.Bytes([]uint32{0, 0, 0, white, one, 0, 0xffff, white, 0, one, 0xffff << 16, white, one, one, white, white})},
		{Name: "texels", Address: 0x40000, Data: q.texels},
		{Name: "indices", Data: []byte{0, 0, 1, 0, 2, 0, 1, 0, 3, 0, 2, 0}},
	}...)
	return testdevice.Runner(t).Draw(t.Context(), shader(t, "sprite.vertex"), shader(t, "sprite.pixel"), &q.Job, translate.Options{})
}

func TestDraws(t *testing.T) {
	pixels := func(order ...int) (data []byte) {
		for _, i := range order {
			data = append(data, append(slices.Clip(quadTexels), 0, 0, 0, 0)[4*i:][:4]...)
		}
		return data
	}
	const untouched = 4
	for name, c := range map[string]struct {
		change func(*quad)
		want   []byte
	}{
		"plain": {func(*quad) {}, quadTexels},
		"swizzle": {func(q *quad) { q.set[3] = 9<<28 | 6 | 0<<3 | 4<<6 | 1<<9 },
			[]byte{0, 0, 255, 255, 0, 0, 0, 255, 255, 0, 0, 255, 153, 0, 51, 255}},
		"base level": {func(q *quad) { q.set[3] |= 1<<12 | 1<<16; q.texels = pixels(0, 0, 0, 0, 3) }, pixels(3, 3, 3, 3)},
		"second layer of an array": {func(q *quad) {
			q.set[3], q.set[4], q.set[5], q.texels = 13<<28|0xfac, 1, 1|1<<13, pixels(0, 0, 0, 0, 3, 2, 1, 0)
		}, pixels(3, 2, 1, 0)},
		"compressed":   {func(q *quad) { q.set[1], q.texels = 35<<20, []byte{0, 0xf8, 0xe0, 0x07, 4, 1, 0, 0} }, pixels(0, 1, 1, 0)},
		"null image":   {func(q *quad) { q.set = [24]uint32{}; q.Draw.Targets[0].Mask = 7 }, make([]byte, 16)},
		"unnormalized": {func(q *quad) { q.set[20] = 1<<15 | 2 | 2<<3 }, pixels(0, 0, 0, 0)},
		"flipped":      {func(q *quad) { q.Draw.Viewports = []runner.Viewport{{Y: 2, Width: 2, Height: -2}} }, pixels(2, 3, 0, 1)},
		"culled":       {func(q *quad) { q.Draw.Cull = "back" }, make([]byte, 16)},
		"not culled":   {func(q *quad) { q.Draw.Cull, q.Draw.Clockwise = "back", true }, quadTexels},
		"depth fails":  {func(q *quad) { q.Draw.Depth = runner.Target{Format: "D32_SFLOAT"} }, make([]byte, 16)},
		"depth passes": {func(q *quad) { q.Draw.Depth, q.Draw.DepthTest = runner.Target{Format: "D32_SFLOAT_S8_UINT"}, "equal" }, quadTexels},
		"index offset": {func(q *quad) {
			q.Draw.Indices, q.Draw.IndexBytes, q.Draw.Count, q.Draw.IndexOffset, q.Draw.Width = "", 0, 3, 1, 2
			q.Draw.Viewports = []runner.Viewport{{X: 0.25, Width: 2, Height: 2}}
		}, pixels(untouched, untouched, untouched, 3)},
		"masked over a buffer": {func(q *quad) {
			q.Buffers = []runner.Buffer{{Name: "before", Data: []byte{9}, Tile: true, Size: 16}}
			q.Draw.Targets[0].Buffer, q.Draw.Targets[0].Mask = "before", 2
		}, []byte{9, 0, 9, 9, 9, 255, 9, 9, 9, 0, 9, 9, 9, 102, 9, 9}},
		"added twice": {func(q *quad) { q.Draw.Instances, q.Draw.Targets[0].Blend = 2, runner.BlendAdd },
			append(pixels(0, 1, 2), 102, 204, 255, 102)},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := drawQuad(t, c.change)
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Pictures[0].Data; !bytes.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestPictureShowsATarget(t *testing.T) {
	p := runner.Picture{Format: "R8G8B8A8_UNORM", Width: 1, Height: 2, Layers: 2, Samples: 1, Data: quadTexels}
	if r, g, b, a := p.Image().At(1, 1).RGBA(); [4]uint32{r >> 8, g >> 8, b >> 8, a >> 8} != [4]uint32{51, 102, 153, 255} {
		t.Errorf("the second layer's last pixel is %v", p.Image().At(1, 1))
	}
}

func TestBadDraws(t *testing.T) {
	for want, change := range map[string]func(*quad){
		"both a draw and a grid":        func(q *quad) { q.Grid[0] = 1 },
		`the topology is "fans"`:        func(q *quad) { q.Draw.Topology = "fans" },
		"too short for 9 indices":       func(q *quad) { q.Draw.Count = 9 },
		"an index has 3 bytes":          func(q *quad) { q.Draw.IndexBytes = 3 },
		"the targets are 0 x 2":         func(q *quad) { q.Draw.Width = 0 },
		"viewport 0":                    func(q *quad) { q.Draw.Viewports = make([]runner.Viewport, 1) },
		`"D16_UNORM" is no format`:      func(q *quad) { q.Draw.Targets[0].Format = "D16_UNORM" },
		"gives it no second one":        func(q *quad) { q.Draw.Targets[0].Blend = runner.BlendDualSource },
		"has 3 user SGPRs":              func(q *quad) { q.Draw.PixelArgs = q.Args },
		"no buffer holds its 16 bytes":  func(q *quad) { q.texels = quadTexels[:12] },
		"data format 63":                func(q *quad) { q.set[1] = 63 << 20 },
		"border_colors has 0 entries":   func(q *quad) { q.set[20], q.set[23] = 6, 3<<30 },
		`but buffer "indices" only 12`:  func(q *quad) { q.Draw.Targets[0].Buffer = "indices" },
		`the buffer "x", which the job`: func(q *quad) { q.Draw.PixelArgs = []runner.Arg{{Buffer: "x"}} },
	} {
		if _, err := drawQuad(t, change); !errors.Is(err, runner.ErrJob) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
