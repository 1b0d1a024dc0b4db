package stage

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// passthrough starts a primitive shader that passes its primitives on, and
// leaves the lanes of its vertices active.
const passthrough = `
	s_bfe_u32 s30, s2, 0x9000c
	s_bfe_u32 s31, s2, 0x90016
	s_lshl_b32 s32, s31, 12
	s_or_b32 m0, s32, s30
	s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
	s_mov_{b} {exec}, -1
	v_mbcnt_lo_u32_b32 v30, -1, 0
	v_mbcnt_hi_u32_b32 v30, -1, v30
	v_cmpx_gt_u32 s31, v30
	exp prim v0, off, off, off done
	s_mov_{b} {exec}, -1
	v_cmpx_gt_u32 s30, v30
`

// A vertexStage builds programs from code that finds its vertex in v10 and its instance in v20.
type vertexStage struct {
	kit.Target
	topology program.Topology // empty for a vertex shader
}

func onVertexStages(t *testing.T, topology program.Topology, test func(*testing.T, vertexStage)) {
	t.Helper()
	t.Run("vertex", func(t *testing.T) {
		suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) { test(t, vertexStage{tg, ""}) })
	})
	t.Run("primitive", func(t *testing.T) {
		suite.OnTargets(t, suite.PrimitiveTargets, func(t *testing.T, tg kit.Target) { test(t, vertexStage{tg, topology}) })
	})
}

func (s vertexStage) build(t *testing.T, text string, state program.Vertex) *program.Program {
	t.Helper()
	if state.ParamExports = 1; s.topology == "" {
		return s.Assemble(t, "v_mov_b32 v10, v0\nv_mov_b32 v20, v3"+text+"\ns_endpgm", kit.Vertex(state))
	}
	return s.Assemble(t, suite.Spelled(s.Target, passthrough+"v_mov_b32 v10, v5\nv_mov_b32 v20, v8"+text+"\ns_endpgm"),
		kit.Primitive(program.Primitive{Vertex: state, Topology: s.topology, Passthrough: true}))
}

// dots returns count primitives, of which number n covers pixel n alone and has the param n + 1.
func dots(topology program.Topology, count int) []suite.Corner {
	offsets := map[program.Topology][][2]float32{
		program.Points:    {{0.5, 0.5}},
		program.Lines:     {{0, 0.5}, {1, 0.5}},
		program.Triangles: {{0.25, 0.25}, {1, 0.25}, {0.25, 1}},
	}[topology]
	var corners []suite.Corner
	for n := range count {
		for k, o := range offsets {
			corners = append(corners, suite.CornerAt(float32(n%suite.Side)+o[0], float32(n/suite.Side)+o[1], 1, [4]uint32{uint32(n + 1), uint32(k)}))
		}
	}
	return corners
}

func TestIndexedAndInstancedDraws(t *testing.T) {
	t.Parallel()
	// More than a workgroup takes, and no multiple of that.
	const count, skipped = 70, 2
	for corners, topology := range []program.Topology{1: program.Points, program.Lines, program.Triangles} {
		if corners == 0 {
			continue
		}
		t.Run(string(topology), func(t *testing.T) {
			onVertexStages(t, topology, func(t *testing.T, stage vertexStage) {
				// The second instance lies half the target lower.
				vertex := stage.build(t, suite.LoadCorner+`
					v_cvt_f32_u32 v21, v20
					v_add_f32 v13, v13, v21
					v_mov_b32 v18, v20
					v_mov_b32 v22, 1.0
					exp pos1 v22, off, off, off`+suite.ExportCorner, program.Vertex{PosExports: 2, PointSize: true})
				for _, size := range []int{0, 1, 2, 4} {
					s := suite.Scene{Vertex: vertex, Corners: dots(topology, count+skipped), Draw: runner.Draw{
						Topology: topology, Count: uint32(count * corners), Instances: 2, IndexBytes: uint32(size), IndexOffset: uint32(skipped * corners),
					}}
					// The indices start each primitive at its last corner, which then provokes it.
					for i := 0; i < count*corners && size != 0; i++ {
						index := (count-1-i/corners)*corners + (i+corners-1)%corners
						s.Indices = append(s.Indices, binary.LittleEndian.AppendUint32(nil, uint32(index))[:size]...)
					}
					provoking := min(size, 1) * (corners - 1)
					suite.WantTexels(t, s.Render(t, stage.Target).Pictures[0], func(x, y int) [4]uint32 {
						if n := y%(suite.Side/2)*suite.Side + x; n >= skipped && n < count+skipped {
							return [4]uint32{uint32(n + 1), uint32(provoking), uint32(y / (suite.Side / 2))}
						}
						return [4]uint32{}
					})
				}
			})
		})
	}
}

