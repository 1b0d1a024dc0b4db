package stage

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// Draw state is the same on every architecture, so one vertex stage and one primitive stage serve.
func onBothStages(t *testing.T, topology program.Topology, test func(*testing.T, vertexStage)) {
	t.Helper()
	t.Run("vertex", func(t *testing.T) { test(t, vertexStage{kit.GFX700, ""}) })
	t.Run("primitive", func(t *testing.T) { test(t, vertexStage{kit.GFX1013W64, topology}) })
}

func (s vertexStage) passing(t *testing.T, state program.DrawState) *program.Program {
	return s.build(t, suite.LoadCorner+suite.ExportCorner, program.Vertex{PosExports: 1, DrawState: state})
}

// without returns options for the test device less some features.
func without(t *testing.T, features ...reflection.Feature) translate.Options {
	device := testdevice.Runner(t).Info().Device
	device.Features = slices.DeleteFunc(slices.Clone(device.Features), func(f reflection.Feature) bool { return slices.Contains(features, f) })
	return translate.Options{Device: device}
}

// covering has the corners of a triangle over the whole target, all with one param.
func covering(param [4]uint32) []suite.Corner {
	return []suite.Corner{suite.CornerAt(0, 0, 1, param), suite.CornerAt(2*suite.Side, 0, 1, param), suite.CornerAt(0, 2*suite.Side, 1, param)}
}

var flatInput = []program.PixelInput{{Param: new(uint32), Flat: true}}

func TestComponentSwap(t *testing.T) {
	t.Parallel()
	// The rows of the hardware's table, for an export of 1, 2, 3 and 4.
	for swap, want := range map[program.Swap][]uint32{
		"bgra": {3, 2, 1, 4}, "abgr": {4, 3, 2, 1}, "argb": {4, 1, 2, 3}, "ra": {1, 4}, "gr": {2, 1}, "a": {4}, "g": {2},
	} {
		format := map[int]string{1: "R32_UINT", 2: "R32G32_UINT", 4: "R32G32B32A32_UINT"}[len(want)]
		s := suite.Scene{Corners: covering([4]uint32{1, 2, 3, 4}), Draw: runner.Draw{Targets: []runner.Target{{}, {Format: format}}}}
		s.Pixel = kit.GFX700.Assemble(t, suite.ShowFlat, kit.Pixel(program.Pixel{
			Inputs: flatInput, ColorFormats: []program.ExportFormat{program.Export32ABGR}, ColorTargets: []uint32{1}, Swaps: []program.Swap{"b", swap},
		}))
		if got := kit.Words(s.Render(t, kit.GFX700).Pictures[0].Data); !slices.Equal(got, slices.Repeat(want, suite.Side*suite.Side)) {
			t.Errorf("%s: the first texel is %v, want %v", swap, got[:len(want)], want)
		}
	}
}

func TestCoverageFromDepthExport(t *testing.T) {
	t.Parallel()
	// The alpha runs from below 0 to above 1 across the target. The colour's own alpha, 0, must not count.
	const samples = 4
	for _, mask := range []uint32{15, 14} {
		s := suite.Scene{Corners: covering([4]uint32{}), Pixel: kit.GFX700.Assemble(t, fmt.Sprintf(`
			v_floor_f32 v8, v2
			v_mul_f32 v8, 0.125, v8
			v_add_f32 v8, 0xbee00000, v8 // less 7/16
			v_mov_b32 v9, %d
			exp mrtz off, off, v9, v8
			v_mov_b32 v4, 1
			v_mov_b32 v7, 0
			exp mrt0 v4, v4, v4, v7 done vm
			s_endpgm`, mask), suite.OneTarget(program.Pixel{
			InputAddr: program.PerspectiveCenter | program.PositionX, Samples: samples, ZFormat: program.Export32ABGR, MRTZCoverage: true, MaskExport: mask != 15,
		}))}
		suite.WantTexels(t, s.Render(t, kit.GFX700).Pictures[0], func(x, y int) [4]uint32 {
			alpha, sample := float64(x)/8-7.0/16, y/suite.Side
			if float64(sample) < math.Round(alpha*samples) && mask>>sample&1 != 0 {
				return [4]uint32{1, 1, 1, 0}
			}
			return [4]uint32{}
		})
	}
}

