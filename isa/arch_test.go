package isa_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
)

func TestParseArch(t *testing.T) {
	for name, want := range map[string]isa.Arch{
		"gfx1030": isa.GFX1030, "GFX90C": isa.GFX900, "gfx906:sramecc+:xnack-": isa.GFX906, "gfx704": isa.GFX700,
		"gfx1012": isa.GFX1011, "gfx10-3-generic": isa.GFX1030, "PS4": isa.GFX700, "ps5": isa.GFX1013, "PS4Pro": isa.PS4Pro,
		"gfx1102": isa.GFX1100, "gfx1151": isa.GFX1150, "gfx12-generic": isa.GFX1200, "gfx90a:xnack+": isa.GFX90A, "gfx9-4-generic": isa.GFX942,
	} {
		if got, err := isa.ParseArch(name); got != want || err != nil {
			t.Errorf("ParseArch(%q) = %v, %v; want %v", name, got, err, want)
		}
	}
	for name, unsupported := range map[string]bool{"gfx1250": true, "gfx950:xnack+": true, "gfx600": true, "gfx103": false, "": false} {
		_, err := isa.ParseArch(name)
		processor, _, _ := strings.Cut(name, ":")
		if e, ok := errors.AsType[*isa.ArchError](err); !ok || e.Unsupported != unsupported || !strings.Contains(err.Error(), processor) {
			t.Errorf("ParseArch(%q): %#v; want Unsupported %v", name, err, unsupported)
		}
	}
}

func TestArchText(t *testing.T) {
	text, err := json.Marshal(isa.Archs())
	if err != nil {
		t.Fatal(err)
	}
	var got []isa.Arch
	if err := json.Unmarshal(text, &got); err != nil || !slices.Equal(got, isa.Archs()) {
		t.Errorf("%s reads as %v, %v", text, got, err)
	}
	if _, err := json.Marshal(isa.Arch(0)); err == nil {
		t.Error("the zero Arch is marshalled")
	}
	if err := json.Unmarshal([]byte(`["gfx1250"]`), &got); err == nil {
		t.Error("gfx1250 is unmarshalled")
	}
}

// Each processor that LLVM knows is refused by name, or encodes the operations
// of its Arch as that does. A generic target may lack some.
func TestSiblings(t *testing.T) {
	tool := testenv.Tool(t, "llvm-mc-22", "llvm-mc")
	run := func(processor, input string) []byte {
		cmd := exec.CommandContext(t.Context(), tool, "-triple=amdgcn", "-show-encoding", "-mcpu="+processor, "-mattr=+real-true16,+wavefrontsize64")
		cmd.Stdin = strings.NewReader(input)
		out, _ := cmd.CombinedOutput() // a refusal shows in the output
		return out
	}
	names := regexp.MustCompile(`(gfx\S+) +- Select the \S+ processor`).FindAllSubmatch(run("help", ""), -1)
	if len(names) == 0 {
		t.Fatal("llvm-mc lists no processors")
	}
	encodings := regexp.MustCompile(`encoding: .*`)
	lacked := map[string]*regexp.Regexp{"gfx9-generic": regexp.MustCompile(`_mix`), "gfx9-4-generic": regexp.MustCompile(`fp8|bf8|xf32`)}
	for _, m := range names {
		name := string(m[1])
		arch, err := isa.ParseArch(name)
		if e, ok := errors.AsType[*isa.ArchError](err); ok && !e.Unsupported {
			t.Error(err)
		}
		if err != nil || name == arch.String() {
			continue
		}
		var input strings.Builder
		for form := range (target{arch, isa.Wave64}).forms() {
			if lacked[name] == nil || !lacked[name].MatchString(form.Template.Op.String()) {
				input.WriteString(form.Template.String() + "\n")
			}
		}
		got, want := encodings.FindAll(run(name, input.String()), -1), encodings.FindAll(run(arch.String(), input.String()), -1)
		if len(want) == 0 || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("%s encodes %d instructions, not as the %d of %v", name, len(got), len(want), arch)
		}
	}
}

