package isa_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/wavelift/wavelift/isa"
)

var ps4Pro = target{isa.PS4Pro, isa.Wave64}

func TestPS4ProRunsAllOfGFX7(t *testing.T) {
	for _, s := range gfx7.samples(t) {
		got := mustDecode(t, ps4Pro, s.code)
		if plain, own := isa.Check(s.code, &s.inst), isa.Check(s.code, &got); (plain == nil) != (own == nil) {
			t.Fatalf("%v: checked as %v, and on gfx7 as %v", got, own, plain)
		}
		if got.Arch = isa.GFX700; got != s.inst {
			t.Fatalf("%v is read as %v", s.inst, got)
		}
	}
}

// The bits are put together by hand from the fields and opcodes that are reported for the console.
func TestPS4ProForms(t *testing.T) {
	vop3 := func(opcode uint32) uint32 { return 0xd0000000 | opcode&511<<17 | opcode>>9<<16 }
	const v1v2, v1v2v3 = 0x101 | 0x102<<9, 0x101 | 0x102<<9 | 0x103<<18
	for text, code := range map[string][]byte{
		"v_lshl_add_u32 v1, v0, 2, 1":                                     dwords(0xd28d0001, 0x02050500),
		"v_add_f16_e32 v5, 0.15915494, v2":                                dwords(50<<25 | 5<<17 | 2<<9 | 248),
		"v_add_f32_e32 v5, 0.15915494, v2":                                dwords(3<<25 | 5<<17 | 2<<9 | 248),
		"v_sqrt_f16_e32 v5, s1":                                           dwords(0x7e000000 | 5<<17 | 85<<9 | 1),
		"v_cmp_ge_u16_e32 vcc, v1, v2":                                    dwords(0x7c000000 | 174<<17 | 2<<9 | 0x101),
		"v_mul_f16_e64 v5, v1, v2 op_sel:[1,0,1] clamp":                   dwords(vop3(256+53)|1<<15|1<<12|1<<11|5, v1v2),
		"v_cvt_f32_f16_e64 v5, v1 op_sel:[1,0,0]":                         dwords(vop3(384+11)|1<<12|5, 0x101),
		"v_mad_f16 v5, v1, v2, v3 op_sel:[0,0,1,0]":                       dwords(vop3(833)|1<<14|5, v1v2v3),
		"v_or3_b32 v5, -v1, |v2|, v3":                                     dwords(vop3(882)|1<<9|5, v1v2v3|1<<29),
		"v_sub_co_u32 v5, s[8:9], v1, v2":                                 dwords(vop3(784)|8<<8|5, v1v2),
		"v_pk_add_f16 v5, v1, v2 op_sel:[0,1] neg_hi:[1,0]":               dwords(0xcc000000|15<<16|1<<14|1<<12|1<<8|5, v1v2|3<<27),
		"v_mad_mix_f32 v5, v1, v2, v3 op_sel_hi:[1,1,0]":                  dwords(0xcc000000|32<<16|5, v1v2v3|3<<27),
		"v_cmp_lt_f32_sdwa s[4:5], v1, v2 src0_sel:WORD_1 src1_sel:DWORD": dwords(0x7c000000|1<<17|2<<9|249, 1|4<<8|1<<15|5<<16|6<<24),
		"v_lshl_b32_sdwa v5, sext(s1), v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0 src1_sel:WORD_0": dwords(
			25<<25|5<<17|2<<9|249, 1|1<<8|2<<11|1<<19|1<<23|4<<24),
		"v_mov_b32_dpp v5, v1 row_shr:1 row_mask:0xf bank_mask:0x3 bound_ctrl:1": dwords(0x7e000000|5<<17|1<<9|250, 1|0x111<<8|1<<19|0xf3<<24),
	} {
		inst := mustDecode(t, ps4Pro, code)
		if again, err := isa.Encode(nil, &inst); inst.String() != text || !bytes.Equal(again, code) {
			t.Errorf("% x: got %v, encoded as % x, %v; want %s", code, inst, again, err, text)
		}
		if err := isa.Check(code, &inst); !errors.Is(err, isa.ErrUndefined) {
			t.Errorf("%s is in no manual, but is checked as %v", text, err)
		}
	}
}

// Every form comes back from its code. Where RDNA has the same encoding, and the operation at
// the same opcode, LLVM's assembler for it must give our bytes.
func TestPS4ProAgainstRDNA(t *testing.T) {
	rdna := target{isa.GFX1010, isa.Wave64}
	var texts []string
	var want [][]byte
	for _, s := range ps4Pro.samples(t) {
		if again, err := isa.Encode(nil, &s.inst); err != nil || !bytes.Equal(again, s.code) {
			t.Fatalf("%v: % x is encoded again as % x, %v", s.inst, s.code, again, err)
		}
		var there isa.Inst
		e := s.inst.Encoding
		added := len(s.inst.Op.Encodings(isa.GFX700)) == 0 && e != isa.VOP3 && s.inst.Op.Encodings(rdna.arch) != nil
		if err := isa.Decode(rdna.arch, rdna.wave, s.code, &there); added && err == nil && there.Op != s.inst.Op {
			t.Errorf("%v is %v on RDNA", s.inst, there)
		} else if there.Arch = isa.PS4Pro; added && there == s.inst { // Some scalar registers have other codes there.
			texts, want = append(texts, s.inst.String()), append(want, s.code)
		}
	}
	for i, theirs := range rdna.assemble(t, texts) {
		if !bytes.Equal(theirs.code, want[i]) {
			t.Errorf("%s: we encode % x; llvm-mc gives % x, %s", texts[i], want[i], theirs.code, theirs.text)
		}
	}
	if len(texts) < 300 {
		t.Errorf("only %d instructions were compared", len(texts))
	}
}
