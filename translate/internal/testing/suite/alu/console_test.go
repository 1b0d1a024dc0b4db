package alu

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// TestPS4ProResults has the results that are reported from a console, and then those that shadPS4's tests expect.
func TestPS4ProResults(t *testing.T) {
	t.Parallel()
	const one, halves = 0x3c00, 0x51803800
	signs := func(neg ...isa.Role) func(*isa.Inst) {
		return func(inst *isa.Inst) {
			for _, role := range neg {
				inst.Args[role].Neg = true
			}
		}
	}
	clamp := func(inst *isa.Inst) { inst.Clamp = true }
	pick := func(low, high uint8) func(*isa.Inst) {
		return func(inst *isa.Inst) { inst.OpSel, inst.OpSelHi = low, high }
	}
	inverse2Pi := func(high uint8) func(*isa.Inst) {
		return func(inst *isa.Inst) {
			inst.Args[isa.Src1], inst.OpSelHi = isa.Operand{Kind: isa.InlineFloat, Value: 0x3e22f983}, high
		}
	}
	// The result goes over the first source.
	cases := []struct {
		op   isa.Op
		in   [3]uint32
		edit func(*isa.Inst)
		want uint32
	}{
		{isa.VAddF16, [3]uint32{one, one}, clamp, one},
		{isa.VAddF16, [3]uint32{one, one}, signs(isa.Src0, isa.Src1), 0xc000},
		{isa.VSubF16, [3]uint32{0, one}, signs(), 0xbc00},
		{isa.VMadMixF32, [3]uint32{0x40000000, 0x40400000, 0x40800000}, pick(0, 0), 0x41200000},
		{isa.VMadMixF32, [3]uint32{halves, halves, 0x40800000}, pick(1, 3), 0x41d00000},

		{isa.VLshrrevB16, [3]uint32{0xfffffff2, 0x88881000}, pick(0, 0), 0xffff0400},
		{isa.VLshrrevB16, [3]uint32{0xfffffff2, 0x88881000}, pick(8, 0), 0x0400fff2},
		{isa.VLshrrevB16, [3]uint32{0xfffffff2, 0x88881000}, pick(2, 0), 0xffff2222},
		{isa.VAdd3U32, [3]uint32{0, 1, 2}, signs(isa.Src0), 0x80000003},
		{isa.VAdd3U32, [3]uint32{2e9, 2e9, 2e9}, clamp, 0x65a0bc00},
		{isa.VOr3B32, [3]uint32{0x80000001, 2, 4}, func(inst *isa.Inst) { inst.Args[isa.Src0].Abs, inst.OMod = true, isa.OModMul2 }, 7},
		{isa.VAndOrB32, [3]uint32{3, 6, 8}, signs(isa.Src2), 0x8000000a},
		{isa.VPkAddF16, [3]uint32{}, inverse2Pi(3), 0x00003118},
		{isa.VPkAddF16, [3]uint32{}, inverse2Pi(0), 0x31183118},
		// Code for the first PS4 runs on the Pro, and counts on this clearing the other half.
		{isa.VCvtF16F32, [3]uint32{0x3f800000}, signs(), one},
	}
	vgpr := func(r isa.Reg) isa.Operand { return isa.Operand{Kind: isa.Vector, Reg: r} }
	code := kit.GFX700.Assemble(t, "v_mov_b32 v8, s0\nv_mov_b32 v9, s1").Image
	load := kit.GFX700.Assemble(t, "flat_load_dwordx3 v[4:6], v[8:9]\ns_waitcnt 0").Image
	store := kit.GFX700.Assemble(t, "flat_store_dword v[8:9], v4\nv_add_i32 v8, vcc, 12, v8").Image
	var words []uint32
	for _, c := range cases {
		form, ok := c.op.Form(isa.PS4Pro, isa.Wave64, isa.VOP3)
		if !ok {
			form, _ = c.op.Form(isa.PS4Pro, isa.Wave64, isa.VOP3P)
		}
		inst := form.Template
		for n, role := range []isa.Role{isa.Src0, isa.Src1, isa.Src2} {
			if inst.Args[role].Kind != isa.None {
				inst.Args[role] = vgpr(4 + isa.Reg(n))
			}
		}
		inst.Args[isa.Dst] = vgpr(4)
		c.edit(&inst)
		code, words = slices.Concat(code, load, kit.PS4Pro.Encode(t, []isa.Inst{inst}).Image, store), append(words, c.in[:]...)
	}
	p := kit.PS4Pro.Raw(append(code, kit.GFX700.Assemble(t, "s_endpgm").Image...), kit.Group(1, 1, 1))
	outcome := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "data", Words: words}}})
	for i, c := range cases {
		if got := outcome.Buffers["data"][3*i]; got != c.want {
			t.Errorf("case %d, %v of %#x: got %#x, want %#x", i, c.op, c.in, got, c.want)
		}
	}
	if !slices.ContainsFunc(outcome.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnUnconfirmed }) {
		t.Error("there is no warning that the operations are in no manual")
	}
}