func TestOps(t *testing.T) {
	seen := map[isa.Op]bool{}
	for _, arch := range isa.Archs() {
		for op := range arch.Ops() {
			seen[op] = true
			if got, ok := isa.LookupOp(op.String()); got != op || !ok || op.Family() == 0 || len(op.Encodings(arch)) == 0 {
				t.Errorf("%v on %v: looked up as %v, family %v, encodings %v", op, arch, got, op.Family(), op.Encodings(arch))
			}
		}
	}
	if len(seen) != isa.NumOps-1 {
		t.Errorf("%d operations, but NumOps is %d", len(seen), isa.NumOps)
	}
	for _, mnemonic := range []string{"", "v_add_f32_e32", "zzz"} {
		if op, ok := isa.LookupOp(mnemonic); ok {
			t.Errorf("LookupOp(%q) = %v", mnemonic, op)
		}
	}
	for op, want := range map[isa.Op]isa.Family{
		isa.SAndSaveexecB64: isa.FamilyScalarALU, isa.SBranch: isa.FamilyControl, isa.VCmpsxEqF32: isa.FamilyCompare,
		isa.VInterpP2F16: isa.FamilyInterpolation, isa.VFmaMixF32: isa.FamilyPacked, isa.DsRead2B32: isa.FamilyLDS,
	} {
		if op.Family() != want {
			t.Errorf("%v is in family %v, want %v", op, op.Family(), want)
		}
	}
	if got, want := isa.VMacF32.Encodings(isa.GFX1013), []isa.Encoding{isa.VOP2, isa.VOP3, isa.DPP, isa.DPP8}; !slices.Equal(got, want) {
		t.Errorf("v_mac_f32 has the encodings %v on gfx1013, want %v", got, want)
	}
	if _, ok := isa.VMacF32.Form(isa.GFX1030, isa.Wave32, isa.VOP2); ok {
		t.Error("gfx1030 has v_mac_f32")
	}
}

func TestRenamedOps(t *testing.T) {
	for _, test := range []struct {
		op       isa.Op
		arch     isa.Arch
		mnemonic string
	}{
		{isa.GlobalLoadDword, isa.GFX1100, "global_load_b32"}, {isa.GlobalLoadDword, isa.GFX942, "global_load_dword"},
		{isa.DsRead2st64B64, isa.GFX1100, "ds_load_2addr_stride64_b64"}, {isa.SAndn2SaveexecB32, isa.GFX1150, "s_and_not1_saveexec_b32"},
		{isa.VMaxF32, isa.GFX1200, "v_max_num_f32"}, {isa.BufferAtomicSminX2, isa.GFX1200, "buffer_atomic_min_i64"},
		{isa.FlatLoadSbyteD16Hi, isa.GFX1200, "flat_load_d16_hi_i8"}, {isa.VMfmaF3232x32x4bf161k, isa.GFX942, "v_mfma_f32_32x32x4_2b_bf16"},
	} {
		if op, _ := isa.LookupOp(test.mnemonic); op != test.op || test.op.Mnemonic(test.arch) != test.mnemonic {
			t.Errorf("%s is %v, and %v calls %v %s", test.mnemonic, op, test.arch, test.op, test.op.Mnemonic(test.arch))
		}
	}
}

// LLVM's assembler takes most old names as aliases, and must then agree on which operation each has become.
func TestRenamesAreLLVMsAliases(t *testing.T) {
	for _, tg := range []target{{isa.GFX1100, isa.Wave32}, {isa.GFX1200, isa.Wave32}, {isa.GFX942, isa.Wave64}} {
		var lines, mnemonics []string
		for form := range tg.forms() {
			op := form.Template.Op
			if name := op.Mnemonic(tg.arch); name != op.String() && form.Template.Encoding == op.Encodings(tg.arch)[0] {
				lines, mnemonics = append(lines, strings.Replace(form.Template.String(), name, op.String(), 1)), append(mnemonics, name)
			}
		}
		aliases := 0
		for i, l := range tg.assemble(t, lines) {
			if l.code == nil {
				continue
			}
			if aliases++; !strings.HasPrefix(l.text, mnemonics[i]) {
				t.Errorf("%v: llvm-mc takes %q for %q, not for %s", tg, lines[i], l.text, mnemonics[i])
			}
		}
		if aliases < len(lines)*3/4 {
			t.Errorf("%v: llvm-mc knows only %d of %d old names", tg, aliases, len(lines))
		}
	}
}
