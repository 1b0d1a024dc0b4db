package rings_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/plan"
)

// TestEachAccessToEachRing holds modules to the validator. None may reach the ring through its descriptor, which would take guest memory.
func TestEachAccessToEachRing(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	var text string
	for _, access := range []string{
		"load_ubyte v20", "load_sshort v21", "load_dword v22", "load_dwordx3 v[23:25]", "load_dwordx4 v[26:29]", "atomic_add v20",
		"store_byte v20", "store_short v21", "store_dwordx2 v[22:23]", "store_dwordx4 v[26:29]",
	} {
		text += fmt.Sprintf("buffer_%s, v10, s[4:7], RING offen offset:12\nbuffer_%[1]s, v[10:11], s[4:7], RING idxen offen\n", access)
	}
	text += "tbuffer_store_format_xy v[24:25], off, s[4:7], RING format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_FLOAT]\n"
	patches, strips := tg.Tessellated(program.DomainQuads, program.SpacingInteger, program.DomainPoints), tg.WithGeometry(program.Lines, program.Lines)
	for _, c := range []struct {
		pipeline *program.Pipeline
		stage    program.Stage
		offset   string
	}{
		{patches, program.StageHull, "s16"}, {patches, program.StageHull, "s17"}, {patches, program.StageVertex, "s17"},
		{strips, program.StageExport, "s16"}, {strips, program.StageGeometry, "s16"},
	} {
		code := "v_mov_b32 v10, s0\nv_mov_b32 v11, v2\n" + strings.ReplaceAll(text, "RING", c.offset) + "s_endpgm"
		result, err := kit.Validate(t, tg.Assemble(t, code, kit.Staged(c.pipeline, c.stage, program.Vertex{PosExports: 1})), translate.Options{BindBuffers: true})
		if err != nil {
			t.Errorf("%s with %s: %v", c.stage, c.offset, err)
		} else if len(result.Reflection.Bindings) != 0 {
			t.Errorf("%s with %s binds %+v", c.stage, c.offset, result.Reflection.Bindings)
		}
	}
}

func TestWhatCannotBeFollowedIsRefused(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	hull := kit.Staged(tg.Tessellated(program.DomainQuads, program.SpacingInteger, program.DomainPoints), program.StageHull, program.Vertex{})
	for code, want := range map[string]string{
		"v_mov_b32 v4, s16\nbuffer_store_dword v4, off, s[4:7], 0":         "stores an offset in a ring",
		"s_add_u32 s20, s16, s17\nbuffer_store_dword v0, off, s[4:7], s20": "not plainly a buffer access to one ring",
		"v_mov_b32 v4, s16\nv_mov_b32 v5, s1\nflat_store_dword v[4:5], v0": "not plainly a buffer access to one ring",
		"s_mul_i32 s4, s4, s0\nbuffer_store_dword v0, off, s[4:7], s16":    "changed by more than a sum",
		"buffer_store_format_x v0, off, s[4:7], s16":                       "converts a format",
	} {
		_, err := translate.Translate(tg.Assemble(t, code+"\ns_endpgm", hull), translate.Options{})
		if _, refused := errors.AsType[*translate.RefusedError](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want a refusal with %q", code, err, want)
		}
	}
}

// A geometry shader can be the host's only if each of its inputs is a known dword of a known vertex.
func TestInputsChosenAtRunTimeTakeTheGeneralPath(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	p := tg.WithGeometry(program.Points, program.Points)
	for dword, want := range map[string]int{"0": 1, "s0": 3} {
		var d translate.Draw
		for i, code := range []string{
			"buffer_store_dword v0, off, s[4:7], s16",
			"v_lshlrev_b32 v0, 2, v0\nbuffer_load_dword v9, v0, s[4:7], " + dword + " offen\nbuffer_store_dword v9, off, s[8:11], s16\ns_sendmsg 0x22",
			"v_lshlrev_b32 v0, 2, v0\nbuffer_load_dword v1, v0, s[4:7], 0 offen\nexp pos0 v1, v1, v1, v1 done",
		} {
			d.Programs = append(d.Programs, tg.Assemble(t, code+"\ns_endpgm", kit.Staged(p, p.Stages[i], program.Vertex{PosExports: 1})))
		}
		got, err := translate.PlanDraw(d, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if len(got.Passes) != want || want > 1 && (got.Declined[0].Path != plan.GeometryPath || !strings.Contains(got.Declined[0].Reason, "not known until run time")) {
			t.Errorf("with the offset %s there are %d passes, want %d: %v", dword, len(got.Passes), want, got.Declined)
		}
	}
}