// showDepth writes 1 and the pixel's depth and w.
func showDepth(t *testing.T, tg kit.Target) *program.Program {
	return tg.Assemble(t, "v_mov_b32 v4, 1.0\nv_mov_b32 v5, v2\nv_mov_b32 v6, v3\nv_mov_b32 v7, 0"+suite.ExportColor,
		suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter | program.PositionZ | program.PositionW}))
}

var floatTarget = []runner.Target{{Format: "R32G32B32A32_SFLOAT"}}

func TestSignedDepth(t *testing.T) {
	t.Parallel()
	onBothStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
		// z/w runs from -2 at the left edge to 2 at the right.
		corners := []suite.Corner{{Position: [4]float32{-2, -2, -4, 2}}, {Position: [4]float32{6, -2, 12, 2}}, {Position: [4]float32{-2, 6, -4, 2}}}
		s := suite.Scene{Vertex: stage.passing(t, program.DrawState{SignedDepth: true}), Pixel: showDepth(t, stage.Target), Corners: corners, Draw: runner.Draw{Targets: floatTarget}}
		suite.WantFloats(t, s.Render(t, stage.Target).Pictures[0], 1e-5, func(x, _ int) [4]float64 {
			if z := (float64(x)+0.5)/4 - 2; math.Abs(z) <= 1 {
				return [4]float64{1, (z + 1) / 2, 2}
			}
			return [4]float64{}
		})
	})
}

func TestUserClipPlanes(t *testing.T) {
	t.Parallel()
	// The planes keep x > 4, nothing, and y < 12; the second is off. The code's own distance keeps x < 14.
	planes := [][4]float32{{1, 0, 0, 0.5}, {0, 0, 0, -1}, {}, {}, {}, {0, -1, 0, 0.5}}
	onBothStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
		for _, cull := range []bool{false, true} {
			vertex := stage.build(t, suite.LoadCorner+"v_sub_f32 v21, 0x3f400000, v12\nexp pos1 v21, off, off, off"+suite.ExportCorner,
				program.Vertex{PosExports: 2, ClipMask: 1, DrawState: program.DrawState{ClipPlanes: 0b100001, PlanesCull: cull}})
			// A small triangle, wholly outside the first plane, is drawn over the large one.
			s := suite.Scene{Vertex: vertex, Corners: append(covering([4]uint32{7}), dots(program.Triangles, 1)...), Draw: runner.Draw{ClipPlanes: planes}}
			suite.WantTexels(t, s.Render(t, stage.Target).Pictures[0], func(x, y int) [4]uint32 {
				if x < 14 && (cull || x >= 4 && y < 12) {
					return [4]uint32{7}
				}
				return [4]uint32{}
			})
		}
	})
}

