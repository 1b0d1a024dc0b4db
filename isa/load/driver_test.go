package load_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
)

const (
	pal, mesa, noOS = "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d", "amdgcn--"
	// These pick PAL's other forms of metadata: version 3, and the list of registers that came before MessagePack.
	palVersion3 = "!amdgpu.pal.metadata.msgpack = !{!0}\n" + `!0 = !{!"\82\B0amdpal.pipelines\91\80\AEamdpal.version\92\03\00"}`
	palList     = "!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 268435456, i32 1}"
)

// function starts with s_sleep, or with the wait that LLVM puts first where there is a caller.
func function(convention, name string) string {
	return fmt.Sprintf("define amdgpu_%s void @%s() {\n call void @llvm.amdgcn.s.sleep(i32 7)\n ret void\n}\n", convention, name)
}

func driverObject(t *testing.T, triple, cpu string, wave isa.Wave, text string) string {
	return build(t, "llc", "-mtriple="+triple, "-mcpu="+cpu, fmt.Sprint("-mattr=+wavefrontsize", uint32(wave)), "-filetype=obj", write(t, t.TempDir(), "f.ll", text))
}

func wantFirstInstruction(t *testing.T, p *program.Program) {
	t.Helper()
	var inst isa.Inst
	if err := isa.Decode(p.Context.Arch, p.Context.Wave, p.Image[p.Entry:][:p.CodeBytes], &inst); err != nil || inst.Op != isa.SSleep && inst.Op != isa.SWaitcnt {
		t.Errorf("the code starts with %v (%v)", &inst, err)
	}
}

func TestDriverObjects(t *testing.T) {
	const noWave, noRegisters, noArguments = "its wave size", "all the registers", "where the driver puts its arguments"
	for _, c := range []struct {
		triple, metadata, convention, cpu string
		wave                              isa.Wave
		stage                             program.Stage
		// lacks is in the refusal when there are no options.
		lacks string
	}{
		{pal, "", "cs", "gfx1030", 32, program.StageCompute, ""},
		{pal, "", "cs", "gfx1030", 64, program.StageCompute, ""},
		{pal, "", "ps", "gfx1030", 32, program.StagePixel, noRegisters},
		{pal, "", "vs", "gfx1030", 32, program.StageVertex, noRegisters},
		{pal, "", "gs", "gfx1030", 32, program.StagePrimitive, noRegisters},
		{pal, "", "hs", "gfx1030", 32, program.StageTessellation, noRegisters},
		{pal, "", "es", "gfx803", 64, program.StageGeometry, noRegisters},
		{pal, "", "ls", "gfx803", 64, program.StageTessellation, noRegisters},
		{pal, "", "gfx", "gfx1030", 32, program.StageCompute, noWave},
		{pal, "", "kernel", "gfx1030", 32, program.StageCompute, noWave},
		{pal, "", "kernel", "gfx900", 64, program.StageCompute, noArguments},
		{pal, palVersion3, "cs", "gfx1030", 32, program.StageCompute, noWave},
		{pal, palVersion3, "ps", "gfx900", 64, program.StagePixel, noRegisters},
		{pal, palList, "cs", "gfx1030", 32, program.StageCompute, ""},
		{pal, palList, "ps", "gfx700", 64, program.StagePixel, noRegisters},
		{mesa, "", "kernel", "gfx1030", 32, program.StageCompute, noArguments},
		{mesa, "", "kernel", "gfx700", 64, program.StageCompute, noArguments},
		{mesa, "", "cs", "gfx1030", 32, program.StageCompute, noWave},
		{mesa, "", "cs", "gfx900", 64, program.StageCompute, ""},
		{mesa, "", "ps", "gfx900", 64, program.StagePixel, noRegisters},
		{noOS, "", "kernel", "gfx1030", 32, program.StageCompute, noWave},
		{noOS, "", "kernel", "gfx700", 64, program.StageCompute, noArguments},
		{noOS, "", "vs", "gfx700", 64, program.StageVertex, noRegisters},
	} {
		t.Run(fmt.Sprint(c.triple, "/", c.convention, "/", c.cpu), func(t *testing.T) {
			path := driverObject(t, c.triple, c.cpu, c.wave, function(c.convention, "f")+c.metadata)
			e, err := load.One(load.File(path, load.Options{}), "", "")
			switch refused, ok := errors.AsType[*load.StateError](err); {
			case c.lacks != "" && ok:
				wantError(t, err, map[bool]string{true: "PAL", false: "Mesa"}[c.triple == pal]+" object, which does not tell "+c.lacks)
				wantFirstInstruction(t, refused.Code)
			case c.lacks != "" || err != nil:
				t.Fatalf("got %v, want the lack of %q", err, c.lacks)
			case e.Program.Context.Wave != c.wave || e.Program.Context.Stage != c.stage || !e.Assumed:
				t.Errorf("%+v", e.Program.Context)
			}

			// Options supply what the object does not tell.
			o := load.Options{Stage: c.stage}
			if c.lacks == noWave {
				o.Wave = c.wave
			}
			p := one(t, path, "f", o).Program
			if wantFirstInstruction(t, p); p.Context.Wave != c.wave || p.Context.Stage != c.stage || len(p.Functions) != 1 || p.Functions[0] != p.Entry {
				t.Errorf("%+v with the functions %v", p.Context, p.Functions)
			}

			// So does a context.
			context := write(t, t.TempDir(), "f.json", fmt.Sprintf(`{"arch": %q, "stage": "compute", "wave": %d, "user_sgprs": 3}`, c.cpu, c.wave))
			e = one(t, path, "f", load.Options{Contexts: []string{context}})
			if wantFirstInstruction(t, e.Program); e.Assumed || e.Program.Context.UserSGPRs != 3 {
				t.Errorf("%+v", e.Program.Context)
			}
		})
	}
}

