package pipeline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// Each patch is drawn in a cell of its own. Its control point has six factors and the cell's corner.
const cells, cellSide = 4, 32

type factors [6]float32

const (
	localText = `
		v_mov_b32 v10, {vertex}` + suite.LoadCorner + `
		s_mov_b32 m0, -1
		v_lshlrev_b32 v20, 5, {lane}
		ds_write2_b64 v20, v[12:13], v[14:15] offset1:1
		ds_write2_b64 v20, v[16:17], v[18:19] offset0:2 offset1:3
		s_waitcnt 0
	`
	// Output point 0 stores the factors, and point 1 hands the corner on.
	hullText = `
		s_mov_b32 m0, -1
		v_and_b32 v20, 0xff, v1
		v_lshlrev_b32 v21, 5, v20
		ds_read2_b64 v[22:25], v21 offset1:1
		ds_read2_b64 v[26:29], v21 offset0:2 offset1:3
		s_waitcnt 0
		v_bfe_u32 v30, v1, 8, 5
		v_cmp_eq_u32 vcc, 0, v30
		s_and_saveexec_b64 s[40:41], vcc
		{store factors}
		s_andn2_b64 exec, s[40:41], exec
		v_lshlrev_b32 v31, 3, v20
		{store corner}
		s_endpgm
	`
	// The param is not linear, so that it shows how the domain was cut up.
	evaluationText = `
		s_mov_b32 m0, -1
		v_lshlrev_b32 v4, 3, v2
		{load corner}
		s_waitcnt 0
		v_mul_f32 v8, 0.47, v0
		v_mul_f32 v9, 0.47, v1
		v_add_f32 v6, v6, v8
		v_add_f32 v7, v7, v9
		v_mov_b32 v8, 0
		v_mov_b32 v9, 1.0
		v_mul_f32 v10, v0, v0
		v_mul_f32 v11, v0, v1
		v_mul_f32 v12, v1, v1
		exp pos0 v6, v7, v8, v9 done
		exp param0 v10, v11, v12, v9
		s_endpgm
	`
)

var factorCounts = map[program.Domain]int{program.DomainIsolines: 2, program.DomainTriangles: 4, program.DomainQuads: 6}

func tessellated(t *testing.T, tg kit.Target, p *program.Pipeline, onChip bool, patches []factors) scene {
	t.Helper()
	vertex, lane, offchip, ring, controlWord := "v0", "v1", "s16", "s17", 4
	if tg.Merges() {
		vertex, lane, offchip, ring, controlWord = "v2", "v3", "s2", "s4", 0
	}
	store, load := "buffer_store_dwordx2 v[28:29], v31, s[8:11], "+offchip+" offen offset:104", "buffer_load_dwordx2 v[6:7], v4, s[8:11], s17 offen offset:104"
	if onChip {
		ring, store, load = "s16", "ds_write_b64 v31, v[28:29] offset:512", "ds_read_b64 v[6:7], v4 offset:512"
	}
	count := factorCounts[p.Tessellation.Domain]
	stores := fmt.Sprintf("v_mul_u32_u24 v31, %d, v20\n", 4*count)
	for i := range count {
		stores += fmt.Sprintf("buffer_store_dword v%d, v31, s[8:11], %s offen offset:%d\n", 22+i, ring, controlWord+4*i)
	}
	texts := map[program.Stage]string{program.StageLocal: localText + "s_endpgm", program.StageHull: hullText, program.StageVertex: evaluationText}
	if tg.Merges() {
		texts[program.StageHull] = "s_bfm_b64 exec, s3, 0" + localText + "s_barrier\ns_bfe_u32 s30, s3, 0x80008\ns_bfm_b64 exec, s30, 0" + hullText
	}
	fill := strings.NewReplacer("{vertex}", vertex, "{lane}", lane, "{store factors}", stores, "{store corner}", store, "{load corner}", load)
	s := scene{Target: tg, draw: runner.Draw{
		Count: uint32(len(patches)), Width: cells * cellSide, Height: cells * cellSide,
		Targets: []runner.Target{{Format: "R32G32B32A32_SFLOAT", Blend: runner.BlendAdd}},
	}}
	for _, stage := range p.Stages {
		s.programs = append(s.programs, tg.Assemble(t, fill.Replace(texts[stage]), kit.Staged(p, stage, oneParam), func(c *program.Context) {
			if c.Vertex != nil {
				c.Vertex.Offchip = !onChip
			} else if c.LDSBytes = 1024; c.Hull != nil {
				c.Hull.Offchip = !onChip
			}
		}))
	}
	var pixel string
	for i, c := range "xyzw" {
		pixel += fmt.Sprintf("v_interp_p1_f32 v%d, v0, attr0.%c\nv_interp_p2_f32 v%[1]d, v1, attr0.%[2]c\n", 4+i, c)
	}
	s.programs = append(s.programs, tg.Assemble(t, pixel+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: kit.Params(1)})))
	for n, patch := range patches {
		for _, f := range append(patch[:], float32(n%cells)/2-0.987, float32(n/cells)/2-0.987) {
			s.words = append(s.words, math.Float32bits(f))
		}
	}
	return s
}

// culled is the number of patches that somePatches starts with whose first factor culls them.
const culled = 3

