package call

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/storefile"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

const (
	endProgram = "\x00\x00\x81\xbf"
	trap       = "\x00\x22\x80\xbe" // s_rfe_b64 s[0:1]
	context    = `{"arch": "ps5", "stage": "compute", "compute": {"threads": [64, 1, 1], "thread_id_components": 1}}`
)

func read(t *testing.T, path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), filepath.Join(path...)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestStatuses(t *testing.T) {
	object, end := read(t, "testdata/kernels/saxpy/gfx1030.hsaco"), []byte(endProgram)
	for _, c := range []struct {
		Request
		status  Status
		message string
	}{
		{Request{Code: end, Context: context}, OK, ""},
		{Request{Code: object, Name: "saxpy", Options: `{"group_size": [64, 1, 1]}`}, OK, ""},
		{Request{Code: []byte("\xff\xff\xff\xff" + endProgram), Context: context}, Refused, "offset 0x0"},
		{Request{Code: end, Context: `{"arch": "gfx950", "stage": "compute"}`}, Refused, "gfx950 is not supported"},
		{Request{Code: read(t, "testdata/kernels/saxpy/gfx950.hsaco")}, Refused, "gfx950 is not supported"},
		{Request{Code: object, Target: "GFX1031"}, OK, ""},
		{Request{Code: object, Target: "ps4"}, BadProgram, "the file is for gfx1030"},
		{Request{Code: object, Target: "gfx"}, BadProgram, "unknown architecture"},
		{Request{Code: object, Target: "gfx950"}, Refused, "gfx950 is not supported"},
		{Request{}, BadProgram, "empty"},
		{Request{Code: end}, BadProgram, "needs a context"},
		{Request{Code: end[:2], Context: context}, BadProgram, "truncated"},
		{Request{Code: object[:200]}, BadProgram, "truncated"},
		{Request{Code: object, Name: "other"}, BadProgram, `no kernel is named "other"`},
		{Request{Code: object, Context: context}, BadContext, "this is a code object"},
		{Request{Code: object, FetchShader: end}, BadContext, "fetch shader"},
		{Request{Code: end, Context: `{"arhc": 1}`}, BadContext, `did you mean "arch"`},
		{Request{Code: end, Context: strings.Repeat(" ", 2<<20)}, BadContext, "over the limit"},
		{Request{Code: object, Options: `{`}, BadOptions, "not JSON"},
		{Request{Code: object, Options: `{"wavemodel": "lane"}`}, BadOptions, `did you mean "wave_model"`},
		{Request{Code: object, Options: `{"wave_model": "half"}`}, BadOptions, "none of auto"},
		{Request{Code: object, Options: `{"device": {"independent_rounding": "some"}}`}, BadOptions, "device.independent_rounding"},
		{Request{Code: object, Options: `{"colors": ["", "", "", "", "", "", "", "", ""]}`}, BadOptions, "8 render targets"},
	} {
		got := Guard(c.Translate)
		if got.Status != c.status || !strings.Contains(got.Message, c.message) {
			t.Errorf("status %d, %q; want %d, %q", got.Status, got.Message, c.status, c.message)
		}
		if ok := c.status == OK; (got.Words != nil) != ok || json.Valid([]byte(got.Reflection)) != ok || (got.Blockers != nil) != (c.status == Refused) {
			t.Errorf("status %d, %q comes with %+v", c.status, c.message, got)
		}
	}
}

func TestCompressedBundle(t *testing.T) {
	const id = "hipv4-amdgcn-amd-amdhsa--"
	bundle, err := exec.Command(testenv.Tool(t, "clang-offload-bundler-22"), "--type=bc", "--compress", "--output=-",
		"--targets="+id+"gfx700,"+id+"gfx1030", "--input="+testenv.Testdata("kernels", "saxpy", "gfx700.hsaco"),
		"--input="+testenv.Testdata("kernels", "saxpy", "gfx1030.hsaco")).Output()
	if err != nil {
		t.Fatal(err)
	}
	r := Request{Code: bundle, Target: "ps4"}
	if got := Guard(r.Translate); !strings.Contains(got.Reflection, `"arch":"gfx700"`) {
		t.Errorf("status %d, %q, %s", got.Status, got.Message, got.Reflection)
	}
}

func TestGuardTurnsPanicsAndStrayErrorsIntoBugs(t *testing.T) {
	for _, work := range []func() (Result, error){
		func() (Result, error) { panic("the cause") },
		func() (Result, error) { return Result{Words: []uint32{1}}, errors.New("the cause") },
	} {
		if got := Guard(work); got.Status != Bug || !strings.Contains(got.Message, "the cause") || got.Words != nil {
			t.Errorf("got %+v", got)
		}
	}
}