func TestDistances(t *testing.T) {
	t.Parallel()
	onVertexStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
		// Distance 1 is not enabled. Distance 2 clips the left half, and distance 5, the param's z, culls.
		s := suite.Scene{Vertex: stage.build(t, suite.LoadCorner+`
			v_mov_b32 v22, -1.0
			exp pos1 v22, v22, v12, v22
			exp pos2 v22, v18, v22, v22`+suite.ExportCorner, program.Vertex{PosExports: 3, ClipMask: 1 << 2, CullMask: 1<<2 | 1<<5})}
		outside, inside := math.Float32bits(-1), math.Float32bits(1)
		s.Corners = append(suite.Slanted([3][4]uint32{{1, 0, outside}, {1, 0, inside}, {1, 0, outside}}),
			suite.Slanted([3][4]uint32{{2, 0, outside}, {2, 0, outside}, {2, 0, outside}})...)
		s.Draw.Targets = []runner.Target{{Format: "R32G32B32A32_SFLOAT", Blend: runner.BlendAdd}}
		s.Pixel = stage.Assemble(t, "v_mov_b32 v4, 1.0\nexp mrt0 v4, v4, v4, v4 done vm\ns_endpgm", suite.OneTarget(program.Pixel{}))
		for _, lacking := range []reflection.Feature{"", reflection.ShaderCullDistance} {
			s.Options.Device.Features = slices.DeleteFunc(testdevice.Runner(t).Info().Device.Features, func(f reflection.Feature) bool { return f == lacking })
			suite.WantFloats(t, s.Render(t, stage.Target).Pictures[0], 0, func(x, _ int) [4]float64 {
				drawn := float64(x / (suite.Side / 2))
				return [4]float64{drawn, drawn, drawn, drawn}
			})
		}
	})
}

func TestLayerAndViewport(t *testing.T) {
	t.Parallel()
	onVertexStages(t, program.Triangles, func(t *testing.T, stage vertexStage) {
		// The param's z is the layer and its w the viewport. Only the provoking vertex has the right ones.
		misc := "exp pos1 off, off, v18, v19"
		if stage.Arch.Generation() >= 9 {
			misc = "v_lshl_or_b32 v22, v19, 16, v18\nexp pos1 off, off, v22, off"
		}
		s := suite.Scene{Vertex: stage.build(t, suite.LoadCorner+misc+suite.ExportCorner, program.Vertex{PosExports: 2, Layer: true, ViewportIndex: true})}
		for n := range uint32(4) {
			s.Corners = append(s.Corners, suite.Slanted([3][4]uint32{{n + 1, 0, n / 2, n % 2}, {0, 0, 1 - n/2, 1 - n%2}, {0, 0, 1 - n/2, 1 - n%2}})...)
		}
		s.Draw.Layers, s.Draw.Viewports = 2, []runner.Viewport{{Width: suite.Side / 2, Height: suite.Side}, {X: suite.Side / 2, Width: suite.Side / 2, Height: suite.Side}}
		s.Pixel = stage.Assemble(t, "v_interp_mov_f32 v4, p0, attr0.x\nv_bfe_u32 v5, v0, 16, 11\nv_mov_b32 v6, 0\nv_mov_b32 v7, 0"+suite.ExportColor,
			suite.OneTarget(program.Pixel{InputAddr: program.Ancillary, Inputs: kit.Params(1)}))
		suite.WantTexels(t, s.Render(t, stage.Target).Pictures[0], func(x, row int) [4]uint32 {
			return [4]uint32{uint32(row/suite.Side*2 + x/(suite.Side/2) + 1), uint32(row / suite.Side)}
		})
	})
}

