package translate_test

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

func corpusShaders(t testing.TB, target string, o translate.Options) (all []corpusKernel) {
	t.Helper()
	paths, _ := filepath.Glob(testenv.Testdata("shaders", "store", target, "*.bin"))
	for _, path := range paths {
		entry, err := load.One(load.File(path, load.Options{}), "", "")
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, corpusKernel{name: entry.Name, program: entry.Program, options: o})
	}
	return all
}

// snapshotFor gives each traced buffer of a module a stride and a last word, and each traced image a last word unless that is zero.
func snapshotFor(r *reflection.Reflection, stride, buffer, image uint32) (s reflection.Snapshot) {
	for _, within := range r.Ranges {
		if len(within.Words) > 0 {
			s.Add(reflection.StorageBuffer, []uint32{0x1000, stride << 16, 64, buffer}, within.Offsets...)
		}
	}
	for _, b := range r.Bindings {
		if b.Kind == reflection.SampledImage && image != 0 {
			s.Add(b.Kind, []uint32{0x10, 0x10a00000, 0, image, 0, 0, 0, 0}, b.Offsets...)
		}
	}
	return s
}

func TestPreparedGivesWhatTranslateDoes(t *testing.T) {
	t.Parallel()
	const floats, reserved, volume = 0x24fac, 0xc0024fac, 0xa0000fac
	o := translate.Options{Buffers: reflection.Storage, Device: translate.Device{Features: []reflection.Feature{}}}
	all := append(corpusShaders(t, "gfx700", translate.Options{Buffers: reflection.Uniform}), corpusShaders(t, "gfx1030cull", translate.Options{Buffers: reflection.Storage})...)
	changed := 0
	for _, k := range append(all, corpusShaders(t, "gfx1030cull", o)...) {
		prepared := translate.Prepare(k.program, k.options)
		first, err := prepared.Translate(nil)
		if _, same := translate.Translate(k.program, k.options); err != nil || first.Reflection.Instructions > 400 {
			if (same == nil) != (err == nil) {
				t.Errorf("%s: %v, but Translate gives %v", k.name, err, same)
			}
			continue
		}
		for _, words := range [][3]uint32{{12, floats, 0}, {20, floats, volume}, {20, reserved, 0}, {36, floats, 0}} {
			k.options.Snapshot = snapshotFor(&first.Reflection, words[0], words[1], words[2])
			want, wantErr := translate.Translate(k.program, k.options)
			got, err := prepared.Translate(k.options.Snapshot)
			if (err == nil) != (wantErr == nil) || err == nil && (!slices.Equal(got.Words, want.Words) || !reflect.DeepEqual(got.Reflection, want.Reflection)) {
				t.Fatalf("%s, %#x: %v, want %v\n%s", k.name, words, err, wantErr, cmp.Diff(want, got))
			}
			if err == nil && !slices.Equal(got.Words, first.Words) {
				changed++
			}
		}
	}
	if changed < len(all) {
		t.Errorf("only %d snapshots change their modules", changed)
	}
}

// BenchmarkPrepared gives the time for another snapshot of buffers as a multiple of that for a whole translation.
func BenchmarkPrepared(b *testing.B) {
	testenv.WithoutSelfChecks(b)
	all := corpusShaders(b, "gfx900", translate.Options{Buffers: reflection.Uniform})
	prepared := make([]*translate.Prepared, len(all))
	for i, k := range all {
		prepared[i] = translate.Prepare(k.program, k.options)
		first, err := prepared[i].Translate(nil)
		if err != nil {
			b.Fatal(err)
		}
		all[i].options.Snapshot = snapshotFor(&first.Reflection, 16, 0x24fac, 0)
	}
	var whole, again time.Duration
	for b.Loop() {
		for i, k := range all {
			start := time.Now()
			_, first := translate.Translate(k.program, k.options)
			middle := time.Now()
			if _, second := prepared[i].Translate(k.options.Snapshot); first != nil || second != nil {
				b.Fatal(first, second)
			}
			whole, again = whole+middle.Sub(start), again+time.Since(middle)
		}
	}
	b.ReportMetric(float64(again)/float64(whole), "×whole")
}
