package program_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

func Example() {
	c, err := program.ParseContext([]byte(`{
		"arch": "ps5", "stage": "compute", "user_sgprs": 4, "float_mode": "0xf0",
		"compute": {"threads": [8, 8, 1], "thread_id_components": 2}
	}`))
	fmt.Println(c.Arch, c.Wave, c.Compute.Threads, c.FloatMode.Denormals32() == program.KeepDenormals, err)
	// Output: gfx1013 64 [8 8 1] true <nil>
}

// Every value in a captured context must come back out of the Go types.
func TestCorpusRoundTrip(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Testdata("shaders", "store", "*", "*.json"))
	if len(paths) < 287 {
		t.Fatalf("found only %d contexts", len(paths))
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c, err := program.ParseContext(text)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		again, err := json.Marshal(c)
		var want, got map[string]any
		if err := errors.Join(err, json.Unmarshal(text, &want), json.Unmarshal(again, &got)); err != nil {
			t.Fatal(err)
		}
		if want["arch"] == "gfx704" {
			want["arch"] = "gfx700"
		}
		notFlat := cmpopts.IgnoreMapEntries(func(key string, value any) bool { return key == "flat" && value == false })
		if diff := cmp.Diff(want, got, notFlat); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
		if code := want["origin"].(map[string]any)["code_bytes"]; code != float64(c.Origin.CodeBytes()) {
			t.Errorf("%s: code bytes %d, want %v", path, c.Origin.CodeBytes(), code)
		}
	}
}

func TestValidateNamesTheField(t *testing.T) {
	const compute, pixel, vertex, primitive = program.StageCompute, program.StagePixel, program.StageVertex, program.StagePrimitive
	for _, test := range []struct {
		stage program.Stage
		spoil func(*program.Context)
		want  string
	}{
		{compute, func(c *program.Context) { c.Arch = 0 }, "arch is missing"},
		{compute, func(c *program.Context) { c.Wave = 16 }, "wave is 16"},
		{compute, func(c *program.Context) { c.Arch, c.Wave = isa.GFX900, isa.Wave32 }, "only waves of 64"},
		{compute, func(c *program.Context) { c.Stage = "task" }, `stage is "task"`},
		{compute, func(c *program.Context) { c.Compute = nil }, "compute object is missing"},
		{compute, func(c *program.Context) { c.Vertex = &program.Vertex{} }, "vertex object does not belong"},
		{compute, func(c *program.Context) { c.Compute.Threads = [3]uint32{1 << 31, 1 << 31, 4} }, "compute.threads"},
		{compute, func(c *program.Context) { c.Compute.Threads = [3]uint32{64, 0, 0} }, "compute.threads"},
		{compute, func(c *program.Context) { c.SharedVGPRs = 8 }, "shared_vgprs is 8"},
		{compute, func(c *program.Context) { c.LDSBytes = 1 << 20 }, "lds_bytes"},
		{compute, func(c *program.Context) { c.Origin = program.Origin(`{"code_bytes": 6}`) }, "code_bytes is 6"},
		{pixel, func(c *program.Context) { c.Pixel.InputEna |= program.FrontFace }, "pixel.input_ena"},
		{pixel, func(c *program.Context) { c.Pixel.Inputs[3].PointCoord = true }, "pixel.inputs[3]"},
		{pixel, func(c *program.Context) { c.Pixel.ColorFormats[1] = "rgb" }, `color_formats is "rgb"`},
		{pixel, func(c *program.Context) { c.Pixel.Samples = 3 }, "pixel.samples"},
		{vertex, func(c *program.Context) { c.Vertex.PosExports = 5 }, "vertex.pos_exports"},
		{primitive, func(c *program.Context) { c.Arch = isa.GFX803 }, "no primitive stage"},
		{primitive, func(c *program.Context) { c.Primitive.Topology = "" }, "primitive.topology"},
	} {
		c := program.DefaultContext(isa.GFX1030, test.stage)
		if err := c.Validate(); err != nil {
			t.Fatalf("the default %s context: %v", test.stage, err)
		}
		test.spoil(&c)
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestUserSGPRs(t *testing.T) {
	set := program.PrivateSegmentBuffer | program.QueuePtr | program.KernargPtr | program.PrivateSegmentSize
	for value, want := range map[program.UserSGPRs]uint32{
		program.PrivateSegmentBuffer: 0, program.QueuePtr: 4, program.KernargPtr: 6, program.PrivateSegmentSize: 8,
	} {
		if got, ok := set.First(value); got != want || !ok {
			t.Errorf("First(%#x) = %d, %t, want %d", value, got, ok, want)
		}
	}
	if _, ok := set.First(program.DispatchPtr); ok || set.Count() != 9 {
		t.Errorf("dispatch pointer present: %t; count %d", ok, set.Count())
	}
}

func FuzzParseContext(f *testing.F) {
	for _, stage := range []program.Stage{program.StageCompute, program.StagePixel, program.StageVertex, program.StagePrimitive} {
		text, _ := json.Marshal(program.DefaultContext(isa.GFX1030, stage))
		f.Add(text)
	}
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := program.ParseContext(text)
		if err != nil {
			return
		}
		again, err := json.Marshal(c)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := program.ParseContext(again); err != nil {
			t.Fatalf("%s: %v", again, err)
		}
	})
}

func TestCodeBytesIsSpeltLikeAnyNumber(t *testing.T) {
	for _, number := range []string{`20`, `20.0`, `"020"`, `"0x14"`} {
		if got := program.Origin(`{"code_bytes": ` + number + `}`).CodeBytes(); got != 20 {
			t.Errorf("%s gives %d", number, got)
		}
	}
}

func TestOmittedFieldsAreTheirRegistersZero(t *testing.T) {
	const limits = `"topology": "lines", "max_vertices": 1, "max_primitives": 1, "max_output_vertices": 1`
	for short, long := range map[string]string{
		`"compute"`:                                  `"compute", "compute": {"thread_id_components": 1}`,
		`"pixel", "pixel": {"kill": true}`:           `"pixel", "pixel": {"kill": true, "z_format": "zero", "samples": 1}`,
		`"vertex", "vertex": {}`:                     `"vertex", "vertex": {"vgpr_components": 1}`,
		`"primitive", "primitive": {` + limits + `}`: `"primitive", "primitive": {"vgpr_components": 1, "gs_vgpr_components": 1, ` + limits + `}`,
	} {
		got, err := program.ParseContext([]byte(`{"arch": "ps5", "stage": ` + short + `}`))
		want := program.Context{Wave: isa.Wave64, VGPRs: 256, FloatMode: 192, DX10Clamp: true}
		if err := errors.Join(err, json.Unmarshal([]byte(`{"arch": "ps5", "stage": `+long+`}`), &want)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", short, diff)
		}
	}
}