func TestPointSizeAndCoordinate(t *testing.T) {
	t.Parallel()
	onVertexStages(t, program.Points, func(t *testing.T, stage vertexStage) {
		s := suite.Scene{
			Vertex:  stage.build(t, suite.LoadCorner+"exp pos1 v16, off, off, off"+suite.ExportCorner, program.Vertex{PosExports: 2, PointSize: true}),
			Corners: []suite.Corner{suite.CornerAt(4, 4, 1, suite.FloatWords(8, 0, 0, 0))},
			Draw:    runner.Draw{Topology: program.Points, Targets: []runner.Target{{Format: "R32G32B32A32_SFLOAT"}}},
		}
		var text string
		for i, c := range "xyzw" {
			text += fmt.Sprintf("v_interp_p1_f32 v%d, v0, attr0.%c\nv_interp_p2_f32 v%[1]d, v1, attr0.%[2]c\n", 4+i, c)
		}
		s.Pixel = stage.Assemble(t, text+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: []program.PixelInput{{PointCoord: true}}}))
		suite.WantFloats(t, s.Render(t, stage.Target).Pictures[0], interpolationError, func(x, y int) [4]float64 {
			if max(x, y) >= 8 {
				return [4]float64{}
			}
			return [4]float64{(float64(x) + 0.5) / 8, (float64(y) + 0.5) / 8, 0, 1}
		})
	})
}

func TestVertexShaderKnowsItsPrimitive(t *testing.T) {
	t.Parallel()
	const count = 40
	suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) {
		s := suite.Scene{Corners: dots(program.Triangles, count), Draw: runner.Draw{IndexBytes: 1}}
		s.Vertex = vertexStage{tg, ""}.build(t, suite.LoadCorner+"v_mov_b32 v18, v2"+suite.ExportCorner, program.Vertex{PosExports: 1, PrimitiveID: true})
		for i := range 3 * count {
			s.Indices = append(s.Indices, byte((count-1-i/3)*3+i%3))
		}
		suite.WantTexels(t, s.Render(t, tg).Pictures[0], func(x, y int) [4]uint32 {
			if n := uint32(y*suite.Side + x); n < count {
				return [4]uint32{n + 1, 0, count - 1 - n}
			}
			return [4]uint32{}
		})
	})
}

func TestInstanceStepRates(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	// Instance n lies in row n.
	vertex := vertexStage{tg, ""}.build(t, suite.LoadCorner+`
		v_cvt_f32_u32 v21, v20
		v_mac_f32 v13, 0.125, v21
		v_mov_b32 v17, v1
		v_mov_b32 v18, v2`+suite.ExportCorner, program.Vertex{PosExports: 1, StepRates: [2]uint32{2, 3}})
	result := suite.Scene{Vertex: vertex, Corners: dots(program.Triangles, suite.Side), Draw: runner.Draw{Instances: suite.Side}}.Render(t, tg)
	suite.WantTexels(t, result.Pictures[0], func(x, y int) [4]uint32 { return [4]uint32{uint32(x + 1), uint32(y / 2), uint32(y / 3)} })
}

