package isa_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
)

// The bytes are put together from the manuals' tables.
func TestCheck(t *testing.T) {
	for _, test := range []struct {
		target
		code    []byte
		err     error
		message string
	}{
		{gfx7, dwords(0xd28d0001, 0x02050500), isa.ErrInvalid, "bit 16 of VOP3"},
		{gfx7, dwords(0xd2061001, 0x00020702), isa.ErrInvalid, "bit 12 of VOP3"}, // v_add_f32 has no carry there
		{gfx7, dwords(0xd24a1001, 0x00020702), nil, ""},                          // v_add_i32 has
		{gfx8, dwords(0xd1010801, 0x00020702), isa.ErrInvalid, "bit 11 of VOP3"}, // op_sel
		{gfx8, dwords(0xdc500004, 0x01000002), isa.ErrInvalid, "bit 2 of FLAT"},  // an offset
		{gfx9, dwords(0xdc508000, 0x01ff0002), nil, ""},                          // NV
		{gfx10, dwords(0xf0004108, 0x00020104), isa.ErrInvalid, "bit 14 of MIMG"},
		{gfx7, dwords(0xf0800101, 0x00820604), isa.ErrUndefined, "PS4 games"},
		{gfx7, dwords(0xe0309000, 0x80000102), isa.ErrInvalid, "ADDR64"},

		{gfx1030, dwords(0xbe8c04fe), isa.ErrInvalid, "lds_direct"},                   // s_mov_b64
		{gfx1030, dwords(0xbe8c03fe), isa.ErrInvalid, "lds_direct"},                   // s_mov_b32
		{gfx1030, dwords(0xd5030001, 0x0001fd02), isa.ErrInvalid, "lds_direct"},       // src1 of v_add_f32
		{gfx1030, dwords(0x0a0204fe), isa.ErrInvalid, "lds_direct"},                   // v_subrev_f32
		{gfx1030, dwords(0x7e021efe), isa.ErrInvalid, "lds_direct"},                   // v_cvt_f32_f64
		{gfx1030, dwords(0xe0300000, 0xfe000100), isa.ErrInvalid, "lds_direct"},       // a buffer's scalar offset
		{gfx1030, dwords(0x7e0270fe), nil, ""},                                        // v_bfrev_b32
		{gfx1030, dwords(0xd7600001, 0x00020702), isa.ErrInvalid, "cannot be a VGPR"}, // the lane of v_readlane_b32
		{gfx1030, dwords(0xd5010001, 0x04120702), isa.ErrInvalid, "cannot be a VGPR"}, // the mask of v_cndmask_b32
		{gfx1030, dwords(0x7e020402), isa.ErrUndefined, "must be a VGPR"},             // v_readfirstlane_b32 s1, s2
		{gfx1030, dwords(0xbe810403), isa.ErrUndefined, "not aligned"},

		{gfx9, dwords(0xd1010001, 0x00000602), isa.ErrUndefined, "scalar sources"}, // v_add_f32 v1, s2, s3
		{gfx9, dwords(0xd1010001, 0x00000402), nil, ""},                            // s2 twice
		{gfx9, dwords(0x00020402), isa.ErrUndefined, "scalar sources"},             // v_cndmask_b32 v1, s2, v2, vcc
		{gfx1030, dwords(0xd5030001, 0x00000602), nil, ""},
		{gfx1030, dwords(0xd54b0001, 0x00100602), isa.ErrUndefined, "scalar sources"}, // v_fma_f32 v1, s2, s3, s4

		{gfx8, dwords(0xb881f80f), isa.ErrInvalid, "no hardware register 15"}, // SH_MEM_BASES
		{gfx9, dwords(0xb881f80f), nil, ""},
		{gfx9, dwords(0xb901f814), isa.ErrInvalid, "no hardware register 20"},  // FLAT_SCR_LO
		{gfx10, dwords(0xb901f81d), isa.ErrInvalid, "no hardware register 29"}, // SHADER_CYCLES
		{gfx1030, dwords(0xb901f81d), nil, ""},
	} {
		inst := mustDecode(t, test.target, test.code)
		if err := isa.Check(test.code, &inst); !errors.Is(err, test.err) || err != nil && !strings.Contains(err.Error(), test.message) {
			t.Errorf("%v on %v: got %v, want %v with %q", inst, test.target, err, test.err, test.message)
		}
	}
	if err := isa.Check(nil, new(isa.Inst)); err == nil {
		t.Error("Check accepts no instruction")
	}
}