func TestClippingOff(t *testing.T) {
	t.Parallel()
	// Each gives the triangle (2, 3), (40, 3), (2, 41) at w = 2, and a depth outside the clip volume or in it.
	for name, c := range map[string]struct {
		state    program.DrawState
		position func(x, y float32) [4]float32
		depth    float64
	}{
		"pixels": {program.DrawState{ViewportOff: 63, DividedXY: true, DividedZ: true, InverseW: true}, func(x, y float32) [4]float32 { return [4]float32{x, y, 0.25, 0.5} }, 0.25},
		"scaled": {program.DrawState{ViewportOff: 0b1010}, func(x, y float32) [4]float32 { return [4]float32{x, y / 2, 6, 2} }, 1},
		// The triangle reaches far outside the guest's viewport, which is 4 by 8 at (1, 2).
		"viewport": {program.DrawState{}, func(x, y float32) [4]float32 { return [4]float32{x - 3, (y - 6) / 2, -1, 2} }, 0},
	} {
		c.state.Unclipped = true
		t.Run(name, func(t *testing.T) {
			onBothStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
				s := suite.Scene{
					Vertex: stage.passing(t, c.state), Pixel: showDepth(t, stage.Target),
					Corners: []suite.Corner{{Position: c.position(2, 3)}, {Position: c.position(40, 3)}, {Position: c.position(2, 41)}},
					Draw: runner.Draw{
						Targets: floatTarget, Viewports: []runner.Viewport{{X: 1, Y: 2, Width: 4, Height: 8}},
						Depth: runner.Target{Format: "D32_SFLOAT", Clear: [4]float64{0.5}}, DepthTest: "always",
					},
				}
				pictures := s.Render(t, stage.Target).Pictures
				for i, word := range kit.Words(pictures[1].Data) {
					want, w := 0.5, float32(0)
					if i%suite.Side >= 2 && i/suite.Side >= 3 {
						want, w = c.depth, 2
					}
					gotW := math.Float32frombits(kit.Words(pictures[0].Data)[4*i+2])
					if got := float64(math.Float32frombits(word)); math.Abs(got-want) > 1e-5 || math.Abs(float64(gotW-w)) > 1e-5 {
						t.Fatalf("pixel %d has the depth %v and w %v, want %v and %v", i, got, gotW, want, w)
					}
				}
			})
		})
	}
}

// withHelpers runs a test with a geometry shader as the helper, and with tessellation shaders.
func withHelpers(t *testing.T, test func(*testing.T, translate.Options)) {
	t.Run("geometry", func(t *testing.T) { test(t, without(t, reflection.FragmentShaderBarycentric)) })
	t.Run("tessellation", func(t *testing.T) {
		test(t, without(t, reflection.FragmentShaderBarycentric, reflection.GeometryShader))
	})
}

// showBoth writes x and y of a smooth param, and z of it as the provoking vertex has it.
func showBoth(t *testing.T, tg kit.Target) *program.Program {
	return tg.Assemble(t, interpolateWith(4, 0)+`
		v_interp_p1_f32 v5, v0, attr0.y
		v_interp_p2_f32 v5, v1, attr0.y
		v_interp_mov_f32 v6, p0, attr1.z
		v_mov_b32 v7, 1.0`+suite.ExportColor,
		suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: append(kit.Params(1), flatInput...)}))
}

func placed(x, y, name float32) suite.Corner {
	return suite.CornerAt(x, y, 1, suite.FloatWords(x+2*y, 3*x-y, name, 0))
}

func TestRectangles(t *testing.T) {
	t.Parallel()
	// Rectangle n is 3 by 2, in a cell of 4 by 4, and starts at each corner with each winding in turn.
	var corners []suite.Corner
	var turnsClockwise [16]bool
	for n := range 16 {
		x, y := float32(n%4*4), float32(n/4*4)
		round := [][2]float32{{x, y}, {x + 3, y}, {x + 3, y + 2}, {x, y + 2}}
		if turnsClockwise[n] = n%2 == 0; !turnsClockwise[n] {
			slices.Reverse(round)
		}
		for k := range 3 {
			at := round[(n/2+(k+n/3)%3)%4]
			corners = append(corners, placed(at[0], at[1], float32(10*n+k)))
		}
	}
	onBothStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
		withHelpers(t, func(t *testing.T, o translate.Options) {
			for _, cull := range []runner.Faces{"", "back"} {
				s := suite.Scene{
					Vertex: stage.passing(t, program.DrawState{}), Pixel: showBoth(t, stage.Target), Corners: corners, Options: o,
					Draw: runner.Draw{Topology: program.Rectangles, Targets: floatTarget, Clockwise: true, Cull: cull},
				}
				suite.WantFloats(t, s.Render(t, stage.Target).Pictures[0], 1e-4, func(x, y int) [4]float64 {
					n, cx, cy := y/4*4+x/4, float64(x)+0.5, float64(y)+0.5
					if x%4 == 3 || y%4 >= 2 || cull != "" && !turnsClockwise[n] {
						return [4]float64{}
					}
					return [4]float64{cx + 2*cy, 3*cx - cy, float64(10 * n), 1}
				})
			}
		})
	})
}

