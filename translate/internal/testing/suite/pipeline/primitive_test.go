package pipeline

import (
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/runner"
)

// findThread leaves the lane's number in v30, its number in the workgroup in v31, and the counts of s2 in s30 and s31.
const findThread = `
	s_mov_{b} {exec}, -1
	v_mbcnt_lo_u32_b32 v30, -1, 0
	v_mbcnt_hi_u32_b32 v30, -1, v30
	s_bfe_u32 s33, s3, 0x40018
	v_mad_u32_u24 v31, s33, WAVE, v30
	s_bfe_u32 s30, s2, 0x9000c
	s_bfe_u32 s31, s2, 0x90016
`

// allocate asks for s30 vertices and s31 primitives.
const allocate = `
	s_cmp_lg_u32 s33, 0
	s_cbranch_scc1 1f
	s_lshl_b32 s32, s31, 12
	s_or_b32 m0, s32, s30
	s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
1:
`

const exportPixel = placePixel + `
	v_add_nc_u32 v4, 1, v4
	exp pos0 v8, v9, v10, v11 done
	exp param0 v4, v10, v10, v10
`

// TestAmplification makes eight points of each triangle, in two halves. Most lanes export a vertex of another wave's.
func TestAmplification(t *testing.T) {
	t.Parallel()
	const count, each = 100, 8
	const first, second = findThread + "s_mov_b32 s31, s30" + allocate + `
		s_bfe_u32 s34, s3, 0x80008
		v_cmpx_gt_u32 s34, v30
		v_lshlrev_b32 v20, 2, v31
		ds_write_b32 v20, v2
		s_waitcnt 0
		s_setpc_b64 s[6:7]
	`, `
		s_barrier
		s_mov_{b} {exec}, -1
		v_cmpx_gt_u32 s30, v31
		v_lshrrev_b32 v20, 3, v31
		v_lshlrev_b32 v20, 2, v20
		ds_read_b32 v21, v20
		s_waitcnt 0
		v_and_b32 v22, 7, v31
		v_lshl_or_b32 v4, v21, 3, v22
		s_sub_u32 s34, s30, 1
		v_sub_nc_u32 v23, s34, v31
		exp prim v23, off, off, off done` + exportPixel + "s_endpgm"
	suite.OnTargets(t, suite.PrimitiveTargets, func(t *testing.T, tg kit.Target) {
		p := &program.Pipeline{
			Stages: []program.Stage{program.StagePrimitive}, InputTopology: program.Triangles, OutputTopology: program.Points,
			Geometry: &program.Geometry{MaxVerticesOut: each, Instances: 1, InputDwords: 1, Amplification: each},
		}
		halves := tg.Assemble(t, suite.Spelled(tg, first), kit.Staged(p, program.StagePrimitive, oneParam), kit.LDS(512))
		halves.SecondPart = tg.Assemble(t, suite.Spelled(tg, second)).Image
		s := scene{Target: tg, programs: []*program.Program{halves}, draw: runner.Draw{Count: 3 * count}}
		for _, path := range []plan.Path{"", plan.MeshPath} {
			result := s.render(t, path)
			if lanes := result.Plan.Modules[0].Reflection.GuestGroupSize[0]; path == "" && lanes != 256 {
				t.Errorf("a workgroup has %d lanes", lanes)
			}
			wantPixels(t, result, func(n uint32) ([4]uint32, bool) { return [4]uint32{(n + 1) * suite.BitIf(n < count*each, 0)}, true })
		}
	})
}

// TestCullingOnEachPath turns a workgroup's points round through LDS, and drops those whose index 4 divides.
func TestCullingOnEachPath(t *testing.T) {
	t.Parallel()
	const count = 300
	const text = findThread + allocate + `
		v_cmpx_gt_u32 s30, v31
		s_sub_u32 s34, s30, 1
		v_sub_nc_u32 v20, s34, v31
		v_lshlrev_b32 v20, 2, v20
		ds_write_b32 v20, v5
		s_waitcnt 0
		s_barrier
		v_lshlrev_b32 v20, 2, v31
		ds_read_b32 v4, v20
		v_and_b32 v21, 0xffff, v0
		v_sub_nc_u32 v21, s34, v21
		v_lshlrev_b32 v22, 2, v21
		ds_read_b32 v22, v22
		s_waitcnt 0
		v_and_b32 v22, 3, v22
		v_cmp_eq_u32 {vcc}, 0, v22
		v_cndmask_b32 v22, 0, 1, {vcc}
		v_lshl_or_b32 v21, v22, 31, v21
		exp prim v21, off, off, off done` + exportPixel + "s_endpgm"
	suite.OnTargets(t, suite.PrimitiveTargets, func(t *testing.T, tg kit.Target) {
		culling := tg.Assemble(t, suite.Spelled(tg, text), kit.LDS(512), kit.Primitive(program.Primitive{Vertex: oneParam, Topology: program.Points}))
		s := scene{Target: tg, programs: []*program.Program{culling}, draw: runner.Draw{Count: count}}
		for _, path := range []plan.Path{"", plan.VertexPath, plan.MeshPath} {
			wantPixels(t, s.render(t, path), func(n uint32) ([4]uint32, bool) {
				return [4]uint32{(n + 1) * suite.BitIf(n < count && n%4 != 0, 0)}, true
			})
		}
	})
}
