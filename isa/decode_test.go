package isa_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/isa"
)

var (
	gfx7    = target{isa.GFX700, isa.Wave64}
	gfx8    = target{isa.GFX803, isa.Wave64}
	gfx9    = target{isa.GFX900, isa.Wave64}
	gfx10   = target{isa.GFX1013, isa.Wave64}
	gfx1030 = target{isa.GFX1030, isa.Wave32}
)

func dwords(words ...uint32) (code []byte) {
	for _, w := range words {
		code = binary.LittleEndian.AppendUint32(code, w)
	}
	return code
}

func roles(inst isa.Inst) string {
	var parts []string
	for role, o := range inst.Args {
		if o != (isa.Operand{}) {
			parts = append(parts, fmt.Sprintf("%v=%v:%v", isa.Role(role), o, o.Type))
		}
	}
	return strings.Join(parts, " ")
}

// The sweeps would not notice a mistake that Decode and the printer share, so
// these say what each operand and field must be, from the manuals.
var meanings = []struct {
	target
	text   string
	roles  string
	fields isa.Inst
}{
	{gfx1030, "v_cmp_lt_i32 vcc_lo, s1, v2", "Dst=vcc_lo:Mask Src0=s1:I32 Src1=v2:I32", isa.Inst{}},
	{gfx9, "v_cmpx_lt_f64 s[2:3], v[0:1], -|v[4:5]|", "Dst=s[2:3]:Mask SDst=exec:Mask Src0=v[0:1]:F64 Src1=-|v[4:5]|:F64", isa.Inst{}},
	{gfx1030, "v_cmpx_lt_u32 s1, v2", "SDst=exec_lo:Mask Src0=s1:U32 Src1=v2:U32", isa.Inst{}},
	{gfx7, "v_addc_u32 v1, vcc, 2, v3, vcc", "Dst=v1:U32 SDst=vcc:Mask Src0=2:U32 Src1=v3:U32 Src2=vcc:Mask", isa.Inst{}},
	{gfx8, "v_add_u32 v1, vcc, v2, v3", "Dst=v1:U32 SDst=vcc:Mask Src0=v2:U32 Src1=v3:U32", isa.Inst{}},
	{gfx9, "v_add_u32 v1, v2, v3", "Dst=v1:U32 Src0=v2:U32 Src1=v3:U32", isa.Inst{}},
	{gfx1030, "v_cndmask_b32 v1, v2, v3", "Dst=v1:B32 Src0=v2:B32 Src1=v3:B32 Src2=vcc_lo:Mask", isa.Inst{}},
	{gfx10, "v_mac_f32 v1, v2, v3", "Dst=v1:F32 Src0=v2:F32 Src1=v3:F32 Src2=v1:F32", isa.Inst{}},
	{gfx1030, "v_dot2c_f32_f16 v1, v2, v3", "Dst=v1:F32 Src0=v2:F16x2 Src1=v3:F16x2 Src2=v1:F32", isa.Inst{}},
	{gfx7, "v_madmk_f32 v1, v2, 0x1234, v3", "Dst=v1:F32 Src0=v2:F32 Src1=0x1234:F32 Src2=v3:F32", isa.Inst{}},
	{gfx1030, "v_fmaak_f32 v1, v2, v3, 0x1234", "Dst=v1:F32 Src0=v2:F32 Src1=v3:F32 Src2=0x1234:F32", isa.Inst{}},
	{gfx7, "v_div_scale_f32 v1, s[6:7], -v2, v3, v4", "Dst=v1:F32 SDst=s[6:7]:Mask Src0=-v2:F32 Src1=v3:F32 Src2=v4:F32", isa.Inst{}},
	{gfx10, "v_div_fmas_f32 v1, v2, v3, v4 clamp div:2", "Dst=v1:F32 Src0=v2:F32 Src1=v3:F32 Src2=v4:F32 Src3=vcc:Mask", isa.Inst{Clamp: true, OMod: isa.OModDiv2}},
	{gfx1030, "v_mad_i64_i32 v[0:1], null, v2, v3, v[4:5]", "Dst=v[0:1]:I64 SDst=null:Mask Src0=v2:I32 Src1=v3:I32 Src2=v[4:5]:I64", isa.Inst{}},
	{gfx9, "v_add_i16 v1, v2, v3 op_sel:[0,1,1]", "Dst=v1:I16 Src0=v2:I16 Src1=v3:I16", isa.Inst{OpSel: 0b1010}},
	{gfx9, "v_pk_add_f16 v1, v2, v3 op_sel:[1,0] op_sel_hi:[0,1] neg_lo:[0,1] neg_hi:[1,0]", "Dst=v1:F16x2 Src0=v2:F16x2 Src1=-v3:F16x2", isa.Inst{OpSel: 1, OpSelHi: 2, NegHi: 1}},
	{gfx9, "v_mad_mix_f32 v1, |v2|, -v3, v4 op_sel_hi:[0,1,0]", "Dst=v1:F32 Src0=|v2|:F32 Src1=-v3:F16 Src2=v4:F32", isa.Inst{OpSelHi: 2}},
	{gfx9, "v_or_b32_sdwa v1, sext(s2), v3 dst_sel:WORD_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2 src1_sel:DWORD", "Dst=v1:B32 Src0=sext(s2):B32 Src1=v3:B32",
		isa.Inst{SDWA: isa.SDWAFields{DstSel: isa.SelWord1, DstUnused: isa.UnusedSext, SrcSel: [2]isa.Sel{isa.SelByte2, isa.SelDword}}}},
	{gfx10, "v_mov_b32_dpp v1, v2 row_shr:3 row_mask:0xa bank_mask:0x1 bound_ctrl:1", "Dst=v1:B32 Src0=v2:B32", isa.Inst{DPP: isa.DPPFields{Ctrl: 0x113, RowMask: 10, BankMask: 1, BoundCtrl: true}}},
	{gfx10, "v_mov_b32_dpp v1, v2 dpp8:[7,0,1,2,3,4,5,5] fi:1", "Dst=v1:B32 Src0=v2:B32", isa.Inst{DPP: isa.DPPFields{FI: true, Lanes: [8]uint8{7, 0, 1, 2, 3, 4, 5, 5}}}},
	{gfx7, "v_interp_p2_f32 v1, v2, attr5.z", "Dst=v1:F32 Src0=v2:F32 Src2=v1:F32", isa.Inst{Interp: isa.InterpFields{Attr: 5, Chan: 2}}},
	{gfx9, "v_interp_p2_f16 v1, v2, attr5.y, v3 high", "Dst=v1:F16 Src0=v2:F32 Src2=v3:F32", isa.Inst{Interp: isa.InterpFields{Attr: 5, Chan: 1, High: true}}},
	{gfx9, "v_interp_mov_f32 v1, p0, attr1.x", "Dst=v1:F32", isa.Inst{Interp: isa.InterpFields{Attr: 1, Param: isa.P0}}},
	{gfx7, "s_addk_i32 s1, 0xfffe", "Dst=s1:I32 Src0=s1:I32 Src1=0xfffe:I32", isa.Inst{SImm16: -2}},
	{gfx7, "s_cmpk_lt_u32 s1, 0x8000", "Src0=s1:U32 Src1=0x8000:U32", isa.Inst{SImm16: -0x8000}},
	{gfx7, "s_cbranch_scc1 65533", "", isa.Inst{SImm16: -3}},
	{gfx7, "s_mov_b64 flat_scratch, ttmp[2:3]", "Dst=flat_scratch:B64 Src0=ttmp[2:3]:B64", isa.Inst{}},
	{gfx9, "s_mov_b64 flat_scratch, src_shared_base", "Dst=flat_scratch:B64 Src0=src_shared_base:B64", isa.Inst{}},
	{gfx7, "s_load_dword s1, s[2:3], 0x5", "Dst=s1:B32 Base=s[2:3]:B32", isa.Inst{Offset: 20}},
	{gfx7, "s_load_dword s1, s[2:3], 0x100", "Dst=s1:B32 Base=s[2:3]:B32", isa.Inst{Offset: 1024}},
	{gfx9, "s_load_dword s1, s[2:3], s4 offset:-0x8", "Dst=s1:B32 Base=s[2:3]:B32 SOffset=s4:B32", isa.Inst{Offset: -8}},
	{gfx9, "s_atomic_cmpswap s[4:5], s[2:3], 0x8 glc", "Dst=s4:B32 Data=s[4:5]:B32 Base=s[2:3]:B32", isa.Inst{Offset: 8, GLC: true}},
	{gfx7, "ds_write2_b32 v1, v2, v3 offset0:4 offset1:5", "Addr=v1:B32 Data=v2:B32 Data1=v3:B32", isa.Inst{Offset0: 4, Offset1: 5}},
	{gfx10, "global_atomic_add v[2:3], v4, off offset:-1", "Addr=v[2:3]:B32 Data=v4:B32", isa.Inst{Offset: -1}},
	{gfx10, "global_atomic_add v1, v2, v4, s[6:7] glc", "Dst=v1:B32 Addr=v2:B32 Data=v4:B32 Base=s[6:7]:B32", isa.Inst{GLC: true}},
	{gfx1030, "scratch_load_dword v1, off, off offset:4 dlc", "Dst=v1:B32", isa.Inst{Offset: 4, DLC: true}},
	{gfx7, "buffer_atomic_cmpswap v[4:5], v[2:3], s[8:11], 0 addr64 glc", "Dst=v4:B32 Addr=v[2:3]:B32 Data=v[4:5]:B32 Resource=s[8:11]:B32 SOffset=0:B32", isa.Inst{GLC: true, Addr64: true}},
	{gfx8, "tbuffer_store_format_x v1, v2, s[8:11], s3 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT] idxen slc", "Addr=v2:B32 Data=v1:B32 Resource=s[8:11]:B32 SOffset=s3:B32", isa.Inst{Format: 4 | 7<<4, IdxEn: true, SLC: true}},
	{gfx8, "image_load v[0:2], v4, s[8:15] dmask:0x7 da d16", "Dst=v[0:2]:B32 Addr=v4:B32 Resource=s[8:15]:B32", isa.Inst{Image: isa.ImageFields{DMask: 7, DA: true, D16: true}}},
	{gfx9, "image_load v[0:2], v4, s[8:15] dmask:0x7 tfe d16", "Dst=v[0:2]:B32 Addr=v4:B32 Resource=s[8:15]:B32", isa.Inst{TFE: true, Image: isa.ImageFields{DMask: 7, D16: true}}},
	{gfx10, "image_sample_l v0, [v4, v9, v2], s[8:15], s[16:19] dmask:0x2 dim:SQ_RSRC_IMG_2D", "Dst=v0:B32 Addr=v[4:6]:B32 Resource=s[8:15]:B32 Sampler=s[16:19]:B32",
		isa.Inst{Image: isa.ImageFields{DMask: 2, Dim: isa.Dim2D, NSA: 1, Addrs: [12]isa.Reg{9, 2}}}},
	{gfx10, "image_atomic_cmpswap v[0:3], v4, s[8:15] dmask:0xf dim:SQ_RSRC_IMG_1D glc", "Dst=v[0:1]:B32 Addr=v4:B32 Data=v[0:3]:B32 Resource=s[8:15]:B32", isa.Inst{GLC: true, Image: isa.ImageFields{DMask: 15}}},
	{gfx10, "exp mrt1 v1, v1, v2, v2 done compr", "Src0=v1:B32 Src1=v2:B32", isa.Inst{Export: isa.ExportFields{Target: 1, Enable: 15, Compr: true, Done: true}}},
	{gfx7, "exp param2 off, v1, off, v2 vm", "Src1=v1:B32 Src3=v2:B32", isa.Inst{Export: isa.ExportFields{Target: 34, Enable: 10, VM: true}}},
}