func TestHelpersKeepTheLayerAndDistances(t *testing.T) {
	t.Parallel()
	stage := vertexStage{kit.GFX700, ""}
	vertex := stage.build(t, suite.LoadCorner+"exp pos1 v16, off, v16, off\nexp pos2 v12, v15, off, off"+suite.ExportCorner,
		program.Vertex{PosExports: 3, Layer: true, PointSize: true, ClipMask: 1, CullMask: 2, DrawState: program.DrawState{List: program.Rectangles}})
	withHelpers(t, func(t *testing.T, o translate.Options) {
		s := suite.Scene{Vertex: vertex, Options: o, Draw: runner.Draw{Layers: 3}, Corners: []suite.Corner{
			suite.CornerAt(suite.Side, 0, 1, [4]uint32{2}), suite.CornerAt(0, 0, 1, [4]uint32{1}), suite.CornerAt(0, suite.Side, 1, [4]uint32{0}),
		}}
		suite.WantTexels(t, s.Render(t, stage.Target).Pictures[0], func(x, y int) [4]uint32 {
			return [4]uint32{suite.BitIf(y/suite.Side == 2 && x >= suite.Side/2, 1)}
		})
	})
}

func TestQuads(t *testing.T) {
	t.Parallel()
	// Quad n fills a cell of 4 by 4. Its second corner alone has an x of 1, so the diagonal shows. Three vertices are left over.
	const count = 15
	var corners []suite.Corner
	for n := range count + 1 {
		for k, at := range [][2]float32{{0, 0}, {4, 0}, {4, 4}, {0, 4}} {
			corners = append(corners, suite.CornerAt(float32(n%4*4)+at[0], float32(n/4*4)+at[1], 1, suite.FloatWords(float32(suite.BitIf(k == 1, 0)), 0, float32(10*n+k), 0)))
		}
	}
	onBothStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
		s := suite.Scene{
			Vertex: stage.passing(t, program.DrawState{List: program.Quads}), Pixel: showBoth(t, stage.Target), Corners: corners,
			Draw: runner.Draw{Count: 4*count + 3, Targets: floatTarget, Clockwise: true, Cull: "back"},
		}
		suite.WantFloats(t, s.Render(t, stage.Target).Pictures[0], 1e-5, func(x, y int) [4]float64 {
			if n := y/4*4 + x/4; n < count {
				return [4]float64{max(float64(x%4-y%4)/4, 0), 0, float64(10 * n), 1}
			}
			return [4]float64{}
		})
	})
}

