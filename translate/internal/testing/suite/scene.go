package suite

import (
	"math"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/validate/runner"
)

// Side is the width and the height of a scene's targets.
const Side = 16

// A Corner is a vertex as it lies in memory.
type Corner struct {
	Position [4]float32
	Param    [4]uint32
}

// LoadCorner loads the corner that v10 numbers into v12 to v19.
const LoadCorner = `
	v_lshlrev_b32 v10, 5, v10
	v_mov_b32 v11, 1
	flat_load_dwordx4 v[12:15], v[10:11]
	v_or_b32 v10, 16, v10
	flat_load_dwordx4 v[16:19], v[10:11]
	s_waitcnt 0
`

// ExportCorner exports the corner that LoadCorner loaded.
const ExportCorner = `
	exp pos0 v12, v13, v14, v15 done
	exp param0 v16, v17, v18, v19
`

// ShowFlat is a pixel shader that writes the provoking vertex's param.
const ShowFlat = `
	v_interp_mov_f32 v4, p0, attr0.x
	v_interp_mov_f32 v5, p0, attr0.y
	v_interp_mov_f32 v6, p0, attr0.z
	v_interp_mov_f32 v7, p0, attr0.w
` + ExportColor

// ExportColor ends a pixel shader, whose colour is in v4 to v7.
const ExportColor = `
	exp mrt0 v4, v5, v6, v7 done vm
	s_endpgm
`

// FloatWords returns the bits of four floats.
func FloatWords(x, y, z, w float32) [4]uint32 {
	return [4]uint32{math.Float32bits(x), math.Float32bits(y), math.Float32bits(z), math.Float32bits(w)}
}

// CornerAt returns a corner at a place on the target, in pixels.
func CornerAt(x, y, w float32, param [4]uint32) Corner {
	return Corner{[4]float32{(2*x/Side - 1) * w, (2*y/Side - 1) * w, w / 2, w}, param}
}

// Slanted covers the target, and recedes from it along both axes.
func Slanted(params [3][4]uint32) []Corner {
	return []Corner{CornerAt(0, 0, 1, params[0]), CornerAt(2*Side, 0, 2, params[1]), CornerAt(0, 2*Side, 4, params[2])}
}

// SlantedWeights returns the weights of Slanted's vertices at a place, as Vulkan's rasterization defines them.
func SlantedWeights(x, y float64, perspective bool) [3]float64 {
	w := [3]float64{1 - (x+y)/(2*Side), x / (2 * Side), y / (2 * Side)}
	if !perspective {
		return w
	}
	w[1], w[2] = w[1]/2, w[2]/4
	sum := w[0] + w[1] + w[2]
	return [3]float64{w[0] / sum, w[1] / sum, w[2] / sum}
}

// OneTarget completes a pixel shader's state with a target of four words.
func OneTarget(state program.Pixel) kit.Setting {
	state.ColorFormats, state.ColorTargets = []program.ExportFormat{program.Export32ABGR}, []uint32{0}
	return kit.Pixel(state)
}

// A Scene is a draw with its programs. What is left out is a vertex shader that
// passes its corners on, ShowFlat, all the corners, and one target of four words.
type Scene struct {
	Vertex, Pixel *program.Program
	Corners       []Corner
	Indices       []byte
	Buffers       []runner.Buffer
	// GDS is as in [runner.Job].
	GDS     string
	Draw    runner.Draw
	Options translate.Options
}

