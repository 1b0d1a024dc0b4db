package stage

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	plainPixel     = suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter | program.PositionX | program.PositionY, Inputs: kit.Params(1)})
	plainVertex    = kit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1})
	plainPrimitive = kit.Primitive(program.Primitive{Vertex: program.Vertex{PosExports: 1}, Passthrough: true})
)

func wantStageRefusal(t *testing.T, p *program.Program, reason string) {
	t.Helper()
	_, err := translate.Translate(p, translate.Options{})
	if _, refused := errors.AsType[*translate.RefusedError](err); !refused || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want a refusal that says %q", err, reason)
	}
}

func TestStageRefusals(t *testing.T) {
	t.Parallel()
	named := func(stage program.Stage) kit.Setting {
		return func(c *program.Context) { c.Stage, c.Compute = stage, nil }
	}
	compute := func(*program.Context) {}
	for _, c := range []struct {
		text   string
		stage  kit.Setting
		reason string
	}{
		{"", named(program.StageGeometry), "the geometry stage is not translated"},
		{"", named(program.StageTessellation), "the tessellation stage is not translated"},
		{"s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)", plainPrimitive, "no meaning in a primitive shader"},
		{"s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)", plainVertex, "no meaning in a vertex shader"},
		{"exp mrt0 v0, v0, v0, v0", compute, "nowhere to export"},
		{"exp pos0 v0, v0, v0, v0", plainPixel, "only colours and depth"},
		{"exp mrt0 v0, v0, v0, v0 compr", plainPixel, "format, 32_abgr"},
		{"exp mrt0 v0, v0, v0, v0", plainVertex, "no such export target"},
		{"exp prim v0, off, off, off", plainVertex, "no such export target"},
		{"exp pos1 v0, v0, v0, v0", plainVertex, "pos_exports"},
		{"exp param1 v0, v0, v0, v0", plainVertex, "param_exports"},
		{"exp param0 v0, v0, v0, v0 compr", plainVertex, "compressed"},
		{"v_interp_p1_f32 v4, v0, attr0.x", plainVertex, "only a pixel shader"},
		{"v_interp_p1_f32 v4, v0, attr1.x", plainPixel, "do not list its attribute"},
		{"v_interp_p1ll_f16 v4, v0, attr0.x", plainPixel, "fp16"},
		{"exp mrt0 v0, v0, v0, v0", suite.OneTarget(program.Pixel{InputAddr: program.LineStipple}), "line stipple"},
		{"v_mov_b32 v4, lds_direct", plainPixel, "04645"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			wantStageRefusal(t, kit.GFX1030W64.Assemble(t, c.text+"\ns_endpgm", c.stage), c.reason)
		})
	}
}

func TestLDSNeedsAWorkgroup(t *testing.T) {
	t.Parallel()
	for _, tg := range kit.Targets() {
		for _, support := range translate.Coverage(tg.Arch) {
			if support.Refusal != "" || !slices.Contains(suite.ReachLDS(), support.Op) {
				continue
			}
			end := isa.Inst{Op: isa.SEndpgm, Encoding: isa.SOPP}
			for _, stage := range []kit.Setting{plainPixel, plainVertex} {
				wantStageRefusal(t, tg.Encode(t, []isa.Inst{probe.Forms(tg, support.Op)[0].Template, end}, stage, kit.LDS(1024)), "04645")
			}
		}
	}
	wantStageRefusal(t, kit.GFX900.Assemble(t, "buffer_load_dword off, s[0:3], 0 lds\ns_endpgm", plainVertex), "04645")
}

func TestStageOptions(t *testing.T) {
	t.Parallel()
	sameTarget := kit.Pixel(program.Pixel{
		ColorFormats: []program.ExportFormat{program.Export32R, program.Export32R}, ColorTargets: []uint32{1, 1},
	})
	tooSmall := func(c *program.Context) {
		plainPrimitive(c)
		c.Primitive = new(*c.Primitive)
		c.Primitive.MaxVertices = 2
	}
	for _, c := range []struct {
		stage   kit.Setting
		options translate.Options
		fetch   []byte
		want    string
	}{
		{stage: plainPixel, options: translate.Options{Colors: [8]reflection.ColorNumber{3: "half"}}, want: `colors: target 3 is "half"`},
		{stage: sameTarget, want: "two exports land in target 1"},
		{stage: tooSmall, want: "no room for the 3 vertices"},
		{stage: plainVertex, options: translate.Options{Varyings: []reflection.Varying{{Location: 32}}}, want: "location 32"},
		{stage: plainVertex, options: translate.Options{Varyings: []reflection.Varying{{}, {Param: 1}}}, want: "listed twice"},
		{stage: plainVertex, options: translate.Options{Varyings: []reflection.Varying{{Part: "middle"}}}, want: "neither low nor high"},
		{stage: plainVertex, fetch: make([]byte, 6), want: "fetch shader: 6 bytes"},
		{stage: plainPixel, fetch: make([]byte, 4), want: "fetch shader: a pixel shader has none"},
	} {
		p := kit.GFX1030W64.Encode(t, []isa.Inst{{Op: isa.SEndpgm, Encoding: isa.SOPP}}, c.stage)
		p.Fetch = c.fetch
		_, err := translate.Translate(p, c.options)
		if _, bad := errors.AsType[*translate.OptionError](err); !bad || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an option error that says %q", err, c.want)
		}
	}
}