// A bit of a memory or export instruction that changes nothing in what Decode gives is refused, but for those that the manuals say are ignored.
func TestNoBitIsLost(t *testing.T) {
	for _, test := range []struct {
		target
		text    string
		ignored []int
	}{
		{gfx7, "buffer_load_dword v1, v2, s[4:7], s8 offen", nil},
		{gfx8, "buffer_load_dword v1, v2, s[4:7], s8 offen", nil},
		{gfx7, "image_sample v1, v[2:3], s[8:15], s[16:19] dmask:0x1", nil},
		{gfx10, "image_sample v1, v[2:3], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D", nil},
		{gfx8, "ds_cmpst_rtn_b32 v1, v2, v3, v4", nil},
		{gfx9, "global_atomic_add v1, v2, v3, s[4:5] glc", []int{55}},
		{gfx10, "global_atomic_add v1, v2, v3, s[4:5] glc", nil},
		{gfx10, "exp mrt0 v1, v2, v3, v4", nil},
		{gfx7, "v_mad_f32 v1, v2, v3, v4", nil},
	} {
		code := test.assemble(t, []string{test.text})[0].code
		plain := mustDecode(t, test.target, code)
		var ignored []int
		for bit := range 8 * len(code) {
			changed := slices.Clone(code)
			changed[bit/8] ^= 1 << (bit % 8)
			var inst isa.Inst
			if isa.Decode(test.arch, test.wave, changed, &inst) == nil && inst == plain && isa.Check(changed, &inst) == nil {
				ignored = append(ignored, bit)
			}
		}
		if !slices.Equal(ignored, test.ignored) {
			t.Errorf("%s on %v: bits %v are ignored, want %v", test.text, test.target, ignored, test.ignored)
		}
	}
}

// The opcodes are those that KytyPS5 lists.
func TestSampleVariants(t *testing.T) {
	ps5 := target{isa.GFX1013, isa.Wave64}
	for _, opcode := range []uint32{0xa0, 0xa1, 0xa5, 0xa6, 0xa8, 0xa9, 0xad, 0xae, 0xb0, 0xb1, 0xb5, 0xb6, 0xb8, 0xb9, 0xbd, 0xbe} {
		word := 0xf0000108 | opcode&0x7f<<18
		code, plain := dwords(word|1, 0x00820604), mustDecode(t, ps5, dwords(word, 0x00820604))
		inst := mustDecode(t, ps5, code)
		again, err := isa.Encode(nil, &inst)
		if want := strings.Replace(plain.String(), " ", "_a ", 1); inst.String() != want || err != nil || !bytes.Equal(again, code) {
			t.Errorf("%#x is %v, encoded as % x, %v; want %s", opcode, inst, again, err, want)
		}
		if err := isa.Check(code, &inst); !errors.Is(err, isa.ErrUndefined) {
			t.Errorf("%v: got %v", inst, err)
		}
		if err := isa.Decode(isa.GFX1030, isa.Wave64, code, &inst); !errors.Is(err, isa.ErrUnknownOpcode) {
			t.Errorf("%#x on gfx1030: got %v", opcode, err)
		}
	}
	if inst := mustDecode(t, ps5, dwords(0xf0880109, 0x00820604)); inst.Op != isa.ImageSampleDG16 || inst.Image.Variant {
		t.Errorf("0xa2 is %v", inst)
	}
}
