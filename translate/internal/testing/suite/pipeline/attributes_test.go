package pipeline

import (
	"errors"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/runner"
)

// findAttributes leaves the workgroup's offset in the attribute ring in s35.
const findAttributes = `
	s_and_b32 s35, s5, 0x7fff
	s_lshl_b32 s35, s35, 9
`

var twoParams = program.Vertex{PosExports: 1, ParamExports: 2}

// showSecond is a pixel shader that writes the provoking vertex's second param. An older architecture's will do.
func showSecond(t *testing.T) *program.Program {
	return kit.GFX1030W32.Assemble(t, suite.ShowFlat, suite.OneTarget(program.Pixel{Inputs: []program.PixelInput{{Param: new(uint32(1)), Flat: true}}}))
}

func storingScene(t *testing.T, tg kit.Target, count, instances uint32, programs ...*program.Program) scene {
	return scene{Target: tg, programs: append(programs, showSecond(t)), draw: runner.Draw{
		Count: count, Instances: instances, Width: side, Height: side, Targets: []runner.Target{{Format: "R32G32B32A32_UINT"}},
	}}
}

// withEntry names the VGPRs that the manuals give a primitive or hull shader at entry.
func withEntry(tg kit.Target, text string) string {
	names := []string{"{vertex}", "v5", "{instance}", "v8", "{patch}", "v8", "{corner}", "0xffff", "{local instance}", "v5"}
	if tg.Arch.Generation() >= 12 {
		names = []string{"{vertex}", "v3", "{instance}", "v4", "{patch}", "v6", "{corner}", "0xff", "{local instance}", "v3"}
	}
	return suite.Spelled(tg, strings.NewReplacer(names...).Replace(text))
}

// The second param is reached once through the scalar offset, and once through the instruction's, which the ring swizzles.
func TestAttributeRingOnEachPath(t *testing.T) {
	t.Parallel()
	const count, instances = 200, 2
	const text = findThread + allocate + findAttributes + `
		v_cmpx_gt_u32 s30, v31
		v_and_b32 v21, {corner}, v0
		exp prim v21, off, off, off done
		v_mov_b32 v13, {instance}
		v_mad_u32_u24 v4, v13, 200, {vertex}` + placePixel + `
		exp pos0 v8, v9, v10, v11 done
		v_add_nc_u32 v12, 1, v4
		v_mov_b32 v14, 7
		v_mov_b32 v15, 9
		buffer_store_b128 v[8:11], v31, s[8:11], s35 idxen
		buffer_store_b64 v[14:15], v31, s[8:11], s35 idxen offset:24
		s_add_u32 s35, s35, 512
		buffer_store_b64 v[12:13], v31, s[8:11], s35 idxen
		s_endpgm`
	suite.OnTargets(t, suite.LoadingTargets, func(t *testing.T, tg kit.Target) {
		s := storingScene(t, tg, count, instances, tg.Assemble(t, withEntry(tg, text), kit.Primitive(program.Primitive{Vertex: twoParams, Topology: program.Points})))
		for _, path := range []plan.Path{"", plan.VertexPath, plan.MeshPath} {
			wantPixels(t, s.render(t, path), func(n uint32) ([4]uint32, bool) {
				if n >= count*instances {
					return [4]uint32{}, true
				}
				return [4]uint32{n + 1, n / count, 7, 9}, true
			})
		}
	})
}

// Generation 12 packs a triangle's corners in nine bits each. Here they are turned round, so that the last provokes.
func TestPackedCorners(t *testing.T) {
	t.Parallel()
	const text = findThread + allocate + findAttributes + `
		v_cmpx_gt_u32 s30, v31
		v_bfe_u32 v21, v0, 18, 8
		v_and_b32 v22, 0x1feff, v0
		v_lshl_or_b32 v21, v22, 9, v21
		exp prim v21, off, off, off done
		v_mov_b32 v10, v3
		v_lshlrev_b32 v10, 5, v10
		v_mov_b32 v11, 1
		global_load_b128 v[12:15], v[10:11], off
		global_load_b128 v[16:19], v[10:11], off offset:16
		s_wait_loadcnt 0
		exp pos0 v12, v13, v14, v15 done
		buffer_store_b128 v[16:19], v31, s[8:11], s35 idxen offset:16
		s_endpgm`
	tg := suite.LoadingTargets[1]
	s := storingScene(t, tg, 6, 1, tg.Assemble(t, suite.Spelled(tg, text), kit.Primitive(program.Primitive{Vertex: twoParams})))
	for n, at := range [...][2]float32{{-1, -1}, {0, -1}, {0, 0}, {-1, -1}, {3, -1}, {-1, 3}} {
		position := suite.FloatWords(at[0], at[1], 0, 1)
		s.words = append(append(s.words, position[:]...), uint32(n), 0, 0, 0)
	}
	wantPixels(t, s.render(t, ""), func(uint32) ([4]uint32, bool) { return [4]uint32{5}, true })
}