func TestCodeCannotRunOnIntoItsFetchShader(t *testing.T) {
	t.Parallel()
	for _, tg := range kit.Targets() {
		p := tg.Assemble(t, "s_nop 0", plainVertex)
		p.Fetch = tg.Assemble(t, "s_endpgm\ns_endpgm\ns_endpgm").Image
		wantStageRefusal(t, p, "offset 0x4")
	}
}

// validText returns a valid module as text.
func validText(t *testing.T, p *program.Program) string {
	t.Helper()
	result, err := kit.Validate(t, p, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	module, err := spirv.Parse(result.Words)
	if err != nil {
		t.Fatal(err)
	}
	return module.String()
}

func submatch(t *testing.T, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %q in\n%s", pattern, text)
	}
	return match[1]
}

// An integer input of a fragment shader must be Flat, even a built-in one (VUID-StandaloneSpirv-Flat-04744).
func TestSubgroupIndexIsFlat(t *testing.T) {
	t.Parallel()
	text := validText(t, kit.GFX1030W64.Assemble(t, `
		s_wqm_b64 exec, exec
		v_mov_b32_dpp v4, v2 quad_perm:[0,0,2,2] row_mask:0xf bank_mask:0xf`+suite.ExportColor, plainPixel))
	index := submatch(t, text, `OpDecorate (%\w+) BuiltIn SubgroupLocalInvocationId`)
	submatch(t, text, `(OpDecorate `+index+` Flat)`)
}

// The entry point is declared first, and must still list an image that turns up later.
func TestImageOfAPrimitiveShaderIsInItsInterface(t *testing.T) {
	t.Parallel()
	tg := kit.GFX1030W64
	text := validText(t, tg.Assemble(t, suite.Spelled(tg, passthrough+`
		image_load v[12:15], [v5, v8], s[8:15] dmask:0xf dim:SQ_RSRC_IMG_2D
		s_waitcnt 0
		exp pos0 v12, v13, v14, v15 done
		s_endpgm`), plainPrimitive))
	image := submatch(t, text, `(%\w+) = OpVariable %\w+ UniformConstant`)
	if entry := submatch(t, text, `OpEntryPoint MeshEXT (.*)`); !slices.Contains(strings.Fields(entry), image) {
		t.Errorf("the entry point, %s, does not list %s", entry, image)
	}
}

// TestCapturesAreValid also holds each capture to the host's own interpolation.
func TestCapturesAreValid(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(testenv.Testdata("shaders", "store", "*", "*.bin"))
	partners, _ := filepath.Glob(testenv.Testdata("shaders", "store", "*", "partners", "*.bin"))
	paths = append(paths, partners...)
	if len(paths) < 200 {
		t.Fatalf("there are only %d captures", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			entry, err := load.One(load.File(path, load.Options{}), "", "")
			if err != nil {
				t.Fatal(err)
			}
			result, err := kit.Validate(t, entry.Program, translate.Options{})
			if err != nil {
				t.Fatal(err)
			}
			// These two take derivatives with a part of the quad switched off, where a register still holds its parameters.
			stale := slices.Contains([]string{"bindless.pixel.gfx1100.bin", "gbuffer.pixel.gfx1100.bin"}, filepath.Base(path))
			if r := &result.Reflection; hasStageWarning(r, reflection.WarnWeights) != stale || hasStageWarning(r, reflection.WarnHelperWrites) || slices.Contains(r.Features, reflection.FragmentShaderBarycentric) {
				t.Errorf("it needs %v and warns of %v", r.Features, r.Warnings)
			}
		})
	}
}
