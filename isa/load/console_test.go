package load_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

func loadBytes(t *testing.T, data []byte, o load.Options) load.Entry {
	t.Helper()
	return one(t, write(t, t.TempDir(), "shader.sb", string(data)), "", o)
}

// wantContext compares all but the origin with a context file.
func wantContext(t *testing.T, got program.Context, text string) {
	t.Helper()
	want, err := program.ParseContext([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(got, "Origin")); diff != "" {
		t.Error(diff)
	}
}

func TestPS4Container(t *testing.T) {
	for name, data := range map[string][]byte{
		"wrapped": plainPixel.wrapped(), "plain": plainPixel.container(), "no prefix": plainPixel.fromHeader(),
		"dumped": []byte(hex.Dump(plainPixel.container())),
	} {
		t.Run(name, func(t *testing.T) {
			o := load.Options{}
			if name == "dumped" {
				o.Arch = isa.GFX700
			}
			e := loadBytes(t, data, o)
			if p := e.Program; e.Assumed || e.Header != "PS4 container" || p.CodeBytes != 20 || p.Context.Origin.CodeBytes() != 20 || !bytes.HasPrefix(p.Image, plainPixel.withFooter()) {
				t.Errorf("%+v with %+v", e, p)
			}
			wantContext(t, e.Program.Context, `{"arch": "ps4", "stage": "pixel", "vgprs": 32, "user_sgprs": 8, "pixel": {"input_addr": 2, "input_ena": 2,
				"inputs": [{"param": 0}, {"param": 1, "flat": true}], "color_formats": ["fp16_abgr"], "color_targets": [0], "kill": true}}`)
		})
	}
}

func TestPS4Stages(t *testing.T) {
	compute := ps4Shader{stage: 4, code: endpgm, registers: []uint32{usualRsrc1, 1 | 4<<1 | 1<<7 | 1<<15, 8, 4, 1}, scratchWords: 12}
	p := loadBytes(t, compute.container(), load.Options{}).Program
	wantContext(t, p.Context, `{"arch": "ps4", "stage": "compute", "vgprs": 32, "user_sgprs": 4, "lds_bytes": 512, "scratch_bytes": 48,
		"compute": {"threads": [8, 4, 1], "group_ids": [true, false, false]}}`)
	result, err := translate.Translate(p, translate.Options{})
	if err != nil || !slices.ContainsFunc(result.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnUnconfirmed }) {
		t.Errorf("no warning that the layout is inferred (%v)", err)
	}
	for number, want := range map[uint32]program.Stage{2: program.StageGeometry, 7: program.StageTessellation} {
		if got := loadBytes(t, ps4Shader{stage: number, code: endpgm}.container(), load.Options{}).Program.Context.Stage; got != want {
			t.Errorf("stage %d is %s", number, got)
		}
	}
}

func TestPS4Footer(t *testing.T) {
	unmarked := plainPixel.withFooter()
	copy(unmarked, words(0xbf800000, 0xbf800000))
	for _, data := range [][]byte{plainPixel.withFooter(), unmarked} {
		e := loadBytes(t, data, load.Options{NeedContext: true})
		if c := e.Program.Context; !e.Assumed || e.Program.CodeBytes != 20 || c.Arch != isa.GFX700 || c.UserSGPRs != 8 || c.Pixel.ColorFormats[0] != program.ExportFP16ABGR {
			t.Errorf("%+v with %+v", e, c)
		}
	}
	// A marker alone, or the footer's name in other data, makes no program.
	for _, data := range [][]byte{plainPixel.withFooter()[:20], []byte("The footer of a PS4 shader starts:  OrbShdr, and has 28 bytes in all.")} {
		if _, err := load.One(load.Bytes("", data, load.Options{}), "", ""); !errors.Is(err, load.ErrNotProgram) {
			t.Errorf("%q: %v", data, err)
		}
	}
}