func somePatches() []factors {
	r, nan := rand.New(rand.NewPCG(1, 1)), float32(math.NaN())
	patches := []factors{
		{0, 2, 2, 2, 2, 2}, {-1, 2, 2, 2, 2, 2}, {nan, 2, 2, 2, 2, 2},
		{1, 1, 1, 1, 1, 1}, {0.25, 0.5, 1, 0.5, nan, -3}, {3, 1, 1, 1, 1, 1}, {2, 2, 2, 2, 2, 5}, {100, 64, 63, 33, 64, 17},
	}
	for len(patches) < cells*cells {
		var f factors
		for i := range f {
			f[i] = 1 + float32(r.IntN(900))/100
		}
		patches = append(patches, f)
	}
	return patches
}

func floatsOf(result *runner.Result) (floats []float32) {
	for _, word := range kit.Words(result.Pictures[0].Data) {
		floats = append(floats, math.Float32frombits(word))
	}
	return floats
}

// drawnCells counts the cells from the first on in which anything was drawn.
func drawnCells(picture []float32, first int) (count int) {
	for n := first; n < cells*cells; n++ {
		var sum float32
		for i := range cellSide * cellSide {
			sum += picture[4*((n/cells*cellSide+i/cellSide)*cells*cellSide+n%cells*cellSide+i%cellSide)+3]
		}
		if sum != 0 {
			count++
		}
	}
	return count
}

func wantAlike(t *testing.T, got, want []float32) {
	t.Helper()
	if all, shown := drawnCells(got, 0), drawnCells(got, culled); all != shown || shown != cells*cells-culled {
		t.Errorf("%d patches are drawn, %d of them culled ones", all, all-shown)
	}
	for i := range want {
		if x, y := i/4%(cells*cellSide), i/4/(cells*cellSide); !(math.Abs(float64(got[i]-want[i])) <= 1e-4*max(1, float64(want[i]))) {
			t.Fatalf("patch %d has %v at (%d, %d), component %d, want %v", y/cellSide*cells+x/cellSide, got[i], x%cellSide, y%cellSide, i%4, want[i])
		}
	}
}

// TestTessellatorAgreesWithTheDevice needs a device that tessellates as Direct3D 11 does. Vulkan leaves more open.
func TestTessellatorAgreesWithTheDevice(t *testing.T) {
	t.Parallel()
	targets := []kit.Target{kit.GFX700, kit.GFX900, kit.GFX1030W64}
	for d, domain := range []program.Domain{program.DomainIsolines, program.DomainTriangles, program.DomainQuads} {
		topologies := []program.DomainTopology{program.DomainClockwise, program.DomainCounterClockwise, program.DomainPoints}
		if domain == program.DomainIsolines {
			topologies = []program.DomainTopology{program.DomainLines, program.DomainPoints}
		}
		for i, spacing := range []program.Spacing{program.SpacingInteger, program.SpacingFractionalOdd, program.SpacingFractionalEven} {
			for n, topology := range topologies {
				if !*all && n != (i+d)%len(topologies) {
					continue
				}
				t.Run(fmt.Sprintf("%s/%s/%s", domain, spacing, topology), func(t *testing.T) {
					tg := targets[(i+n)%len(targets)]
					s := tessellated(t, tg, tg.Tessellated(domain, spacing, topology), false, somePatches())
					s.draw.Cull, s.draw.Clockwise = runner.Faces("back"), topology == program.DomainClockwise
					wantAlike(t, floatsOf(s.render(t, "")), floatsOf(s.render(t, plan.TessellatorPath)))
				})
			}
		}
	}
}

// TestTessellationState holds each mode to a plain pipeline that is given the factors which the mode makes.
func TestTessellationState(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	plain := func() *program.Pipeline {
		return tg.Tessellated(program.DomainQuads, program.SpacingInteger, program.DomainClockwise)
	}
	patches := somePatches()
	changed := slices.Clone(patches)
	for n := culled; n < len(patches); n++ {
		for i, f := range patches[n] {
			if changed[n][i] = 2; f > 2 {
				changed[n][i] = float32(math.Exp2(math.Ceil(math.Log2(float64(min(f, 7))))))
			}
		}
	}
	want := floatsOf(tessellated(t, tg, plain(), false, changed).render(t, plan.TessellatorPath))
	p := plain()
	p.Tessellation.Spacing, p.Tessellation.MinFactor, p.Tessellation.MaxFactor = program.SpacingPowerOfTwo, 2, 7
	s := tessellated(t, tg, p, true, patches)
	for path, budget := range map[plan.Path]uint64{"": 16 << 10, plan.TessellatorPath: 3 << 10} {
		s.draw.BudgetBytes = budget
		result := s.render(t, path)
		if wantAlike(t, floatsOf(result), want); result.Plan.BatchPrimitives >= cells*cells {
			t.Errorf("a batch has %d patches, so the draw was not cut", result.Plan.BatchPrimitives)
		}
		if !slices.ContainsFunc(result.Plan.Modules, func(m plan.Module) bool {
			return slices.ContainsFunc(m.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnUnconfirmed })
		}) {
			t.Error("no module says that tessellation on chip is unconfirmed")
		}
	}
}
