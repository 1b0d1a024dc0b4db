package state

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// warns reports whether a program draws a warning of a kind that has some text.
func warns(t *testing.T, p *program.Program, kind reflection.WarningKind, text string) bool {
	t.Helper()
	result, err := translate.Translate(p, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(result.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == kind && strings.Contains(w.Message, text) })
}

// storeV1 writes v1 to the address in s[0:1].
const storeV1 = "\nv_mov_b32 v2, s0\nv_mov_b32 v3, s1\nflat_store_dword v[2:3], v1\ns_endpgm"

func TestFP16Overflow(t *testing.T) {
	const set, infinity, largest = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1\n", 0x7c00, 0x7bff
	for _, c := range []struct {
		kit.Target
		atEntry bool
		before  string
		want    uint32
	}{
		{kit.GFX900, false, "", infinity}, {kit.GFX900, true, "", largest}, {kit.GFX1030W32, true, "", largest},
		{kit.GFX900, false, set, largest},
		{kit.GFX803, false, set, infinity}, // the bit is reserved
	} {
		p := c.Assemble(t, c.before+"v_mov_b32 v1, s2\nv_add_f16 v1, v1, v1"+storeV1, func(context *program.Context) { context.FP16Overflow = c.atEntry })
		out := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "out", Words: []uint32{0}}}, UserData: []uint32{largest}})
		if got := out.Buffers["out"][0]; got != c.want {
			t.Errorf("%+v: got %#x", c, got)
		}
	}
	p := kit.GFX803.Assemble(t, "s_endpgm", func(context *program.Context) { context.FP16Overflow = true })
	if _, err := translate.Translate(p, translate.Options{}); err == nil || !strings.Contains(err.Error(), "fp16_overflow") {
		t.Errorf("on gfx803: got %v", err)
	}
}

// Bit 27 of MODE turns VGPR indexing on for gfx9, but is DISABLE_PERF for gfx10.
func TestModeBit27(t *testing.T) {
	for tg, want := range map[kit.Target]uint32{kit.GFX900: 6, kit.GFX1030W32: 5} {
		p := tg.Assemble(t, `
			v_mov_b32 v5, 5
			v_mov_b32 v6, 6
			s_mov_b32 m0, 0x1001
			s_setreg_imm32_b32 hwreg(HW_REG_MODE, 27, 1), 1
			v_mov_b32 v1, v5
			s_setreg_imm32_b32 hwreg(HW_REG_MODE, 27, 1), 0`+storeV1)
		if got := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "out", Words: []uint32{0}}}}).Buffers["out"][0]; got != want {
			t.Errorf("%v: got %d, want %d", tg, got, want)
		}
		p = tg.Assemble(t, "s_setreg_b32 hwreg(HW_REG_MODE, 27, 1), s2\ns_endpgm")
		if got := warns(t, p, reflection.WarnMachineState, "VGPR indexing"); got != (want == 6) {
			t.Errorf("%v: with a value that is not known, warned is %v", tg, got)
		}
	}
}

// The bits are those of LLVM's description of the kernel descriptor.
func TestKernelDescriptorWarnings(t *testing.T) {
	for _, c := range []struct {
		kit.Target
		bit  int
		kind reflection.WarningKind
		text string
	}{
		{kit.GFX900, 384 + 20, reflection.WarnMachineState, "PRIV"},
		{kit.GFX900, 416 + 26, reflection.WarnMachineState, "arithmetic exception"},
		{kit.GFX803, 384 + 26, reflection.WarnUnconfirmed, "bit 410"},
		{kit.GFX900, 448 + 10, reflection.WarnUnconfirmed, "bit 458"},
		{kit.GFX1030W64, 464, reflection.WarnUnconfirmed, "bit 464"},
	} {
		p := c.Assemble(t, "s_endpgm")
		if p.Kernel = new(program.Kernel); warns(t, p, c.kind, "") {
			t.Errorf("%v: a descriptor of zeros draws a warning", c.Target)
		}
		if p.Kernel.Descriptor[c.bit/32] = 1 << (c.bit % 32); !warns(t, p, c.kind, c.text) {
			t.Errorf("%+v: no warning", c)
		}
	}
}