func TestFilesBesideAContainer(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "v.sb", string(fetchingShader(t).container()))
	built := one(t, path, "", load.Options{}).Program
	write(t, dir, "v.json", `{"arch": "ps4", "stage": "vertex", "user_sgprs": 5}`)
	if e := one(t, path, "", load.Options{}); e.Header != "" || e.Program.Context.UserSGPRs != 5 || e.Program.CodeBytes != built.CodeBytes || !bytes.Equal(e.Program.Fetch, built.Fetch) {
		t.Errorf("%+v", e.Program)
	}
	write(t, dir, "v.fetch", "own!")
	for _, o := range []load.Options{{}, {Contexts: []string{}}} {
		if p := one(t, path, "", o).Program; string(p.Fetch) != "own!" || p.Caveats != nil {
			t.Errorf("%+v", p)
		}
	}
}

// fetchingShader exports its second input as semantic 15 and its third as 16, in the other order.
func fetchingShader(t *testing.T) ps4Shader {
	return ps4Shader{
		stage: 1, slots: []uint32{fetchSlot, vertexBuffersInS2}, registers: []uint32{usualRsrc1, 4 << 1, 1 << 1, 4, 0},
		inputs: [][]byte{{0, 4, 2, 0}, {1, 8, 1, 0}, {2, 12, 3, 0}}, exports: [][]byte{{16, 0}, {15, 1}},
		code: machineCode(t, "gfx700", `
			s_swappc_b64 s[0:1], s[0:1]
			v_mov_b32 v0, 0
			v_mov_b32 v1, 1.0
			exp pos0 v4, v5, v0, v1 done
			exp param0 v12, v13, v14, v0
			exp param1 v8, v0, v0, v0
			s_endpgm`),
	}
}

func TestDrawFromContainers(t *testing.T) {
	floats := func(values ...float32) (data []byte) {
		for _, v := range values {
			data = le.AppendUint32(data, math.Float32bits(v))
		}
		return data
	}
	pixel := ps4Shader{
		registers: []uint32{usualRsrc1, 0, 0, 9, 2, 2, 3, 0, 0, 15}, inputs: [][]byte{{15, 4}, {16, 4}, {17, 1}},
		code: machineCode(t, "gfx700", `
			v_interp_mov_f32 v4, p0, attr0.x
			v_interp_mov_f32 v5, p0, attr1.x
			v_interp_mov_f32 v6, p0, attr1.z
			v_interp_mov_f32 v7, p0, attr2.w
			exp mrt0 v4, v5, v6, v7 done vm
			s_endpgm`),
	}
	// Three buffers of four floats a vertex, over the same six.
	const address, fourFloats = 1 << 20, 0x77fac
	var table []byte
	for n := range uint32(3) {
		table = append(table, words(address+8*n, 48<<16, 3, fourFloats)...)
	}
	job := &runner.Job{
		Buffers: []runner.Buffer{{Name: "table", Data: table}, {Name: "vertices", Address: address, Data: floats(
			-1, -1, 5, 0, 6, 7, 8, 0, 0, 0, 0, 0 /**/, 3, -1, 1, 0, 1, 1, 1, 0, 0, 0, 0, 0 /**/, -1, 3, 2, 0, 2, 2, 2, 0, 0, 0, 0, 0)}},
		Args: []runner.Arg{runner.Scalar(uint64(0)), {Buffer: "table"}},
		Draw: &runner.Draw{Count: 3, Width: 4, Height: 4, Targets: []runner.Target{{Format: "R32G32B32A32_SFLOAT"}}},
	}
	for name, c := range map[string]struct {
		vertex, want []byte
	}{
		"header": {fetchingShader(t).wrapped(), floats(5, 6, 8, 1)},
		// A footer has no semantics, so attribute n reads param n.
		"footer": {fetchingShader(t).withFooter(), floats(6, 5, 0, 0)},
	} {
		v, p := loadBytes(t, c.vertex, load.Options{}).Program, loadBytes(t, pixel.container(), load.Options{}).Program
		if len(v.Caveats) != 1 || !strings.Contains(v.Caveats[0], "no fetch shader was given") {
			t.Errorf("%s: the caveats are %q", name, v.Caveats)
		}
		load.Link(v, p)
		result, err := testdevice.Runner(t).Draw(t.Context(), v, p, job, translate.Options{Addressing: reflection.Paged})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Pictures[0].Data; !bytes.Equal(got, bytes.Repeat(c.want, 16)) {
			t.Errorf("%s: the first texel is %x, want %x", name, got[:16], c.want)
		}
	}
}