// Render draws the scene, and ends the test if that fails.
func (s Scene) Render(t *testing.T, tg kit.Target) *runner.Result {
	t.Helper()
	if s.Vertex == nil {
		s.Vertex = tg.Assemble(t, "v_mov_b32 v10, v0"+LoadCorner+ExportCorner+"s_endpgm", kit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1}))
	}
	if s.Pixel == nil {
		s.Pixel = tg.Assemble(t, ShowFlat, OneTarget(program.Pixel{Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}}}))
	}
	var words []uint32
	for _, c := range s.Corners {
		position := FloatWords(c.Position[0], c.Position[1], c.Position[2], c.Position[3])
		words = append(append(words, position[:]...), c.Param[:]...)
	}
	job := &runner.Job{Draw: &s.Draw, GDS: s.GDS, Buffers: []runner.Buffer{{Name: "corners", Data: kit.Bytes(words), Address: 1 << 32}}}
	job.Buffers = append(job.Buffers, s.Buffers...)
	if s.Indices != nil {
		s.Draw.Indices, job.Buffers = "indices", append(job.Buffers, runner.Buffer{Name: "indices", Data: s.Indices})
	}
	if s.Draw.Width, s.Draw.Height = Side, Side; s.Draw.Count == 0 {
		s.Draw.Count = uint32(len(s.Corners))
	}
	if s.Draw.Targets == nil {
		s.Draw.Targets = []runner.Target{{Format: "R32G32B32A32_UINT"}}
	}
	result, err := testdevice.Runner(t).Draw(t.Context(), s.Vertex, s.Pixel, job, s.Options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// texelsOf returns a picture of four words a texel. Further layers and samples lie below the first.
func texelsOf(p runner.Picture) func(x, y int) [4]uint32 {
	words := kit.Words(p.Data)
	return func(x, y int) [4]uint32 { return [4]uint32(words[4*(y*Side+x):]) }
}

// WantTexels holds every texel of a picture to a function.
func WantTexels(t *testing.T, p runner.Picture, want func(x, y int) [4]uint32) {
	t.Helper()
	got := texelsOf(p)
	for i := range len(p.Data) / 16 {
		if x, y := i%Side, i/Side; got(x, y) != want(x, y) {
			t.Fatalf("%s at (%d, %d) is %#x, want %#x", p.Name, x, y, got(x, y), want(x, y))
		}
	}
}

// WantFloats is WantTexels for floats, within a distance.
func WantFloats(t *testing.T, p runner.Picture, within float64, want func(x, y int) [4]float64) {
	t.Helper()
	got := texelsOf(p)
	for i := range len(p.Data) / 16 {
		x, y := i%Side, i/Side
		for c, expected := range want(x, y) {
			if have := float64(math.Float32frombits(got(x, y)[c])); !(math.Abs(have-expected) <= within) {
				t.Fatalf("%s at (%d, %d), component %d, is %v, want %v", p.Name, x, y, c, have, expected)
			}
		}
	}
}

// OnTargets runs a subtest for each target.
func OnTargets(t *testing.T, targets []kit.Target, test func(*testing.T, kit.Target)) {
	t.Helper()
	for _, tg := range targets {
		t.Run(tg.String(), func(t *testing.T) { test(t, tg) })
	}
}

// The targets on which most draws are tested, and those of them that have primitive shaders.
var (
	StageTargets     = []kit.Target{kit.GFX700, kit.GFX900, kit.GFX1013W64, kit.GFX1030W32}
	PrimitiveTargets = []kit.Target{kit.GFX1013W64, kit.GFX1030W32}
	// LoadingTargets load a pixel's parameters, and store a vertex's.
	LoadingTargets = []kit.Target{kit.GFX1100W64, kit.GFX1200W32}
)

// Spelled spells assembly for a target. In it {b} is the width of a mask, {exec},
// {vcc} and {saved} are masks, and {cmpx} is what v_cmpx has before its sources.
func Spelled(tg kit.Target, text string) string {
	cmpx := "vcc,"
	if tg.Arch.Generation() >= 10 {
		cmpx = ""
	}
	if tg.Wave == isa.Wave32 {
		return strings.NewReplacer("{b}", "b32", "{exec}", "exec_lo", "{vcc}", "vcc_lo", "{saved}", "s40", "{cmpx}", cmpx).Replace(text)
	}
	return strings.NewReplacer("{b}", "b64", "{exec}", "exec", "{vcc}", "vcc", "{saved}", "s[40:41]", "{cmpx}", cmpx).Replace(text)
}
