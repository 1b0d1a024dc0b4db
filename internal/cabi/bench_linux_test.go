package cabi_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/internal/cabi/plainc"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// memory repeats the descriptor of a 2D image of 64 by 64 bytes of RGBA.
var memory = []uint32{0x1000, 0x00a00000, 0x000fc03f, 0x90000fac, 0x7e000, 0, 0, 0}

func loadWord(address uint64) uint32 { return memory[address/4%8] }

// fitted makes a draw and a module that suit each other, so that no check ends early.
func fitted(p *program.Program) (*reflection.Reflection, sources) {
	o, s := translate.Options{Buffers: reflection.Storage, Addressing: reflection.Paged}, sources{}
	for _, source := range cabi.Values[reflection.Source]() {
		s[source] = slices.Repeat(memory, 16)
	}
	for range 4 {
		result, err := translate.Translate(p, o)
		if err != nil {
			break
		}
		r := &result.Reflection
		for _, word := range r.Parameters.Words {
			if word.Align != 0 {
				s[word.Source][word.Index] &^= word.Align - 1
			}
		}
		if !o.Snapshot.Observe(p.Context.Arch, r, r.Evaluate(s.word, loadWord)) {
			return r, s
		}
	}
	return nil, nil
}

// BenchmarkDraw gives the cost of a draw's calls over the corpus's gfx700 shaders. Each shader
// counts by its best round. "check" is the trace, the fit, the key, the ranges and the
// parameters; "decode" adds each binding's descriptor; "go" is the first three in Go.
func BenchmarkDraw(b *testing.B) {
	testenv.WithoutSelfChecks(b)
	var drawOften func(r, sources cabi.Address, memory []uint32, decode bool, times int32) uint32
	l := plainc.Build(b, "testdata/draws.c")
	l.Bind(&drawOften, "draw_often")
	const times = 1000
	ways := map[string][]func(){}
	for _, p := range shaders(b, "gfx700") {
		r, s := fitted(p)
		if r == nil {
			b.Fatalf("%s never fits", p.Name)
		}
		whole, given := l.ReflectionReflection(r), s.write(l.Writer)
		for name, decode := range map[string]bool{"check": false, "decode": true} {
			ways[name] = append(ways[name], func() {
				if drawOften(whole, given, memory, decode, times) != 0 {
					b.Fatalf("%s fails in C", p.Name)
				}
			})
		}
		ways["go"] = append(ways["go"], func() {
			var key []uint32
			userData := s[reflection.UserData]
			for range times {
				values := r.Evaluate(func(p reflection.Parameter) uint32 { return userData[p.Index] }, loadWord)
				new(reflection.Snapshot).Observe(p.Context.Arch, r, values)
				key = r.AppendKey(key[:0], p.Context.Arch, values)
			}
		})
	}
	best := map[string][]time.Duration{}
	for name, draws := range ways {
		best[name] = slices.Repeat([]time.Duration{time.Hour}, len(draws))
	}
	for b.Loop() {
		for name, draws := range ways {
			for i, draw := range draws {
				began := time.Now()
				draw()
				best[name][i] = min(best[name][i], time.Since(began))
			}
		}
	}
	for name, all := range best {
		slices.Sort(all)
		b.ReportMetric(float64(all[len(all)/2])/times, name+"-median-ns")
		b.ReportMetric(float64(all[len(all)-1])/times, name+"-worst-ns")
	}
	b.ReportMetric(0, "ns/op")
	runtime.KeepAlive(l.Writer)
}