func TestDamagedContainers(t *testing.T) {
	whole := plainPixel.wrapped()
	footerEnd := bytes.Index(whole, []byte("OrbShdr")) + 28
	for size := 16; size < footerEnd; size++ {
		_, err := load.One(load.Bytes("", whole[:size], load.Options{}), "", "")
		wantError(t, err, "truncated")
	}
	for at := range whole {
		for _, value := range []byte{0, 0x21, 0xff} {
			damaged := slices.Clone(whole)
			damaged[at] = value
			for e := range load.Bytes("", damaged, load.Options{}) {
				if e.Program != nil {
					checkProgram(t, e)
				}
			}
		}
	}
	refused := plainPixel
	refused.registers = slices.Clone(refused.registers)
	refused.registers[1] |= 1 << 7
	_, err := load.One(load.Bytes("p", refused.container(), load.Options{}), "", "")
	if state, ok := errors.AsType[*load.StateError](err); !ok || state.Code.CodeBytes != 20 || !strings.Contains(err.Error(), "WAVE_CNT_EN") {
		t.Errorf("got %v, want a refusal that can be listed", err)
	}
}

func TestPS5Header(t *testing.T) {
	code := slices.Concat(words(0xbfa00001), endpgm)
	for _, c := range []struct {
		shader ps5Shader
		wave   isa.Wave
		want   string
	}{
		{ps5Shader{stage: 0, sh: []uint32{0x212, usualRsrc1, 0x213, 1 | 3<<1, 0x207, 16, 0x208, 2, 0x209, 1}, scratchWords: 8}, 32,
			`"stage": "compute", "wave": 32, "vgprs": 64, "user_sgprs": 3, "scratch_bytes": 32, "compute": {"threads": [16, 2, 1]}`},
		{ps5Shader{stage: 1, sh: []uint32{0xa, usualRsrc1}, context: []uint32{0x1b6, 2 | 1<<15, 0x1c5, 4}, inputs: []uint32{15, 16 | 1<<22}}, 0,
			`"stage": "pixel", "wave": 32, "vgprs": 64, "pixel": {"inputs": [{"param": 0}, {"param": 1, "flat": true}], "color_formats": ["fp16_abgr"], "color_targets": [0]}`},
		{ps5Shader{stage: 2, sh: []uint32{0x8a, usualRsrc1, 0x8b, 2 << 1}, context: []uint32{0x1c3, 4, 0x291, 64 | 60<<11, 0x1ff, 64},
			extras: []uint32{0x25b, 0, 0x2d5, 1<<13 | 1<<25, 0, 0, 0, 0, 0x29b, 2, 0x262, 0}, outputs: []uint32{15}}, 0,
			`"stage": "primitive", "vgprs": 32, "user_sgprs": 2, "primitive": {"pos_exports": 1, "param_exports": 1, "passthrough": true,
				"topology": "triangles", "max_vertices": 64, "max_primitives": 60, "max_output_vertices": 64}`},
	} {
		dir, header := t.TempDir(), c.shader.header(len(code))
		alone := write(t, dir, "s.header", string(header))
		sections := assemble(t, "gfx1013", write(t, dir, "both.s", fmt.Sprintf(".section .shader_header\n.incbin %q\n.section .shader_text\n.incbin %q\n",
			alone, write(t, dir, "s.bin", string(code)+"more"))))
		for _, path := range []string{dir + "/s.bin", sections} {
			e := one(t, path, "", load.Options{Wave: c.wave})
			if wantContext(t, e.Program.Context, `{"arch": "ps5", `+c.want+`}`); e.Header != "PS5 header" || !bytes.Equal(e.Program.Image, code) || e.Program.Caveats == nil {
				t.Errorf("%+v with %+v", e, e.Program)
			}
		}
		_, err := load.One(load.File(alone, load.Options{}), "", "")
		wantError(t, err, "give the code NAME.bin beside it")
		if c.wave != 0 {
			_, err = load.One(load.File(sections, load.Options{}), "", "")
			wantError(t, err, "does not tell its wave size")
		}
		le.PutUint64(header[0x20:], 0x7fff_0000_1000)
		write(t, dir, "s.header", string(header))
		_, err = load.One(load.File(dir+"/s.bin", load.Options{}), "", "")
		wantError(t, err, "as on disk, not as loaded")
	}
}