// A hull shader that stores no factor says by a message that all are 1, or 0: here by its instance, which has workgroups of its own.
func TestFactorsByMessage(t *testing.T) {
	t.Parallel()
	const patches = 5
	const hull = `
		v_readfirstlane_b32 s30, {local instance}
		s_bfe_u32 s31, s3, 0x80010
		s_cmp_eq_u32 s31, 5
		s_cselect_b32 m0, s30, 0
		s_cmp_lg_u32 s5, 0
		s_cbranch_scc1 1f
		s_sendmsg sendmsg(MSG_HS_TESSFACTOR)
	1:	s_endpgm`
	const evaluation = findThread + findAttributes + `
		v_cmpx_gt_u32 s30, v31
		exp prim v0, off, off, off done
		v_mov_b32 v4, {patch}` + placePixel + `
		exp pos0 v8, v9, v10, v11 done
		v_add_nc_u32 v4, 1, v4
		buffer_store_b32 v4, v31, s[8:11], s35 idxen offset:16
		s_endpgm`
	suite.OnTargets(t, suite.LoadingTargets, func(t *testing.T, tg kit.Target) {
		p := tg.Tessellated(program.DomainTriangles, program.SpacingInteger, program.DomainPoints)
		p.Stages = []program.Stage{program.StageHull, program.StagePrimitive}
		first := tg.Assemble(t, withEntry(tg, hull), kit.Staged(p, program.StageHull, twoParams))
		second := tg.Assemble(t, withEntry(tg, evaluation), kit.Staged(p, program.StagePrimitive, twoParams))
		second.Context.Primitive.Passthrough = true
		for instances := uint32(1); instances <= 2; instances++ {
			words := kit.Words(storingScene(t, tg, patches, instances, first, second).render(t, "").Pictures[0].Data)
			for n := range uint32(2 * patches) {
				if want := (n + 1) * suite.BitIf(n < patches && instances == 2, 0); words[4*n] != want {
					t.Errorf("with %d instances, pixel %d is %d, want %d", instances, n, words[4*n], want)
				}
			}
		}
	})
}

func TestAttributeRingRefusals(t *testing.T) {
	t.Parallel()
	tg := suite.LoadingTargets[0]
	for text, want := range map[string]string{
		"v_xor_b32 v31, 1, v31\nbuffer_store_b32 v5, v31, s[8:11], s35 idxen":                    "not plainly its lane's number",
		"buffer_store_b32 v5, v30, s[8:11], s35 idxen":                                           "not plainly its lane's number",
		"buffer_store_b32 v5, v31, s[8:11], s35 idxen offset:32":                                 "leaves no room",
		"buffer_store_b16 v5, v31, s[8:11], s35 idxen":                                           "no indexed store of whole words",
		"s_add_u32 s35, s35, s12\nbuffer_store_b32 v5, v31, s[8:11], s35 idxen":                  "no indexed store of whole words",
		"buffer_load_b32 v5, v31, s[8:11], s35 idxen\ns_waitcnt 0\nexp pos0 v5, v5, v5, v5 done": "no indexed store of whole words",
	} {
		p := tg.Assemble(t, suite.Spelled(tg, findThread+allocate+findAttributes+text+"\ns_endpgm"), kit.Primitive(program.Primitive{Vertex: twoParams}))
		_, err := translate.Translate(p, translate.Options{})
		if _, refused := errors.AsType[*translate.RefusedError](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want a refusal that says %q", text, err, want)
		}
	}
}
