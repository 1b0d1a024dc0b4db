package isa_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
)

// checkBytes asserts what holds for any bytes at all, and reports whether they decode.
func checkBytes(t *testing.T, tg target, code []byte) bool {
	var inst isa.Inst
	if err := isa.Decode(tg.arch, tg.wave, code, &inst); err != nil {
		e, ok := errors.AsType[*isa.DecodeError](err)
		if !ok || e.Size > isa.MaxSize || e.Size > len(code) && !errors.Is(err, isa.ErrTruncated) {
			t.Fatalf("%v % x: %#v", tg, code, err)
		}
		return false
	}
	code = code[:inst.Size]
	if err := isa.Decode(tg.arch, tg.wave, code[:len(code)-1], new(isa.Inst)); !errors.Is(err, isa.ErrTruncated) {
		t.Fatalf("%v % x: %v without its last byte: %v", tg, code, inst, err)
	}
	for role, o := range inst.Args {
		end := int(o.Reg) + int(o.Width)
		scattered := isa.Role(role) == isa.Addr && inst.Image.NSA != 0
		if o.Kind == isa.Scalar && end > isa.NumScalars || o.Kind == isa.Vector && end > 256 && !scattered ||
			(o.Kind == isa.None) != (o == isa.Operand{}) || o.Kind != isa.None && (o.Width == 0 || o.Type == 0) {
			t.Fatalf("%v % x: %v has %v %#v", tg, code, inst, isa.Role(role), o)
		}
	}
	encoded, err := isa.Encode(nil, &inst)
	if err != nil {
		t.Fatalf("%v % x: %v", tg, code, err)
	}
	again := mustDecode(t, tg, encoded)
	// An SMRD offset that needs no literal is encoded without one.
	if inst.Encoding == isa.SMRD {
		again.Size = inst.Size
	}
	if again != inst || again.String() != inst.String() {
		t.Fatalf("%v % x: %v is encoded as % x, %v", tg, code, inst, encoded, again)
	}
	return true
}

func FuzzDecode(f *testing.F) {
	all := targets()
	for i, tg := range all {
		seen := map[isa.Encoding]bool{}
		for form := range tg.forms() {
			if inst := form.Template; !seen[inst.Encoding] {
				seen[inst.Encoding] = true
				code, err := isa.Encode(nil, &inst)
				if err != nil {
					f.Fatal(err)
				}
				f.Add(uint8(i), append(code, 1, 2, 3, 4))
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, code []byte) {
		checkBytes(t, all[int(which)%len(all)], code)
	})
}

// Uniform bytes seldom hit an SDWA or memory opcode, so these start from each form.
func TestRandomBytes(t *testing.T) {
	forEachTarget(t, func(t *failures, tg target) {
		r := rand.New(rand.NewPCG(uint64(tg.arch), uint64(tg.wave)))
		tried, decoded := 0, 0
		for form := range tg.forms() {
			template, err := isa.Encode(nil, &form.Template)
			if err != nil {
				t.Fatal(err)
			}
			template = append(template, dwords(r.Uint32(), r.Uint32(), r.Uint32())...)
			for flips := range 16 {
				code := slices.Clone(template)
				for range flips * 2 {
					code[r.IntN(8)] ^= 1 << r.IntN(8)
				}
				if tried++; checkBytes(t.T, tg, code) {
					decoded++
				}
			}
		}
		if decoded < tried/4 || decoded == tried {
			t.Errorf("%d of %d decode, which tests only one side", decoded, tried)
		}
	})
}