// LLVM relies on unaligned buffer loads in a kernel, whatever the architecture.
func TestKernelsRunUnaligned(t *testing.T) {
	module := func(kernel *program.Kernel, mode program.Alignment) []uint32 {
		p := kit.GFX803.Assemble(t, `
			s_mov_b64 s[20:21], 0x10000
			s_mov_b32 s22, 64
			s_mov_b32 s23, 0x27000
			buffer_load_dword v1, v0, s[20:23], 0 offen
			buffer_store_dword v1, off, s[20:23], 32
			s_endpgm`, func(context *program.Context) { context.Alignment = mode })
		p.Kernel = kernel
		result, err := translate.Translate(p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return result.Words
	}
	kernel := new(program.Kernel)
	if omitted := module(kernel, ""); !slices.Equal(omitted, module(kernel, program.Unaligned)) || slices.Equal(omitted, module(kernel, program.AlignDword)) {
		t.Error("a kernel without an alignment mode does not run unaligned")
	}
}

func TestIllegalInstructions(t *testing.T) {
	for _, c := range []struct {
		kit.Target
		code, refusal string
	}{
		{kit.GFX700, ".long 0xd28d0001, 0x02050500", "bit 16 of VOP3 is reserved"},
		{kit.GFX1030W64, ".long 0xbe8c04fe", "lds_direct"},
		{kit.GFX900, "s_setreg_b32 hwreg(20), s0", "no hardware register 20"},
		{kit.GFX1010W32, "s_getreg_b32 s0, hwreg(29)", "no hardware register 29"},
	} {
		if _, err := translate.Translate(c.Assemble(t, c.code+"\ns_endpgm", kit.LDS(512)), translate.Options{}); err == nil || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v", c.code, err)
		}
	}
	if !warns(t, kit.GFX900.Assemble(t, ".long 0xd1010001, 0x00000602"+storeV1), reflection.WarnUnconfirmed, "scalar sources") {
		t.Error("two SGPRs in one vector instruction draw no warning")
	}
}

func TestNumberFormat6(t *testing.T) {
	for tg, want := range map[kit.Target]bool{kit.GFX700: false, kit.GFX803: true, kit.GFX900: true} {
		for _, code := range []string{
			fmt.Sprintf("tbuffer_load_format_x v1, off, s[4:7], 0 format:%d", 1|6<<4),
			fmt.Sprintf("s_mov_b32 s7, %#x\nbuffer_load_format_x v1, off, s[4:7], 0", 0xfac|6<<12|1<<15),
		} {
			if got := warns(t, tg.Assemble(t, code+storeV1), reflection.WarnUnconfirmed, "number format 6"); got != want {
				t.Errorf("%v: %s: warned is %v", tg, code, got)
			}
		}
	}
}

func TestBufferDescriptorWarnings(t *testing.T) {
	for bit, want := range map[int]bool{0: false, 120: false, 122: true, 127: true} {
		p := kit.GFX700.Assemble(t, fmt.Sprintf("s_mov_b32 s7, %#x\nbuffer_load_dword v1, off, s[4:7], 0", uint32(0x27000|1<<(bit%32)))+storeV1)
		if got := warns(t, p, reflection.WarnUnconfirmed, "plain buffer"); got != want {
			t.Errorf("bit %d: warned is %v", bit, got)
		}
	}
}

// The counter has four bits and is compared with six, so a wait for 16 waits for nothing.
func TestLargeScalarCount(t *testing.T) {
	module := func(wait string) []uint32 {
		result, err := translate.Translate(kit.GFX1010W32.Assemble(t, `
			s_store_dword s4, s[0:1], 0 glc
			`+wait+`
			s_load_dword s5, s[2:3], 0 glc
			s_store_dword s5, s[0:1], 4 glc
			s_endpgm`), translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return result.Words
	}
	if large := module("s_waitcnt lgkmcnt(16)"); !slices.Equal(large, module("s_nop 0")) || slices.Equal(large, module("s_waitcnt lgkmcnt(0)")) {
		t.Error("lgkmcnt(16) is taken for a fence, or lgkmcnt(0) for none")
	}
}