func TestDriverObjectOutranksAGuess(t *testing.T) {
	path := driverObject(t, pal, "gfx1030", 32, function("cs", "f"))
	// LLVM keeps subnormals unless told not to, and leaves IEEE mode off in shaders.
	if c := one(t, path, "", load.Options{}).Program.Context; c.FloatMode.Denormals32() != program.KeepDenormals || c.IEEE || !c.DX10Clamp {
		t.Errorf("%+v", c)
	}
	for _, o := range []load.Options{{Wave: isa.Wave64}, {Stage: program.StagePixel}} {
		_, err := load.One(load.File(path, o), "", "")
		wantError(t, err, "the file is for gfx1030 (compute, wave32)")
	}
	context := write(t, t.TempDir(), "f.json", `{"arch": "gfx1030", "stage": "compute"}`)
	_, err := load.One(load.File(path, load.Options{Contexts: []string{context}}), "", "")
	wantError(t, err, "has waves of 64, but the PAL object is for waves of 32")
}

func TestEachFunctionHasItsOwnStage(t *testing.T) {
	const centroid = `define amdgpu_ps float @p(<2 x float> %sample, <2 x float> %centre, <2 x float> %centroid) {
		%i = extractelement <2 x float> %centroid, i32 0
		ret float %i
	}
	`
	for _, triple := range []string{pal, mesa} {
		path := driverObject(t, triple, "gfx900", 64, function("vs", "v")+centroid+function("cs", "c"))
		for stage, name := range map[program.Stage]string{program.StageVertex: "v", program.StagePixel: "p", program.StageCompute: "c"} {
			e := one(t, path, "", load.Options{Stage: stage})
			if pixel := e.Program.Context.Pixel; e.Name != name || pixel != nil && pixel.InputEna != program.PerspectiveCentroid {
				t.Errorf("%s: the %s shader is %s, with %+v", triple, stage, e.Name, pixel)
			}
		}
	}
}

func TestBareInstructionsOfAnyTriple(t *testing.T) {
	source := write(t, t.TempDir(), "bare.s", "s_sleep 7\ns_endpgm\n")
	for _, triple := range []string{pal, mesa, noOS} {
		wantFirstInstruction(t, one(t, build(t, "llvm-mc", "-triple="+triple, "-mcpu=gfx1030", "-filetype=obj", source), "", load.Options{}).Program)
	}
}

func TestDriverObjectsMemory(t *testing.T) {
	const shader = `@tile = addrspace(3) global [10240 x i32] poison
	define amdgpu_cs void @f(i32 %%i) {
		%%own = alloca [64 x i32], addrspace(5)
		%%at = getelementptr i32, ptr addrspace(%d) %s, i32 %%i
		store volatile i32 1, ptr addrspace(%[1]d) %%at
		ret void
	}`
	if c := one(t, driverObject(t, pal, "gfx900", 64, fmt.Sprintf(shader, 3, "@tile")), "", load.Options{}).Program.Context; c.LDSBytes != 40960 {
		t.Errorf("the LDS has %d bytes", c.LDSBytes)
	}
	_, err := load.One(load.File(driverObject(t, pal, "gfx900", 64, fmt.Sprintf(shader, 5, "%own")), load.Options{}), "", "")
	wantError(t, err, "its scratch memory")
}
