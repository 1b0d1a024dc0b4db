package census

import (
	"encoding/binary"
	"flag"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/validate"
)

var storeSize = flag.Int("programs", 20000, "the size of the store in BenchmarkStore")

// largeStore repeats the gfx1030 shaders, each time with other data after the code.
func largeStore(b *testing.B) string {
	dir := b.TempDir()
	s, err := store.Create(dir)
	paths, _ := filepath.Glob(testenv.Testdata("shaders", "store", "gfx1030", "*.bin"))
	for i := 0; i < *storeSize && err == nil; i++ {
		var e load.Entry
		if e, err = load.One(load.File(paths[i%len(paths)], load.Options{}), "", ""); err == nil {
			_, err = s.Put(store.Record{Code: binary.LittleEndian.AppendUint32(slices.Clip(e.Source), uint32(i)), Context: &e.Program.Context})
		}
	}
	if err != nil {
		b.Fatal(err)
	}
	return dir
}

func BenchmarkStore(b *testing.B) {
	testenv.WithoutSelfChecks(b)
	dir := largeStore(b)
	run := func(b *testing.B, c Config) {
		var summary *Summary
		for b.Loop() {
			var err error
			if summary, err = Run(b.Context(), []string{dir}, c); err != nil || summary.Programs != *storeSize {
				b.Fatal(err, summary)
			}
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys)/1e6, "MB")
		b.ReportMetric(float64(summary.Translated), "translated")
		b.ReportMetric(float64(summary.Valid), "valid")
	}
	b.Run("translate", func(b *testing.B) { run(b, Config{}) })
	b.Run("validate", func(b *testing.B) { run(b, Config{Validator: new(validate.Find())}) })
}
