package isa_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
)

// A sample is an instruction and its code.
type sample struct {
	inst isa.Inst
	code []byte
}

// samples returns the variants of every form, as Decode gives them back.
func (tg target) samples(tb testing.TB) []sample {
	tb.Helper()
	r := rand.New(rand.NewPCG(uint64(tg.arch), uint64(tg.wave)))
	var samples []sample
	add := func(inst *isa.Inst) {
		code, err := isa.Encode(nil, inst)
		if err != nil {
			tb.Error(err)
			return
		}
		*inst = mustDecode(tb, tg, code)
		samples = append(samples, sample{*inst, code})
	}
	for form := range tg.ownForms() {
		for i, inst := range variants(r, form) {
			if add(&inst); i%2 == 0 && useNSA(r, &inst) {
				add(&inst)
			}
		}
	}
	return samples
}

func forEachTarget(t *testing.T, test func(*failures, target)) {
	for _, tg := range targets() {
		t.Run(tg.String(), func(t *testing.T) {
			t.Parallel()
			test(&failures{T: t}, tg)
		})
	}
}

// Every form, with varied operands and modifiers: llvm-mc assembles our text to
// our bytes, and prints the same text. This is the whole check for gfx7.
func TestEveryFormAssembles(t *testing.T) {
	forEachTarget(t, func(t *failures, tg target) {
		samples := tg.samples(t)
		texts := make([]string, len(samples))
		for i, s := range samples {
			texts[i] = s.inst.String()
			if again, err := isa.Encode(nil, &s.inst); err != nil || !bytes.Equal(again, s.code) || int(s.inst.Size) != len(s.code) {
				t.add("%s: % x is decoded with size %d and encoded as % x, %v", texts[i], s.code, s.inst.Size, again, err)
			}
		}
		for i, theirs := range tg.assemble(t.T, texts) {
			if !bytes.Equal(theirs.code, samples[i].code) {
				t.add("%s: we encode % x; llvm-mc gives % x, %s", texts[i], samples[i].code, theirs.code, theirs.text)
			} else if !sameText(texts[i], theirs.text) {
				t.add("%s: llvm-mc prints %s", texts[i], theirs.text)
			}
			// The assembler takes any number for a hardware register.
			if err := isa.Check(samples[i].code, &samples[i].inst); err != nil && !strings.Contains(err.Error(), "hardware register") {
				t.add("%s: llvm-mc takes it, but: %v", texts[i], err)
			}
		}
		t.Logf("%d instructions", len(samples))
	})
}

// The bytes are put together from the manuals' opcode tables.
func TestFormsThatLLVMLacks(t *testing.T) {
	tests := []struct {
		target
		code []byte
		text string
	}{
		{gfx7, dwords(0xd0000005|(2+0x180)<<17, 0x107), "v_readfirstlane_b32_e64 s5, v7"},
		{gfx9, dwords(0xd0000005|(2+0x140)<<16, 0x107), "v_readfirstlane_b32_e64 s5, v7"},
		{gfx10, dwords(0xd4000005|(2+0x180)<<16, 0x107), "v_readfirstlane_b32_e64 s5, v7"},
		{gfx7, dwords(0xd0000005|(1+0x100)<<17, 0x107|3<<9), "v_readlane_b32_e64 s5, v7, s3"},
		{gfx7, dwords(0xd0000005|(2+0x100)<<17, 7|131<<9), "v_writelane_b32_e64 v5, s7, 3"},
		{gfx9, dwords(0xf0000300|74<<18, 0x00820104), "image_gather4h_pck v[1:2], v4, s[8:15], s[16:19] dmask:0x3"},
		{gfx9, dwords(0xf0000f00|75<<18, 0x00820104), "image_gather8h_pck v[1:4], v4, s[8:15], s[16:19] dmask:0xf"},
	}
	for _, test := range tests {
		inst := mustDecode(t, test.target, test.code)
		code, err := isa.Encode(nil, &inst)
		if inst.String() != test.text || !llvmLacks(inst) || !bytes.Equal(code, test.code) {
			t.Errorf("% x: got %v, encoded as % x, %v; want %s", test.code, inst, code, err, test.text)
		}
		if theirs := test.assemble(t, []string{test.text})[0]; bytes.Equal(theirs.code, test.code) {
			t.Errorf("%s: llvm-mc takes it, so it needs no exception", test.text)
		}
	}
}

// The other direction does not start from our tables' idea of what is allowed:
// whatever llvm-mc can disassemble and assemble again, we must read and print alike.
func TestAgreesWithDisassembler(t *testing.T) {
	forEachTarget(t, func(t *failures, tg target) {
		if tg.arch.Generation() == 7 {
			return // LLVM has no disassembler
		}
		listings := slices.DeleteFunc(tg.disassemble(t.T, tg.mutants(t)), func(l listing) bool {
			return strings.Contains(l.text, "/*Invalid")
		})
		texts := make([]string, len(listings))
		for i, l := range listings {
			texts[i] = l.text
		}
		var ours []string
		var want [][]byte
		for i, again := range tg.assemble(t.T, texts) {
			theirs := listings[i]
			if !bytes.Equal(again.code, theirs.code) {
				continue
			}
			var inst isa.Inst
			if err := isa.Decode(tg.arch, tg.wave, theirs.code, &inst); err != nil {
				t.add("%s: %v", theirs.text, err)
			} else if int(inst.Size) != len(theirs.code) || !sameText(inst.String(), theirs.text) {
				t.add("%s: we read %d bytes of % x as %v", theirs.text, inst.Size, theirs.code, inst)
			} else {
				ours, want = append(ours, inst.String()), append(want, theirs.code)
			}
		}
		for i, l := range tg.assemble(t.T, ours) {
			if !bytes.Equal(l.code, want[i]) {
				t.add("%s: llvm-mc gives % x, %s; want % x", ours[i], l.code, l.text, want[i])
			}
		}
		compared := len(ours)
		if compared < len(listings)/2 || compared == 0 {
			t.Errorf("only %d of %d instructions could be compared", compared, len(listings))
		}
		t.Logf("%d instructions", compared)
	})
}

// mutants returns each form's template with a few bits flipped, several times.
func (tg target) mutants(t *failures) [][]byte {
	r := rand.New(rand.NewPCG(uint64(tg.arch), uint64(tg.wave)))
	var codes [][]byte
	for form := range tg.ownForms() {
		code, err := isa.Encode(nil, &form.Template)
		if err != nil {
			t.Fatal(err)
		}
		for flips := range 5 {
			mutant := slices.Clone(code)
			for range flips {
				mutant[r.IntN(len(code))] ^= 1 << r.IntN(8)
			}
			// After a fault it goes on with the next dword.
			if !tg.crashesLLVM(mutant) && (len(mutant) < 12 || !tg.crashesLLVM(mutant[4:])) {
				codes = append(codes, mutant)
			}
		}
	}
	return codes
}

// crashesLLVM reports a reserved SDWA selection, a literal buffer offset, or VOPD without its literal.
func (tg target) crashesLLVM(code []byte) bool {
	var inst isa.Inst
	var e *isa.DecodeError
	if !errors.As(isa.Decode(tg.arch, tg.wave, code, &inst), &e) || len(code) < 8 {
		return false
	}
	return e.Encoding == isa.SDWA || e.Encoding == isa.VOPD || code[4] == 0xf9 || (e.Encoding == isa.MUBUF || e.Encoding == isa.MTBUF) && code[7] == 0xff
}
