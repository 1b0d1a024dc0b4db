package call

import (
	"encoding/binary"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate/reflection"
)

// TestStructuresDoAsJSONDoes takes each shader's context and options through C's structures, and its reflection through text.
func TestStructuresDoAsJSONDoes(t *testing.T) {
	contexts, err := filepath.Glob(testenv.Testdata("shaders", "store", "gfx*0", "[a-f]*.json"))
	if err != nil {
		t.Fatal(err)
	}
	w, stages := cabi.NewWriter(), map[string]bool{}
	for _, path := range contexts {
		stem := filepath.Join("testdata/shaders/store", filepath.Base(filepath.Dir(path)), strings.TrimSuffix(filepath.Base(path), ".json"))
		r := Request{Code: read(t, stem+".bin"), Context: string(read(t, stem+".json")), Options: `{"buffers": "uniform", "addressing": "paged"}`}
		want := Guard(r.Translate)
		if want.Status == Refused {
			continue
		}
		typed := Request{
			Code: r.Code, TypedContext: new(w.ProgramContext(want.TypedContext).ProgramContext()),
			TypedOptions: new(w.TranslateOptions(want.TypedOptions).TranslateOptions()),
		}
		if got := Guard(typed.Translate); got.Status != OK || !slices.Equal(got.Words, want.Words) || got.Reflection != want.Reflection {
			t.Fatalf("%s: the structures give status %d, %q, or another module", stem, got.Status, got.Message)
		}
		if _, err := Reflect(want.Reflection); err != nil {
			t.Errorf("%s: %v", stem, err)
		}
		stages[want.TypedReflection.Stage] = true
	}
	runtime.KeepAlive(w)
	if len(stages) < 4 {
		t.Errorf("only %v were tried", stages)
	}
}

func TestBadReflections(t *testing.T) {
	const constant = `"trace": [{"op": "constant"}], `
	for members, want := range map[string]string{
		`"arch": ""`:                                                      "no arch",
		`"arch": "gfx1"`:                                                  `"gfx1" is no name`,
		`"colour": 1`:                                                     "colour",
		`"trace": [{"op": "divide"}]`:                                     `"divide" is no name`,
		`"trace": [{"op": "add"}]`:                                        "a step of the trace names entry 0 of 0",
		`"bindings": [{"kind": "buffer"}]`:                                `"buffer" is no name`,
		`"bindings": [{"words": [0]}]`:                                    "a binding names entry 0 of 0",
		constant + `"ranges": [{"bytes": 1}]`:                             "a range names entry 1 of 1",
		constant + `"key": [{"step": 1}]`:                                 "a word of the key names entry 1 of 1",
		constant + `"key": [{"kind": "image_bits"}]`:                      "a word of the key names entry 0 of 0",
		`"bindings": [{"kind": "offset_buffer"}]`:                         "a binding names entry 0 of 0",
		constant + `"bindings": [{"words": [0, 0, 0, 0, 0, 0, 0, 0, 0]}]`: "9 words",
		`"parameters": {"words": [{"source": "trace_value"}]}`:            "a parameter names entry 0 of 0",
	} {
		if !strings.HasPrefix(members, `"arch"`) {
			members += `, "arch": "gfx700"`
		}
		if got := Guard(func() (Result, error) { return Reflect("{" + members + "}") }); got.Status != BadCall || !strings.Contains(got.Message, want) {
			t.Errorf("%s: status %d, %q; want %q", members, got.Status, got.Message, want)
		}
	}
	other := Request{Code: []byte(endProgram), Context: context, Unfit: &reflection.Reflection{Arch: "gfx700"}}
	if got := Guard(other.Translate); got.Status != BadCall || !strings.Contains(got.Message, "for gfx700, but the program for gfx1013") {
		t.Errorf("another program's reflection gives status %d, %q", got.Status, got.Message)
	}
}

func words(values ...uint32) (data []byte) {
	data, _ = binary.Append(nil, binary.LittleEndian, values)
	return data
}

// ps4File holds a vertex shader that calls its fetch shader for one input of four components, and exports that as its position.
func ps4File() []byte {
	slots := words(0x12, 0x17|2<<16)
	code := slices.Concat(words(0xbeeb03ff, 4, 0xbe802100, 0xf80008cf, 0x07060504, 0xbf810000), slots, words(0, 0),
		[]byte("OrbShdr\x07"), words(0x45|24<<8, 2|2<<8, 1, 2, 3))
	header := slices.Concat(words(uint32(len(code))|2<<24, 0, 0, 0xffffffff, 0x2c0007, 4<<1, 0, 4, 0, 1), slots, []byte{0, 4, 4, 0})
	return slices.Concat([]byte{0, 4}, make([]byte, 34), []byte("Shdr\x07\x00\x02\x00"), []byte{1, byte(len(header) / 4), 0, 3}, words(0), header, code)
}

func TestConsoleShaderFile(t *testing.T) {
	// v_mov_b32 of 1.0 to v4 to v7, and s_setpc_b64 s[0:1].
	fetch := words(0x7e0802f2, 0x7e0a02f2, 0x7e0c02f2, 0x7e0e02f2, 0xbe802000)
	for _, r := range []Request{{Code: ps4File()}, {Code: ps4File(), FetchShader: fetch}} {
		got := Guard(r.Translate)
		if got.Status != OK || strings.Contains(got.Reflection, "fetch shader") != (r.FetchShader == nil) {
			t.Fatalf("with the fetch shader %x: status %d, %q\n%s", r.FetchShader, got.Status, got.Message, got.Reflection)
		}
		folder := t.TempDir()
		kept, err := r.Keep(folder)
		if err != nil {
			t.Fatal(err)
		}
		s, err := store.Open(folder)
		if err != nil {
			t.Fatal(err)
		}
		record, err := s.Get(kept.Key)
		if err != nil {
			t.Fatal(err)
		}
		again := Request{Code: record.Code, FetchShader: record.FetchShader, TypedContext: record.Context}
		if diff := cmp.Diff(got.Words, Guard(again.Translate).Words); diff != "" {
			t.Errorf("what was kept gives another module:\n%s", diff)
		}
	}
}

func TestProfiles(t *testing.T) {
	named, err := Profile("moltenvk")
	if err != nil {
		t.Fatal(err)
	}
	want := named.TypedOptions.Device
	want.PushConstantBytes = 64
	got, err := parseOptions(`{"profile": "moltenvk", "device": {"push_constant_bytes": 64}}`)
	if diff := cmp.Diff(want, got.Device); err != nil || diff != "" || want.Features == nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if printed, err := Profile(`[{"device": {"subgroup_size": 16}}]`); err != nil || printed.TypedOptions.Device.SubgroupSize != 16 {
		t.Errorf("a printed profile gives %+v, %v", printed.TypedOptions, err)
	}
	if _, err := parseOptions(`{"profile": "toaster"}`); err == nil || !strings.Contains(err.Error(), "toaster") {
		t.Errorf("an unknown profile gives %v", err)
	}
}