func TestMeanings(t *testing.T) {
	for _, tg := range []target{gfx7, gfx8, gfx9, gfx10, gfx1030} {
		var texts []string
		var indices []int
		for i, m := range meanings {
			if m.target == tg {
				texts, indices = append(texts, m.text), append(indices, i)
			}
		}
		for i, l := range tg.assemble(t, texts) {
			m := meanings[indices[i]]
			if l.code == nil {
				t.Fatalf("%s: %s", m.text, l.text)
			}
			got := mustDecode(t, tg, l.code)
			if roles(got) != m.roles {
				t.Errorf("%s:\n got %s\nwant %s", m.text, roles(got), m.roles)
			}
			want := m.fields
			want.Op, want.Encoding, want.Arch, want.Wave, want.Size, want.Args = got.Op, got.Encoding, tg.arch, tg.wave, uint8(len(l.code)), got.Args
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", m.text, diff)
			}
		}
	}
}

func TestDecodeIsLenient(t *testing.T) {
	tests := []struct {
		name string
		code []byte
		want string
	}{
		{"range into VCC", dwords(0xf4281a04, 0xfa0000b0), "s_buffer_load_dwordx4 s[104:107], s[8:11], 0xb0"},
		{"unaligned pair", dwords(0xbe810403), "s_mov_b64 s[1:2], s[3:4]"},
		{"bits of an unused source", dwords(0xd5030001, 0x07fe0702), "v_add_f32_e64 v1, v2, v3"},
		{"modifier on an integer", dwords(0xd5250001, 0x20020702), "v_add_nc_u32_e64 v1, -v2, v3"},
		{"literal that could be inline", dwords(0xbe8003ff, 1), "s_mov_b32 s0, lit(0x1)"},
	}
	for _, test := range tests {
		if got := mustDecode(t, gfx1030, test.code).String(); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	tests := []struct {
		target
		code    []byte
		err     error
		size    int
		message string
	}{
		{gfx10, nil, isa.ErrTruncated, 0, "0 bytes are left"},
		{gfx10, dwords(0xd5030001), isa.ErrTruncated, 8, "4 bytes are left of a VOP3 instruction's 8"},
		{gfx10, dwords(0xbe8003ff), isa.ErrTruncated, 8, "SOP1"},
		{gfx10, dwords(0xf090020a, 0x00820004), isa.ErrTruncated, 12, "MIMG"},
		{gfx10, dwords(0xffffffff), isa.ErrUnknownOpcode, 0, "0xffffffff is in no encoding"},
		{gfx10, dwords(0xbe80ff00), isa.ErrUnknownOpcode, 4, "SOP1 has no opcode 255"},
		{gfx10, dwords(0xbe80ffff, 0), isa.ErrUnknownOpcode, 8, "(0xbe80ffff 0x00000000)"},
		{gfx10, dwords(0xf1fc0005, 0, 0, 0), isa.ErrUnknownOpcode, 16, "MIMG"},
		{gfx1030, dwords(0x3e020702), isa.ErrUnknownOpcode, 4, "VOP2 has no opcode 31"}, // v_mac_f32
		{gfx10, dwords(0x7e0034ff), isa.ErrTruncated, 8, "VOP1"},
		{gfx10, dwords(0x7ffe3500), isa.ErrInvalid, 4, "v_floor_f64 cannot have 511 in its vdst field"},
		{gfx10, dwords(0xbeff0400), isa.ErrInvalid, 4, "sdst"},
		{gfx8, dwords(0xbee50100), isa.ErrInvalid, 4, "sdst"}, // s101 and flat_scratch_lo
		{gfx10, dwords(0xbe8003d1), isa.ErrInvalid, 4, "209 in its src0"},
		{gfx9, dwords(0xd1010001, 0x000206ff, 0), isa.ErrInvalid, 8, "255 in its src0"},
		{gfx10, dwords(0xd4010080, 0x00020702), isa.ErrInvalid, 8, "128 in its sdst"},
		{gfx10, dwords(0x7e0002f9, 0x00070600), isa.ErrInvalid, 8, "src0_sel"},
		{gfx10, dwords(0x7e0002f9, 0x00061e00), isa.ErrInvalid, 8, "dst_unused"},
		{gfx10, dwords(0xf0880112, 0, 0), isa.ErrInvalid, 12, "nsa"}, // nine addresses
		{gfx10, dwords(0xf0040138, 0), isa.ErrInvalid, 8, "image_load_mip cannot have 7 in its dim"},
		{gfx7, dwords(0xc00000ff, 0x40000000), isa.ErrInvalid, 8, "offset"},
	}
	for _, test := range tests {
		inst := isa.Inst{Op: isa.SNop}
		err := isa.Decode(test.arch, test.wave, test.code, &inst)
		e, ok := errors.AsType[*isa.DecodeError](err)
		if !ok || !errors.Is(err, test.err) || e.Size != test.size || !strings.Contains(err.Error(), test.message) || inst != (isa.Inst{}) {
			t.Errorf("% x: got %v, %#v; want %v with size %d and %q", test.code, inst, err, test.err, test.size, test.message)
		}
	}
	for _, tg := range []target{{0, isa.Wave64}, {99, isa.Wave64}, {isa.GFX900, isa.Wave32}, {isa.GFX1030, 0}} {
		if err := isa.Decode(tg.arch, tg.wave, dwords(0xbf810000), new(isa.Inst)); err == nil {
			t.Errorf("Decode accepts %v", tg)
		}
	}
}

func TestEncodeErrors(t *testing.T) {
	add, load := dwords(0xd5030001, 0x00020702), dwords(0xdc308000, 0x017d0002)
	literal := func(v uint32) isa.Operand { return isa.Operand{Kind: isa.Literal, Value: v} }
	tests := []struct {
		code    []byte
		change  func(*isa.Inst)
		message string
	}{
		{add, func(i *isa.Inst) { i.Encoding = isa.DS }, "has no v_add_f32 in the DS encoding"},
		{add, func(i *isa.Inst) { i.Op = isa.NumOps }, "has no Op("},
		{add, func(i *isa.Inst) { i.Args[isa.Src0], i.Args[isa.Src1] = literal(100), literal(200) }, "its Src0"},
		{add, func(i *isa.Inst) { i.Args[isa.Src0] = isa.Operand{Kind: isa.InlineInt, Value: 65} }, "no such Src0"},
		{add, func(i *isa.Inst) { i.Args[isa.Src0] = isa.Operand{Kind: isa.Scalar, Reg: isa.FlatScratchLo} }, "no such Src0"},
		{add, func(i *isa.Inst) { i.Args[isa.Src2] = i.Args[isa.Src0] }, "its Src2"},
		{add, func(i *isa.Inst) { i.Args[isa.Dst].Kind = isa.Scalar }, "its Dst"},
		{add, func(i *isa.Inst) { i.Encoding, i.Args[isa.Src0].Neg = isa.VOP2, true }, "its Src0"},
		{add, func(i *isa.Inst) { i.GLC = true }, "its modifiers"},
		{load, func(i *isa.Inst) { i.Offset = 2048 }, "its modifiers"},
		{load, func(i *isa.Inst) { i.Args[isa.Addr].Reg = 255 }, "vaddr"},
	}
	for _, test := range tests {
		inst := mustDecode(t, gfx1030, test.code)
		test.change(&inst)
		got, err := isa.Encode([]byte{1}, &inst)
		if err == nil || !strings.Contains(err.Error(), test.message) || !slices.Equal(got, []byte{1}) {
			t.Errorf("%v: got % x, %v; want an error with %q", inst, got, err, test.message)
		}
	}
}

func TestAddrReg(t *testing.T) {
	tests := []struct {
		target
		code []byte
		want []isa.Reg
	}{
		{gfx10, dwords(0xf090020a, 0x00820004, 0x00000209), []isa.Reg{4, 9, 2}},
		{gfx9, dwords(0xf0900200, 0x008200fd), []isa.Reg{253, 254, 255}},
		{gfx9, dwords(0xbf810000), nil},
	}
	for _, test := range tests {
		inst := mustDecode(t, test.target, test.code)
		var got []isa.Reg
		for i := -1; i < 20; i++ {
			if reg, ok := inst.AddrReg(i); ok {
				got = append(got, reg)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%v: address registers %v, want %v", inst, got, test.want)
		}
	}
}

func TestDecodeAndAppendDoNotAllocate(t *testing.T) {
	samples := gfx10.samples(t)
	text, printed := make([]byte, 0, 256), new(isa.Inst)
	// The count is for the whole process. One of ours would recur in every run.
	allocations := testing.AllocsPerRun(20, func() {
		for _, s := range samples {
			var inst isa.Inst
			if err := isa.Decode(gfx10.arch, gfx10.wave, s.code, &inst); err != nil {
				t.Fatal(err)
			}
			*printed = inst
			text = printed.Append(text[:0])
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations for %d instructions", allocations, len(samples))
	}
}
