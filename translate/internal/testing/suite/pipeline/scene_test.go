package pipeline

import (
	"flag"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/runner"
)

var all = flag.Bool("pipelines.all", false, "try every combination of a pipeline's state, not a few")

const side = 32

// placePixel puts the centre of pixel number v4 into v8 to v11.
const placePixel = `
	v_and_b32 v8, 31, v4
	v_lshrrev_b32 v9, 5, v4
	.irp r, v8, v9
		v_cvt_f32_u32 \r, \r
		v_mul_f32 \r, 0.0625, \r
		v_add_f32 \r, -0.96875, \r
	.endr
	v_mov_b32 v10, 0
	v_mov_b32 v11, 1.0
`

var oneParam = program.Vertex{PosExports: 1, ParamExports: 1}

// A scene is a draw. Unless it has a target, it shows the provoking vertex's param on one of side x side pixels.
type scene struct {
	kit.Target
	programs []*program.Program
	// words lie where suite.LoadCorner reads.
	words []uint32
	// out is the size in words of a buffer of zeros at 2<<32.
	out  int
	draw runner.Draw
}

// render draws the scene by one fast path, or with "" by the general path, and fails if the plan took another.
func (s scene) render(t *testing.T, path plan.Path) *runner.Result {
	t.Helper()
	if s.draw.Targets == nil {
		s.draw.Width, s.draw.Height, s.draw.Targets = side, side, []runner.Target{{Format: "R32G32B32A32_UINT"}}
		pixel := s.Assemble(t, suite.ShowFlat, suite.OneTarget(program.Pixel{Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}}}))
		s.programs = append(slices.Clone(s.programs), pixel)
	}
	s.draw.Avoid = slices.DeleteFunc(plan.FastPaths(), func(p plan.Path) bool { return p == path })
	job := &runner.Job{Draw: &s.draw, Buffers: []runner.Buffer{{Name: "words", Data: kit.Bytes(append(s.words, 0)), Address: 1 << 32}}}
	job.Buffers = append(job.Buffers, runner.Buffer{Name: "out", Data: make([]byte, 4*s.out+4), Address: 2 << 32})
	result, err := testdevice.Runner(t).DrawAll(t.Context(), s.programs, job, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if path != "" && !slices.Contains(result.Plan.Paths, path) {
		t.Fatalf("the %s path was not taken: %v", path, result.Plan.Declined)
	}
	return result
}

// wantPixels holds each pixel of a result to a function of its number. It may leave some open.
func wantPixels(t *testing.T, result *runner.Result, want func(n uint32) (texel [4]uint32, fixed bool)) {
	t.Helper()
	words := kit.Words(result.Pictures[0].Data)
	for n := range uint32(side * side) {
		if texel, fixed := want(n); fixed && texel != [4]uint32(words[4*n:]) {
			t.Fatalf("with the paths %v, pixel %d is %#x, want %#x", result.Plan.Paths, n, words[4*n:][:4], texel)
		}
	}
}
