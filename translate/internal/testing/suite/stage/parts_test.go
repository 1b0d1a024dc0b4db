package stage

import (
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// TestJumpTableInEachStage switches on user data that is zero, in a second part.
func TestJumpTableInEachStage(t *testing.T) {
	t.Parallel()
	const table = `
		s_getpc_b64 s[30:31]
	1:	s_add_u32 s30, s30, table-1b
		s_addc_u32 s31, s31, 0
		s_min_u32 s32, s12, 1
		s_lshl_b32 s32, s32, 2
		s_load_dword s32, s[30:31], s32
		s_sub_u32 s30, s30, s32
		s_setpc_b64 s[30:31]
	wrong:
		s_endpgm
	right:
	`
	tg, vertex := kit.GFX1013W64, program.Vertex{PosExports: 1, ParamExports: 1}
	inTwoParts := func(body string, stage kit.Setting) *program.Program {
		p := tg.Assemble(t, "s_setpc_b64 s[6:7]", stage)
		p.SecondPart = tg.Assemble(t, table+body+"\ns_endpgm\ntable: .long table-right, table-wrong").Image
		return p
	}
	param := [4]uint32{1, 2, 3, 4}
	s := suite.Scene{Corners: suite.Slanted([3][4]uint32{param, param, param})}
	want := s.Render(t, tg).Pictures[0].Data
	s.Pixel = inTwoParts(suite.ShowFlat, suite.OneTarget(program.Pixel{Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}}}))
	for _, s.Vertex = range []*program.Program{
		inTwoParts("v_mov_b32 v10, v0"+suite.LoadCorner+suite.ExportCorner, kit.Vertex(vertex)),
		inTwoParts("exp prim v0, off, off, off done\nv_mov_b32 v10, v5"+suite.LoadCorner+suite.ExportCorner, kit.Primitive(program.Primitive{Vertex: vertex, Passthrough: true})),
	} {
		if got := s.Render(t, tg).Pictures[0].Data; string(got) != string(want) {
			t.Errorf("with a %s shader, the picture differs from that of programs in one part", s.Vertex.Context.Stage)
		}
	}
}
