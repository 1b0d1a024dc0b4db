package translate_test

import (
	"math"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testkit"
	"github.com/wavelift/wavelift/validate/runner"
)

// side is the width and the height of a scene's targets.
const side = 16

// A corner is a vertex as it lies in memory.
type corner struct {
	position [4]float32
	param    [4]uint32
}

// loadCorner loads the corner that v10 numbers into v12 to v19.
const loadCorner = `
	v_lshlrev_b32 v10, 5, v10
	v_mov_b32 v11, 1
	flat_load_dwordx4 v[12:15], v[10:11]
	v_or_b32 v10, 16, v10
	flat_load_dwordx4 v[16:19], v[10:11]
	s_waitcnt 0
`

const exportCorner = `
	exp pos0 v12, v13, v14, v15 done
	exp param0 v16, v17, v18, v19
`

// showFlat is a pixel shader that writes the provoking vertex's param.
const showFlat = `
	v_interp_mov_f32 v4, p0, attr0.x
	v_interp_mov_f32 v5, p0, attr0.y
	v_interp_mov_f32 v6, p0, attr0.z
	v_interp_mov_f32 v7, p0, attr0.w
` + exportColor

const exportColor = `
	exp mrt0 v4, v5, v6, v7 done vm
	s_endpgm
`

func floatWords(x, y, z, w float32) [4]uint32 {
	return [4]uint32{math.Float32bits(x), math.Float32bits(y), math.Float32bits(z), math.Float32bits(w)}
}

// cornerAt returns a corner at a place on the target, in pixels.
func cornerAt(x, y, w float32, param [4]uint32) corner {
	return corner{[4]float32{(2*x/side - 1) * w, (2*y/side - 1) * w, w / 2, w}, param}
}

// slanted covers the target, and recedes from it along both axes.
func slanted(params [3][4]uint32) []corner {
	return []corner{cornerAt(0, 0, 1, params[0]), cornerAt(2*side, 0, 2, params[1]), cornerAt(0, 2*side, 4, params[2])}
}

// slantedWeights returns the weights of slanted's vertices at a place, as Vulkan's rasterization defines them.
func slantedWeights(x, y float64, perspective bool) [3]float64 {
	w := [3]float64{1 - (x+y)/(2*side), x / (2 * side), y / (2 * side)}
	if !perspective {
		return w
	}
	w[1], w[2] = w[1]/2, w[2]/4
	sum := w[0] + w[1] + w[2]
	return [3]float64{w[0] / sum, w[1] / sum, w[2] / sum}
}

// oneTarget completes a pixel shader's state with a target of four words.
func oneTarget(state program.Pixel) testkit.Setting {
	state.ColorFormats, state.ColorTargets = []program.ExportFormat{program.Export32ABGR}, []uint32{0}
	return testkit.Pixel(state)
}

// A scene is a draw with its programs. What is left out is a vertex shader that
// passes its corners on, showFlat, all the corners, and one target of four words.
type scene struct {
	vertex, pixel *program.Program
	corners       []corner
	indices       []byte
	buffers       []runner.Buffer
	draw          runner.Draw
	options       translate.Options
}

func (s scene) render(t *testing.T, tg testkit.Target) *runner.Result {
	t.Helper()
	if s.vertex == nil {
		s.vertex = tg.Assemble(t, "v_mov_b32 v10, v0"+loadCorner+exportCorner+"s_endpgm", testkit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1}))
	}
	if s.pixel == nil {
		s.pixel = tg.Assemble(t, showFlat, oneTarget(program.Pixel{Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}}}))
	}
	var words []uint32
	for _, c := range s.corners {
		position := floatWords(c.position[0], c.position[1], c.position[2], c.position[3])
		words = append(append(words, position[:]...), c.param[:]...)
	}
	job := &runner.Job{Draw: &s.draw, Buffers: []runner.Buffer{{Name: "corners", Data: testkit.Bytes(words), Address: 1 << 32}}}
	job.Buffers = append(job.Buffers, s.buffers...)
	if s.indices != nil {
		s.draw.Indices, job.Buffers = "indices", append(job.Buffers, runner.Buffer{Name: "indices", Data: s.indices})
	}
	if s.draw.Width, s.draw.Height = side, side; s.draw.Count == 0 {
		s.draw.Count = uint32(len(s.corners))
	}
	if s.draw.Targets == nil {
		s.draw.Targets = []runner.Target{{Format: "R32G32B32A32_UINT"}}
	}
	result, err := testdevice.Runner(t).Draw(t.Context(), s.vertex, s.pixel, job, s.options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// texelsOf returns a picture of four words a texel. Further layers and samples lie below the first.
func texelsOf(p runner.Picture) func(x, y int) [4]uint32 {
	words := testkit.Words(p.Data)
	return func(x, y int) [4]uint32 { return [4]uint32(words[4*(y*side+x):]) }
}

// wantTexels holds every texel of a picture to a function.
func wantTexels(t *testing.T, p runner.Picture, want func(x, y int) [4]uint32) {
	t.Helper()
	got := texelsOf(p)
	for i := range len(p.Data) / 16 {
		if x, y := i%side, i/side; got(x, y) != want(x, y) {
			t.Fatalf("%s at (%d, %d) is %#x, want %#x", p.Name, x, y, got(x, y), want(x, y))
		}
	}
}

// wantFloats is wantTexels for floats, within a distance.
func wantFloats(t *testing.T, p runner.Picture, within float64, want func(x, y int) [4]float64) {
	t.Helper()
	got := texelsOf(p)
	for i := range len(p.Data) / 16 {
		x, y := i%side, i/side
		for c, expected := range want(x, y) {
			if have := float64(math.Float32frombits(got(x, y)[c])); !(math.Abs(have-expected) <= within) {
				t.Fatalf("%s at (%d, %d), component %d, is %v, want %v", p.Name, x, y, c, have, expected)
			}
		}
	}
}

func onTargets(t *testing.T, targets []testkit.Target, test func(*testing.T, testkit.Target)) {
	t.Helper()
	for _, tg := range targets {
		t.Run(tg.String(), func(t *testing.T) { test(t, tg) })
	}
}

var (
	stageTargets     = []testkit.Target{testkit.GFX700, testkit.GFX900, testkit.GFX1013W64, testkit.GFX1030W32}
	primitiveTargets = []testkit.Target{testkit.GFX1013W64, testkit.GFX1030W32}
)

// spelled spells assembly for a target. In it {b} is the width of a mask, {exec},
// {vcc} and {saved} are masks, and {cmpx} is what v_cmpx has before its sources.
func spelled(tg testkit.Target, text string) string {
	cmpx := "vcc,"
	if tg.Arch.Generation() >= 10 {
		cmpx = ""
	}
	if tg.Wave == isa.Wave32 {
		return strings.NewReplacer("{b}", "b32", "{exec}", "exec_lo", "{vcc}", "vcc_lo", "{saved}", "s40", "{cmpx}", cmpx).Replace(text)
	}
	return strings.NewReplacer("{b}", "b64", "{exec}", "exec", "{vcc}", "vcc", "{saved}", "s[40:41]", "{cmpx}", cmpx).Replace(text)
}
