// Package kit makes small compute programs for tests and runs them on a device.
//
// Unless a [Setting] says otherwise, a program is one wave in a group, under
// the usual modes of a shader: 32-bit subnormals flushed, IEEE off, DX10_CLAMP
// on. It starts with its user data in s0 to s15, the group's ids in s16 to s18
// and the lane's ids in v0 to v2.
package kit

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// UserSGPRs is the number of user SGPRs of a program, and so the first SGPR of the group's ids.
const UserSGPRs = 16

// A Target is an architecture and a wave size.
type Target struct {
	Arch isa.Arch
	Wave isa.Wave
}

// The targets that most tests need.
var (
	GFX700     = Target{isa.GFX700, isa.Wave64}
	PS4Pro     = Target{isa.PS4Pro, isa.Wave64}
	GFX803     = Target{isa.GFX803, isa.Wave64}
	GFX900     = Target{isa.GFX900, isa.Wave64}
	GFX906     = Target{isa.GFX906, isa.Wave64}
	GFX1010W32 = Target{isa.GFX1010, isa.Wave32}
	GFX1013W64 = Target{isa.GFX1013, isa.Wave64}
	GFX1030W32 = Target{isa.GFX1030, isa.Wave32}
	GFX1030W64 = Target{isa.GFX1030, isa.Wave64}
	GFX1100W32 = Target{isa.GFX1100, isa.Wave32}
	GFX1100W64 = Target{isa.GFX1100, isa.Wave64}
	GFX1150W64 = Target{isa.GFX1150, isa.Wave64}
	GFX1200W32 = Target{isa.GFX1200, isa.Wave32}
	GFX1200W64 = Target{isa.GFX1200, isa.Wave64}
	GFX908     = Target{isa.GFX908, isa.Wave64}
	GFX90A     = Target{isa.GFX90A, isa.Wave64}
	GFX942     = Target{isa.GFX942, isa.Wave64}
)

// Archs returns the architectures on which every suite runs.
func Archs() []isa.Arch { return isa.Archs()[:isa.PS4Pro] }

// Targets returns every architecture at each of its wave sizes, by generation. The PS4 Pro
// comes first, so that a test which tries each form on the last target that has it leaves it only its own.
func Targets() []Target {
	all := []Target{PS4Pro}
	for _, arch := range Archs() {
		if arch == isa.PS4Pro {
			continue
		}
		all = append(all, Target{arch, isa.Wave64})
		if arch.Generation() >= 10 {
			all = append(all, Target{arch, isa.Wave32})
		}
	}
	return all
}

// LaterTargets returns a few targets that between them have every form of the architectures that [Targets] lacks.
// Those share most meanings with the others, so a suite tries them only on what is their own, or in turn.
func LaterTargets() []Target {
	return []Target{GFX1100W32, GFX1200W64, GFX1150W64, GFX1200W32, GFX942, GFX90A, GFX908}
}

// ComputeTargets returns [Targets] and then [LaterTargets].
func ComputeTargets() []Target { return append(Targets(), LaterTargets()...) }

// ComputeArchs returns the architectures of [ComputeTargets].
func ComputeArchs() []isa.Arch {
	return slices.DeleteFunc(isa.Archs(), func(arch isa.Arch) bool {
		return !slices.ContainsFunc(ComputeTargets(), func(tg Target) bool { return tg.Arch == arch })
	})
}

// String returns a name such as "gfx1030w32".
func (tg Target) String() string { return fmt.Sprintf("%vw%d", tg.Arch, tg.Wave) }

// A Setting changes the context of a program.
type Setting func(*program.Context)

// Group sets the workgroup size.
func Group(x, y, z uint32) Setting {
	return func(c *program.Context) { c.Compute.Threads = [3]uint32{x, y, z} }
}

// LDS gives each workgroup that many bytes of LDS.
func LDS(bytes uint32) Setting { return func(c *program.Context) { c.LDSBytes = bytes } }

// Scratch gives each lane that many bytes of scratch memory.
func Scratch(bytes uint32) Setting { return func(c *program.Context) { c.ScratchBytes = bytes } }

// Modes sets the MODE register. From generation 12 it has neither of the two bits.
func Modes(floats program.FloatMode, ieee, dx10Clamp bool) Setting {
	return func(c *program.Context) {
		if c.FloatMode = floats; c.Arch.Generation() < 12 {
			c.IEEE, c.DX10Clamp = ieee, dx10Clamp
		}
	}
}

// Raw makes a compute program of machine code.
func (tg Target) Raw(code []byte, settings ...Setting) *program.Program {
	p := &program.Program{Name: "test", Image: code, Context: program.Context{
		Arch: tg.Arch, Stage: program.StageCompute, Wave: tg.Wave,
		UserSGPRs: UserSGPRs, VGPRs: 256, FloatMode: program.DefaultFloatMode, DX10Clamp: true,
		Compute: &program.Compute{
			Threads: [3]uint32{uint32(tg.Wave), 1, 1}, GroupIDs: [3]bool{true, true, true}, ThreadIDComponents: 3,
		},
	}}
	for _, set := range settings {
		set(&p.Context)
	}
	return p
}

// Assemble makes a program of assembly text, which may have labels, macros and
// data, and must end the program itself. The symbol WAVE is the wave size.
// Without llvm-mc it calls [testenv.Skip].
func (tg Target) Assemble(t testing.TB, text string, settings ...Setting) *program.Program {
	t.Helper()
	processor := tg.Arch
	if processor == isa.PS4Pro {
		processor = isa.GFX700 // LLVM has nothing nearer.
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "llvm-mc-22", "llvm-mc"),
		"-triple=amdgcn", "-filetype=obj", "-o", "-", "-mcpu="+processor.String(),
		fmt.Sprint("-mattr=+wavefrontsize", tg.Wave), fmt.Sprint("--defsym=WAVE=", tg.Wave))
	var object, diagnostics bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(text+"\n"), &object, &diagnostics
	if err := cmd.Run(); err != nil {
		t.Fatalf("llvm-mc for %v: %v\n%s", tg, err, &diagnostics)
	}
	file, err := elf.NewFile(bytes.NewReader(object.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	if file.Section(".rel.text") != nil || file.Section(".rela.text") != nil {
		t.Fatal("the assembly needs relocations; write an address as the difference of two labels")
	}
	code, err := file.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	return tg.Raw(code, settings...)
}

// Encode makes a program of instructions, giving each the target's architecture and wave size.
func (tg Target) Encode(t testing.TB, insts []isa.Inst, settings ...Setting) *program.Program {
	t.Helper()
	var code []byte
	for _, inst := range insts {
		inst.Arch, inst.Wave = tg.Arch, tg.Wave
		var err error
		if code, err = isa.Encode(code, &inst); err != nil {
			t.Fatal(err)
		}
	}
	return tg.Raw(code, settings...)
}