func TestKeep(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "store")
	raw := Request{
		Code: []byte(trap + endProgram), Context: context, FetchShader: []byte(endProgram), SecondPart: []byte(trap),
		Options: `{"snapshot": [{"offset": 4, "sampler": [1, 2, 3, 4]}]}`,
	}
	object := Request{Code: read(t, "testdata/kernels/saxpy/gfx1030.hsaco")}
	unsupported := Request{Code: read(t, "testdata/kernels/saxpy/gfx950.hsaco")}
	for r, descriptors := range map[*Request]string{&raw: `[{"offset":4,"sampler":[1,2,3,4]}]`, &object: "", &unsupported: ""} {
		result, err := r.Keep(folder)
		if err != nil {
			t.Fatal(err)
		}
		s, err := store.Open(folder)
		if err != nil {
			t.Fatal(err)
		}
		got, err := s.Get(result.Key)
		if err != nil {
			t.Fatal(err)
		}
		if !cmp.Equal(got.Code, r.Code) || !cmp.Equal(got.FetchShader, r.FetchShader) || string(got.Descriptors) != descriptors ||
			!cmp.Equal(got.SecondPart, r.SecondPart) || (got.Context == nil) != (r.Context == "") {
			t.Errorf("%s holds %+v", result.Key, got)
		}
	}
	got := Guard(func() (Result, error) { return raw.Keep(filepath.Join(folder, storefile.Marker)) })
	if got.Status != StoreFailed || !strings.Contains(got.Message, storefile.Marker) {
		t.Errorf("keeping in a file gives %+v", got)
	}
}

func TestEveryOptionCanBeGivenAndIsDocumented(t *testing.T) {
	got, err := (&Request{Options: `{
		"wave_model": "split", "addressing": "paged", "group_size": [8, 4, 2], "partial_groups": true, "grid_in_parts": true, "dynamic_lds": 512,
		"dynamic_stack": 64, "pointer_alignment": 16, "exact_denormals": true, "colors": ["", "uint"],
		"varyings": [{"location": 1, "param": 2, "part": "low", "interpolation": "flat"}], "push_offset": 32, "set": 3, "points": true, "lines": true,
		"snapshot": [{"offset": 8, "image": ["0x10"]}, {"offset": 4}], "bind_buffers": true, "wide_buffers": true,
		"buffers": "storage", "uniform_buffer_bytes": 4096, "list_ranges": true, "pixel_lds": "private", "precision": "relaxed", "mark_pages": "missed,written", "mark_once": true, "report_misses": true, "debug": true,
		"device": {"subgroup_size": 64, "push_constant_bytes": 256, "workgroup_bytes": 49152, "workgroup_invocations": 128,
			"features": [], "independent_denormals": "32_bit_only", "independent_rounding": "all", "driver_id": 13,
			"workgroup_subgroups": 16, "without_subgroups": 129, "mesh_workgroup_bytes": 28672, "vertex_output_components": 64,
			"mesh_output_components": 128, "fragment_input_components": 124, "gather_offsets": [-32, 31],
			"unsampled_formats": [11], "unstorable_formats": [12]}}`}).options()
	if err != nil {
		t.Fatal(err)
	}
	want := translate.Options{
		Model: reflection.Split, Addressing: reflection.Paged, GroupSize: [3]uint32{8, 4, 2}, PartialGroups: true, GridInParts: true, DynamicLDS: 512,
		DynamicStack: 64, PointerAlignment: 16, ExactDenormals: true, Colors: [8]reflection.ColorNumber{1: reflection.ColorUint},
		Varyings:   []reflection.Varying{{Location: 1, Param: 2, Part: reflection.LowHalf, Interpolation: reflection.Flat}},
		PushOffset: 32, Set: 3, Snapshot: reflection.Snapshot{{Offset: 4}, {Offset: 8, Image: []uint32{16}}},
		Buffers: reflection.Storage, UniformBufferBytes: 4096, ListRanges: true, MarkPages: reflection.MarkMissed | reflection.MarkWritten, MarkOnce: true,
		BindBuffers: true, WideBuffers: true, ReportMisses: true, Debug: true, Points: true, Lines: true, PixelLDS: translate.PrivateLDS, Precision: reflection.Relaxed,
		Device: translate.Device{
			SubgroupSize: 64, PushConstantBytes: 256, WorkgroupBytes: 49152, WorkgroupInvocations: 128, Features: []reflection.Feature{},
			IndependentDenormals: translate.Independent32Only, IndependentRounding: translate.IndependentAll, Driver: translate.DriverLavapipe,
			WorkgroupSubgroups: 16, WithoutSubgroups: translate.StageVertex | translate.StageMesh, MeshWorkgroupBytes: 28672,
			VertexOutputComponents: 64, MeshOutputComponents: 128, FragmentInputComponents: 124, GatherOffsets: [2]int32{-32, 31},
			UnsampledFormats: []reflection.Format{11}, UnstorableFormats: []reflection.Format{12},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, v := range []reflect.Value{reflect.ValueOf(got), reflect.ValueOf(got.Device)} {
		for field, value := range v.Fields() {
			if value.IsZero() && value.Kind() != reflect.Func {
				t.Errorf("C programs cannot set %v.%s; add it to options.go, this test and docs/embedding.md", v.Type(), field.Name)
			}
		}
	}
	manual := string(read(t, "docs/embedding.md"))
	for _, typ := range []reflect.Type{reflect.TypeFor[options](), reflect.TypeFor[device]()} {
		for field := range typ.Fields() {
			if name := field.Tag.Get("json"); !strings.Contains(manual, "`"+name+"`") {
				t.Errorf("docs/embedding.md does not describe %s", name)
			}
		}
	}
}
