package isa_test

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
)

// benchmarkCorpus times Decode and then use on one instruction of the corpus after another.
func benchmarkCorpus(b *testing.B, use func([]byte, *isa.Inst)) {
	pieces := corpus(b)
	for _, tg := range []target{gfx7, gfx9, gfx1030} {
		b.Run(tg.String(), func(b *testing.B) {
			code := slices.Concat(pieces[tg]...)
			var inst isa.Inst
			b.ReportAllocs()
			for offset := 0; b.Loop(); offset += int(inst.Size) {
				if offset == len(code) {
					offset = 0
				}
				if err := isa.Decode(tg.arch, tg.wave, code[offset:], &inst); err != nil {
					b.Fatal(err)
				}
				use(code[offset:], &inst)
			}
		})
	}
}

func BenchmarkDecode(b *testing.B) { benchmarkCorpus(b, func([]byte, *isa.Inst) {}) }

func BenchmarkDecodeAndCheck(b *testing.B) {
	benchmarkCorpus(b, func(code []byte, inst *isa.Inst) {
		if err := isa.Check(code, inst); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkDecodeAndPrint(b *testing.B) {
	var text []byte
	benchmarkCorpus(b, func(_ []byte, inst *isa.Inst) { text = inst.Append(text[:0]) })
}