func TestWeightsAndCornersArePassedOn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		input program.PixelInput
		text  string
		want  func(i, j, linearJ float64) [4]float64
	}{
		"differences": {program.PixelInput{}, interpolateWith(7, 0) + "v_mov_b32 v4, v0\nv_mov_b32 v5, v3\nv_interp_mov_f32 v6, p20, attr0.x",
			func(i, j, linearJ float64) [4]float64 { return [4]float64{i, linearJ, -3, 1 + 2*i - 3*j} }},
		"swapped weights": {program.PixelInput{}, "v_interp_p1_f32 v4, v1, attr0.x\nv_interp_p2_f32 v4, v0, attr0.x\nv_mov_b32 v5, 0\nv_mov_b32 v6, 0\nv_mov_b32 v7, 0",
			func(i, j, _ float64) [4]float64 { return [4]float64{1 + 2*j - 3*i} }},
		"per vertex": {program.PixelInput{PerVertex: true},
			interpolateWith(7, 0) + "v_interp_mov_f32 v4, p0, attr0.x\nv_interp_mov_f32 v5, p10, attr0.x\nv_interp_mov_f32 v6, p20, attr0.x",
			func(i, j, _ float64) [4]float64 { return [4]float64{1, 3, -2, 1 + 3*i - 2*j} }},
	} {
		t.Run(name, func(t *testing.T) {
			c.input.Param = new(uint32)
			onBothStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
				pixel := stage.Assemble(t, c.text+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: bothWeights, Inputs: []program.PixelInput{c.input}}))
				if _, err := kit.Validate(t, pixel, translate.Options{}); err != nil {
					t.Errorf("with the host's barycentrics: %v", err)
				}
				withHelpers(t, func(t *testing.T, o translate.Options) {
					s := slantedScene(pixel)
					s.Vertex, s.Options, s.Draw.Clockwise, s.Draw.Cull = stage.passing(t, program.DrawState{}), o, true, "back"
					suite.WantFloats(t, s.Render(t, stage.Target).Pictures[0], interpolationError, func(x, y int) [4]float64 {
						w := suite.SlantedWeights(float64(x)+0.5, float64(y)+0.5, true)
						return c.want(w[1], w[2], suite.SlantedWeights(float64(x)+0.5, float64(y)+0.5, false)[2])
					})
				})
			})
		})
	}
}

func TestCornersOfOtherTopologies(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	pixel := tg.Assemble(t, "v_interp_mov_f32 v4, p0, attr0.x\nv_interp_mov_f32 v5, p10, attr0.x\nv_interp_mov_f32 v6, p20, attr0.x\nv_mov_b32 v7, v0"+suite.ExportColor,
		suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: []program.PixelInput{{Param: new(uint32), PerVertex: true}}}))
	at := func(x, y, name float32) suite.Corner { return suite.CornerAt(x, y, 1, suite.FloatWords(name, 0, 0, 0)) }
	square := []suite.Corner{at(0, 0, 1), at(8, 0, 2), at(0, 8, 3), at(8, 8, 4)}
	for topology, c := range map[program.Topology]struct {
		corners []suite.Corner
		x, y    int
		want    [4]float32
	}{
		program.Points:        {[]suite.Corner{at(1.5, 0.5, 5)}, 1, 0, [4]float32{5, 5, 5, 0}},
		program.Lines:         {[]suite.Corner{at(0, 0.5, 5), at(4, 0.5, 6)}, 1, 0, [4]float32{5, 6, 5, 0.375}},
		program.TriangleStrip: {square, 6, 5, [4]float32{2, 4, 3, 0.5}},
		program.Quads:         {[]suite.Corner{square[0], square[1], square[3], square[2]}, 1, 6, [4]float32{1, 4, 3, 0.1875}},
		program.Rectangles:    {square[:3], 6, 5, [4]float32{1, 2, 3, 0.8125}},
	} {
		t.Run(string(topology), func(t *testing.T) {
			withHelpers(t, func(t *testing.T, o translate.Options) {
				s := suite.Scene{Pixel: pixel, Corners: c.corners, Options: o, Draw: runner.Draw{Topology: topology, Targets: floatTarget}}
				for i, word := range kit.Words(s.Render(t, tg).Pictures[0].Data)[4*(c.y*suite.Side+c.x):][:4] {
					if got := math.Float32frombits(word); !(math.Abs(float64(got-c.want[i])) < 1e-5) {
						t.Errorf("component %d is %v, want %v", i, got, c.want[i])
					}
				}
			})
		})
	}
}

