package validate_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate"
)

// shader is valid with a group size. Without one it is good SPIR-V, but not for Vulkan.
func shader(t *testing.T, groupSize bool) []uint32 {
	b := spirv.NewBuilder(spirv.Version16)
	b.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	main := b.Function(b.TypeVoid(), 0, b.TypeFunction(b.TypeVoid()))
	b.Label()
	b.Return()
	b.FunctionEnd()
	b.EntryPoint(spirv.ExecutionModelGLCompute, main, "main")
	if groupSize {
		b.ExecutionMode(main, spirv.ExecutionModeLocalSize(1, 1, 1))
	}
	words, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return words
}

func script(t *testing.T, dir, body string) string {
	testenv.Tool(t, "/bin/sh")
	path := filepath.Join(dir, "spirv-val")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func hexDump(words []uint32) []uint32 {
	var text []byte
	for _, w := range words {
		text = fmt.Appendf(text, "0x%08x, ", w)
	}
	dump := make([]uint32, len(text)/4)
	for i := range dump {
		dump[i] = binary.LittleEndian.Uint32(text[4*i:])
	}
	return dump
}

func TestVerdictsConcurrently(t *testing.T) {
	t.Setenv("WAVELIFT_SPIRV_VAL", testenv.Tool(t, "spirv-val"))
	v := validate.Find()
	var wg sync.WaitGroup
	for name, c := range map[string]struct {
		words   []uint32
		verdict validate.Verdict
		message string
	}{
		"valid":          {shader(t, true), validate.Valid, ""},
		"not for Vulkan": {shader(t, false), validate.Invalid, "LocalSize"},
		"empty":          {nil, validate.Invalid, "magic number"},
		"cut short":      {shader(t, true)[:8], validate.Invalid, "error"},
		"a hex dump":     {hexDump(shader(t, true)), validate.Invalid, "magic number"},
	} {
		for range 4 {
			wg.Go(func() {
				if r := v.Validate(t.Context(), c.words); r.Verdict != c.verdict || !strings.Contains(r.Message, c.message) {
					t.Errorf("%s: got %v, want %v with %q", name, r, c.verdict, c.message)
				}
			})
		}
	}
	wg.Wait()
}

func TestNoVerdictIsUnavailable(t *testing.T) {
	for name, c := range map[string]struct{ body, message string }{
		"crash":               {"kill -SEGV $$", "segmentation"},
		"crash after verdict": {"echo 'error: line 1: x' >&2; kill -ABRT $$", "abort"},
		"silent failure":      {"exit 1", "exit status 1"},
		"too old":             {"echo 'error: Unrecognized target env: vulkan1.3' >&2; exit 1", "target env"},
		"missing library":     {"echo 'error while loading shared libraries' >&2; exit 127", "shared libraries"},
		"time-out":            {"exec sleep 60", "timed out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("WAVELIFT_SPIRV_VAL", script(t, t.TempDir(), "ulimit -c 0\n"+c.body))
			v := validate.Find()
			if name == "time-out" {
				v.Timeout = 50 * time.Millisecond
			}
			if r := v.Validate(t.Context(), shader(t, true)); r.Verdict != validate.Unavailable || !strings.Contains(r.Message, c.message) {
				t.Errorf("got %v, want unavailable with %q", r, c.message)
			}
		})
	}
}

func TestCancelled(t *testing.T) {
	t.Setenv("WAVELIFT_SPIRV_VAL", script(t, t.TempDir(), "exit 0"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r := validate.Find().Validate(ctx, nil); r.Verdict != validate.Unavailable || !strings.Contains(r.Message, "canceled") {
		t.Errorf("got %v", r)
	}
}

func TestZeroValuesAreUnavailable(t *testing.T) {
	for _, r := range []validate.Result{{}, validate.Validator{}.Validate(t.Context(), shader(t, true))} {
		if r.Verdict != validate.Unavailable || r.Verdict.String() != "unavailable" {
			t.Errorf("got %v", r)
		}
	}
}

func TestSearchOrder(t *testing.T) {
	root := t.TempDir()
	at := func(dir string) string { return filepath.Join(root, dir) }
	for _, dir := range []string{"own", "windows/Bin", "linux/bin", "path"} {
		script(t, at(dir), "exit 0")
	}
	for _, c := range []struct{ override, sdk, path, want, wantErr string }{
		{override: at("own/spirv-val"), sdk: "linux", path: "path", want: "own"},
		{sdk: "windows", path: "path", want: "windows/Bin"},
		{sdk: "linux", path: "path", want: "linux/bin"},
		{sdk: "empty", path: "path", want: "path"},
		{sdk: "empty", path: "empty", wantErr: "install SPIRV-Tools"},
		{override: at("typo"), sdk: "linux", path: "path", wantErr: "WAVELIFT_SPIRV_VAL names no program"},
	} {
		t.Setenv("WAVELIFT_SPIRV_VAL", c.override)
		t.Setenv("VULKAN_SDK", at(c.sdk))
		t.Setenv("PATH", at(c.path))
		v := validate.Find()
		if c.wantErr != "" {
			if r := v.Validate(t.Context(), nil); r.Verdict != validate.Unavailable || !strings.Contains(r.Message, c.wantErr) {
				t.Errorf("%+v: got %v", c, r)
			}
		} else if got, err := v.Path(); err != nil || !strings.EqualFold(got, at(c.want+"/spirv-val")) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
