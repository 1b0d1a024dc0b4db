package isa_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
)

// Given the value that Bits says an inline constant stands for, llvm-mc picks
// that constant. This checks the type of every source as well as the rule.
func TestInlineConstantBits(t *testing.T) {
	forEachTarget(t, func(t *failures, tg target) {
		type question struct {
			code   []byte
			inline bool
		}
		var texts []string
		var questions []question
		for form := range tg.ownForms() {
			for role, allowed := range form.Operands {
				if allowed&isa.AllowInline == 0 || !spellsConstantAsBits(&form.Template, isa.Role(role)) {
					continue
				}
				inst := form.Template
				// LLVM reads every source of a mix instruction as f16.
				if form.Modifiers&(isa.ModOpSelHi|isa.ModNegHi) == isa.ModOpSelHi {
					inst.OpSelHi = 7
				}
				inst.Args[role].Kind, inst.Args[role].Value = isa.InlineFloat, math.Float32bits(-4)
				code, err := isa.Encode(nil, &inst)
				if err != nil {
					t.Fatal(err)
				}
				inst = mustDecode(t, tg, code)
				ask := func(o isa.Operand, inline bool) {
					texts = append(texts, strings.Replace(inst.String(), "-4.0", fmt.Sprintf("%#x", o.Bits()), 1))
					questions = append(questions, question{code, inline})
				}
				o := inst.Args[role]
				if isa.Role(role) == isa.Src1 {
					o.Type = llvmType(inst)
				}
				if o.Type.Bits() != 16 || o.Type.IsFloat() {
					ask(o, true)
					continue
				}
				// For a 16-bit integer LLVM takes neither float's bits as the constant.
				for _, o.Type = range []isa.Type{isa.F16, isa.F32} {
					ask(o, false)
				}
			}
		}
		for i, theirs := range tg.assemble(t.T, texts) {
			if q := questions[i]; bytes.Equal(theirs.code, q.code) != q.inline {
				t.add("%s: llvm-mc gives % x, %s; the inline constant is % x, and expected: %v", texts[i], theirs.code, theirs.text, q.code, q.inline)
			}
		}
	})
}

// spellsConstantAsBits is false for the sources of RDNA3 and later in which LLVM takes a float only as a
// number, or as the bits of another type than the manual gives.
func spellsConstantAsBits(inst *isa.Inst, role isa.Role) bool {
	name := inst.Op.String()
	switch {
	case inst.Arch.Generation() < 11:
		return true
	case inst.Op.Family() == isa.FamilyScalarALU && inst.Args[role].Type == isa.F16, strings.HasPrefix(name, "v_cvt_pk_f32"):
		return false
	case inst.Encoding.Extension() != 0 && strings.HasPrefix(name, "v_dot2"), inst.Op.Family() == isa.FamilyMatrix:
		return false
	case inst.Op == isa.VPkFmacF16, role == isa.Src1 && (strings.HasSuffix(name, "class_f16") || inst.Op == isa.VLdexpF16):
		return false
	}
	return inst.Args[role].Type != isa.BF16
}

// llvmType returns the type that LLVM gives Src1. For three operations it
// varies with the encoding, and the decoder follows the manual.
func llvmType(inst isa.Inst) isa.Type {
	ours := inst.Args[isa.Src1].Type
	class := (inst.Op == isa.VCmpClassF16 || inst.Op == isa.VCmpxClassF16) && ours == isa.F16
	switch {
	case class && inst.Encoding == isa.SDWA:
		return isa.U16
	case class:
		return isa.U32
	case inst.Op == isa.VLdexpF16 && ours == isa.I16 && inst.Encoding != isa.SDWA:
		return isa.F16
	}
	return ours
}

// The expected values are those of the manual's "Literal Expansion to 64 bits"
// and of its table of operand codes.
func TestBits(t *testing.T) {
	tests := []struct {
		text string
		want uint64
	}{
		{"v_ceil_f64 v[0:1], 0xc0123456", 0xc012345600000000},
		{"s_ashr_i64 s[0:1], 0x80000001, 1", 0xffffffff80000001},
		{"s_lshr_b64 s[0:1], 0x80000001, 1", 0x80000001},
		{"v_cmp_eq_u64 vcc, 0x80000001, v[0:1]", 0x80000001},
		{"s_mov_b64 s[0:1], -2", 0xfffffffffffffffe},
		{"v_ceil_f64 v[0:1], 3", 3},
		{"s_mov_b32 s0, -16", 0xfffffff0},
		{"v_ceil_f16 v0, 0.15915494", 0x3118},
		{"v_ceil_f32 v0, 0.15915494", 0x3e22f983},
		{"v_ceil_f64 v[0:1], 0.15915494309189532", 0x3fc45f306dc9c882},
		{"v_pk_add_f16 v0, 1.0, v0", 0x3c00},
		{"v_pk_add_u16 v0, 1.0, v0", 0x3f800000},
		{"v_fma_mix_f32 v0, 1.0, v0, v0", 0x3f800000},
		{"s_movk_i32 s0, 0x8000", 0xffff8000},
		{"v_mov_b32 v0, v7", 0},
	}
	tg := target{isa.GFX1030, isa.Wave64}
	var texts []string
	for _, test := range tests {
		texts = append(texts, test.text)
	}
	for i, l := range tg.assemble(t, texts) {
		if got := mustDecode(t, tg, l.code).Args[isa.Src0].Bits(); got != tests[i].want {
			t.Errorf("%s: Src0 has bits %#x, want %#x", texts[i], got, tests[i].want)
		}
	}
}