func TestStreamOut(t *testing.T) {
	t.Parallel()
	// This is how compilers write it: a lane below the count stores at 4 × offset + (index + lane) × stride.
	// Buffers 1 and 3 are on, so their offsets follow the two SGPRs.
	const text = `
		s_bfe_u32 s30, s16, 0x70010
		v_mbcnt_lo_u32_b32 v21, -1, 0
		v_mbcnt_hi_u32_b32 v21, -1, v21
		v_cmp_gt_u32 vcc, s30, v21
		s_and_saveexec_b64 s[32:33], vcc
		v_add_i32 v21, vcc, s17, v21
		v_mov_b32 v23, 2
		v_lshlrev_b32 v22, 1, v21
		v_add_i32 v22, vcc, s18, v22
		v_lshlrev_b32 v22, 2, v22
		v_mov_b32 v24, v10
		v_mov_b32 v25, v20
		flat_store_dwordx2 v[22:23], v[24:25]
		v_add_i32 v22, vcc, s19, v21
		v_lshlrev_b32 v22, 2, v22
		flat_store_dword v[22:23], v10
		s_mov_b64 exec, s[32:33]` + suite.LoadCorner + suite.ExportCorner
	const untouched, first, second = 99, 2, 64
	vertex := vertexStage{kit.GFX700, ""}.build(t, text, program.Vertex{PosExports: 1, DrawState: program.DrawState{StreamOut: true, StreamBuffers: 0b1010}})
	for topology, order := range map[program.Topology][]uint32{
		program.Triangles: {4, 0, 2}, program.TriangleStrip: {4, 0, 2, 0, 1, 2}, program.Quads: {4, 0, 2, 4, 2, 1}, program.Lines: {4, 0, 2, 1},
	} {
		// The second buffer has room for 11 vertices, and only whole primitives are written.
		s := suite.Scene{
			Vertex: vertex, Corners: dots(program.Triangles, 2), Indices: []byte{4, 0, 2, 1},
			Buffers: []runner.Buffer{{Name: "out", Address: 2 << 32, Data: kit.Bytes(slices.Repeat([]uint32{untouched}, 96))}},
			Draw: runner.Draw{Topology: topology, Count: 4, IndexBytes: 1, Instances: 3, StreamOut: []runner.StreamBuffer{
				1: {Size: second, Stride: 2, Offset: first}, 3: {Size: second + 11, Stride: 1, Offset: second},
			}},
		}
		want, corners := slices.Repeat([]uint32{untouched}, 96), 3-int(suite.BitIf(topology == program.Lines, 0))
		for n := range min(3*len(order), 11-11%corners) {
			want[first+2*n], want[first+2*n+1], want[second+n] = order[n%len(order)], uint32(n/len(order)), order[n%len(order)]
		}
		if got := kit.Words(s.Render(t, kit.GFX700).Buffers["out"]); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", topology, got, want)
		}
	}
}

func TestIdleVectorsKeepTheirPlaces(t *testing.T) {
	t.Parallel()
	stage := vertexStage{kit.GFX700, ""}
	vertex := stage.build(t, suite.LoadCorner+"exp pos1 v13, v13, v13, v13\nexp pos2 v13, v13, v13, v13\nexp pos3 v12, off, off, off"+suite.ExportCorner,
		program.Vertex{PosExports: 4, ClipMask: 1 << 4, IdleMisc: true, IdleDistances: true})
	suite.WantTexels(t, suite.Scene{Vertex: vertex, Corners: covering([4]uint32{1})}.Render(t, stage.Target).Pictures[0], func(x, _ int) [4]uint32 {
		return [4]uint32{suite.BitIf(x >= suite.Side/2, 0)}
	})
}

func TestRefusedDrawState(t *testing.T) {
	t.Parallel()
	plain := translate.Options{Device: translate.Device{Features: []reflection.Feature{reflection.VulkanMemoryModel}}}
	for want, state := range map[string]program.Vertex{
		"lacks both geometryShader and tessellationShader": {DrawState: program.DrawState{List: program.Rectangles}},
		"more than the eight":                              {ClipMask: 7, DrawState: program.DrawState{ClipPlanes: 63}},
		"only one to pick from":                            {ViewportIndex: true, DrawState: program.DrawState{Unclipped: true}},
	} {
		if _, err := translate.Translate(kit.GFX700.Assemble(t, "s_endpgm", kit.Vertex(state)), plain); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