// TestCullingPrimitiveShader turns its vertices round through LDS, drops each
// third primitive, and asks for no room for each workgroup's last.
func TestCullingPrimitiveShader(t *testing.T) {
	t.Parallel()
	const count, scale = 50, 4
	suite.OnTargets(t, suite.PrimitiveTargets, func(t *testing.T, tg kit.Target) {
		vertex := tg.Assemble(t, suite.Spelled(tg, `
			s_bfe_u32 s30, s2, 0x9000c
			s_bfe_u32 s31, s2, 0x90016
			s_sub_u32 s31, s31, 1
			s_lshl_b32 s32, s31, 12
			s_or_b32 m0, s32, s30
			s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
			s_sub_u32 s33, s30, 1
			s_mov_{b} {exec}, -1
			v_mbcnt_lo_u32_b32 v30, -1, 0
			v_mbcnt_hi_u32_b32 v30, -1, v30
			s_bfe_u32 s34, s3, 0x40018
			v_mad_u32_u24 v30, s34, WAVE, v30
			v_cmpx_gt_u32 s30, v30
			v_sub_nc_u32 v31, s33, v30
			v_lshlrev_b32 v31, 2, v31
			ds_write_b32 v31, v5
			s_waitcnt 0
			s_barrier
			v_lshlrev_b32 v31, 2, v30
			ds_read_b32 v10, v31
			s_waitcnt 0`+suite.LoadCorner+suite.ExportCorner+`
			v_bfe_u32 v20, v0, 2, 14
			v_bfe_u32 v21, v0, 18, 14
			v_bfe_u32 v22, v1, 2, 14
			.irp r, v20, v21, v22
				v_sub_nc_u32 \r, s33, \r
			.endr
			v_lshl_or_b32 v20, v21, 10, v20
			v_lshl_or_b32 v20, v22, 20, v20
			v_mul_lo_u32 v23, 0xaaaaaaab, v2
			v_cmp_gt_u32 {vcc}, 0x55555556, v23
			v_cndmask_b32 v23, 0, 1, {vcc}
			v_lshl_or_b32 v20, v23, 31, v20
			exp prim v20, off, off, off done
			s_endpgm`), kit.LDS(512),
			kit.Primitive(program.Primitive{Vertex: program.Vertex{PosExports: 1, ParamExports: 1}, VertexIndexScale: scale}))
		kit.EachModel(t, func(t *testing.T, o translate.Options) {
			result := suite.Scene{Vertex: vertex, Corners: dots(program.Triangles, count), Options: o}.Render(t, tg)
			group := result.Reflection.Mesh.Primitives
			suite.WantTexels(t, result.Pictures[0], func(x, y int) [4]uint32 {
				if n := uint32(y*suite.Side + x); n < count-1 && n%3 != 0 && n%group != group-1 {
					return [4]uint32{n + 1}
				}
				return [4]uint32{}
			})
		})
	})
}

func TestFetchShader(t *testing.T) {
	t.Parallel()
	suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) {
		vertex := tg.Assemble(t, "s_swappc_b64 s[0:1], s[0:1]"+suite.ExportCorner+"s_endpgm", kit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1}))
		if _, err := translate.Translate(vertex, translate.Options{}); err == nil {
			t.Error("it translates without its fetch shader")
		}
		vertex.Fetch = tg.Assemble(t, "v_mov_b32 v10, v0"+suite.LoadCorner+"s_setpc_b64 s[0:1]").Image
		result := suite.Scene{Vertex: vertex, Corners: dots(program.Triangles, suite.Side*suite.Side)}.Render(t, tg)
		suite.WantTexels(t, result.Pictures[0], func(x, y int) [4]uint32 { return [4]uint32{uint32(y*suite.Side + x + 1)} })
	})
}

// TestLinesAcrossTheTarget has lines that lie inside, that leave by one end and by both, and that the near plane cuts.
func TestLinesAcrossTheTarget(t *testing.T) {
	t.Parallel()
	spans := [][2]float32{{2, 12}, {-40, 9}, {5, 300}, {-1e4, 1e4}, {0, suite.Side}}
	onVertexStages(t, program.Lines, func(t *testing.T, stage vertexStage) {
		s := suite.Scene{
			Vertex: stage.build(t, suite.LoadCorner+suite.ExportCorner, program.Vertex{PosExports: 1}), Draw: runner.Draw{Topology: program.Lines},
		}
		for row, span := range spans {
			for _, x := range span {
				s.Corners = append(s.Corners, suite.CornerAt(x, float32(2*row)+2.5, 1, [4]uint32{1}))
			}
		}
		s.Corners[len(s.Corners)-2].Position[2] = -0.5
		suite.WantTexels(t, s.Render(t, stage.Target).Pictures[0], func(x, y int) [4]uint32 {
			if row := y/2 - 1; y%2 == 0 && row >= 0 && row < len(spans) {
				cut := row == len(spans)-1 && x < suite.Side/2
				return [4]uint32{suite.BitIf(float32(x) >= spans[row][0] && float32(x) < spans[row][1] && !cut, 0)}
			}
			return [4]uint32{}
		})
	})
}
