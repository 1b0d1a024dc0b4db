package load_test

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
)

func Example() {
	for e := range load.File("../../testdata/kernels/saxpy/gfx1030.hsaco", load.Options{}) {
		if e.Err != nil {
			fmt.Println(e.Err)
			continue
		}
		fmt.Println(e.Name, e.Target, e.Program.Context.Wave, e.Program.Kernel.Args[2].Kind)
	}
	// Output: saxpy gfx1030 32 by_value
}

// What is read from descriptors and metadata must be what llvm-readelf prints.
func TestCorpusAgreesWithLLVM(t *testing.T) {
	kernels, err := corpus.Kernels(testenv.Testdata("kernels"))
	if err != nil {
		t.Fatal(err)
	}
	var paths, got []string
	for _, k := range kernels {
		for target := range k.Targets {
			if target == "gfx950" {
				continue
			}
			paths = append(paths, k.Dir+"/"+target+".hsaco")
			p := one(t, paths[len(paths)-1], k.Name, load.Options{}).Program
			if p.Kernel.CodeObjectVersion != k.Version {
				t.Errorf("%s %s has version %d, want %d", k.Name, target, p.Kernel.CodeObjectVersion, k.Version)
			}
			got = append(got, asReadelf(p)...)
		}
	}
	pattern := regexp.MustCompile(`(?m)[0-9a-f]{16} +\d+ FUNC +GLOBAL|` +
		`\.(offset|size|value_kind|pointee_align|\w+_segment_(fixed_)?size|max_flat_workgroup_size|wavefront_size): +\w+$`)
	want := pattern.FindAllString(llvm(t, "llvm-readelf", append([]string{"--dyn-syms", "--notes"}, paths...)...), -1)
	for i := range want {
		want[i] = strings.Join(strings.Fields(want[i]), " ")
	}
	// A function that clang leaves beside a kernel is a global symbol too.
	want = slices.DeleteFunc(want, func(line string) bool { return strings.Contains(line, "FUNC") && !slices.Contains(got, line) })
	if diff := cmp.Diff(want, got); diff != "" || len(paths) < 300 {
		t.Errorf("over %d files:\n%.2000s", len(paths), diff)
	}
}

func asReadelf(p *program.Program) []string {
	text := fmt.Sprintf("%016x %d FUNC GLOBAL\n", p.Entry, p.CodeBytes)
	for _, a := range p.Kernel.Args {
		text += fmt.Sprintf(".offset: %d\n", a.Offset)
		if a.PointeeAlign != 0 {
			text += fmt.Sprintf(".pointee_align: %d\n", a.PointeeAlign)
		}
		text += fmt.Sprintf(".size: %d\n.value_kind: %s\n", a.Size, a.Kind)
	}
	text += fmt.Sprintf(".group_segment_fixed_size: %d\n.kernarg_segment_size: %d\n", p.Context.LDSBytes, p.Kernel.KernargBytes)
	text += fmt.Sprintf(".max_flat_workgroup_size: %d\n.private_segment_fixed_size: %d\n", p.Kernel.MaxGroupSize, p.Context.ScratchBytes)
	return strings.Split(text+fmt.Sprintf(".wavefront_size: %d", p.Context.Wave), "\n")
}

func TestDescriptorAndRelocations(t *testing.T) {
	relocatable := assemble(t, "gfx1030", "testdata/data.s", "-mattr=+wavefrontsize64")
	for name, path := range map[string]string{"relocatable": relocatable, "linked": build(t, "ld.lld", "-shared", relocatable)} {
		t.Run(name, func(t *testing.T) {
			p := one(t, path, "start", load.Options{}).Program
			checkDescriptor(t, p)
			checkAddresses(t, p)
		})
	}
}

func checkDescriptor(t *testing.T, p *program.Program) {
	want := program.Context{
		Arch: isa.GFX1030, Stage: program.StageCompute, Wave: isa.Wave64, UserSGPRs: 4, VGPRs: 12, SharedVGPRs: 16,
		FloatMode: 0xd3, DX10Clamp: true, LDSBytes: 260, ScratchBytes: 48,
		Compute: &program.Compute{GroupIDs: [3]bool{false, false, true}, GroupInfo: true, ThreadIDComponents: 2},
	}
	kernel := &program.Kernel{CodeObjectVersion: 6, KernargBytes: 24, UserSGPRs: program.DispatchPtr | program.KernargPtr, ScratchWaveOffset: true}
	// The entry's offset differs between the objects.
	kernel.Descriptor = [16]uint32{260, 48, 24, 4: p.Kernel.Descriptor[4], p.Kernel.Descriptor[5], 11: 2, 0xe02d3002, 0xe09, 10}
	if diff := cmp.Diff(want, p.Context) + cmp.Diff(kernel, p.Kernel); diff != "" {
		t.Error(diff)
	}
	if p.CodeBytes != 44 || !slices.Equal(p.Functions, []uint32{p.Entry + 44}) {
		t.Errorf("%d bytes of code from %#x, and functions at %#x", p.CodeBytes, p.Entry, p.Functions)
	}
}

// checkAddresses follows testdata/data.s as the hardware would.
func checkAddresses(t *testing.T, p *program.Program) {
	pcRelative := func(getpc uint32) int64 {
		code := p.Image[p.Entry+getpc:]
		return int64(p.Entry+getpc+4) + int64(le.Uint32(code[8:])) + int64(le.Uint32(code[16:]))<<32
	}
	pointerAt := func(offset int64) int64 {
		i := slices.IndexFunc(p.Relocations, func(r program.Relocation) bool { return int64(r.Offset) == offset })
		if i < 0 {
			t.Fatalf("no relocation at %#x among %v", offset, p.Relocations)
		}
		return p.Relocations[i].Target
	}
	pointers := pointerAt(pcRelative(20))
	if direct, held := p.Image[pcRelative(0):][:8], p.Image[pointerAt(pointers):][:6]; string(direct) != "constant" || string(held) != "nstant" {
		t.Errorf("the constant reads as %q, and through the pointer as %q", direct, held)
	}
	if !bytes.HasPrefix(p.Image[pointerAt(pointers+8):], make([]byte, 100000)) {
		t.Error("the zeroed data is missing")
	}
}

func TestUndefinedSymbolBlocksOnlyItsKernel(t *testing.T) {
	path := assemble(t, "gfx1030", "testdata/data.s", "-mattr=+wavefrontsize64", "--defsym=UNDEFINED=1")
	one(t, path, "start", load.Options{})
	_, err := load.One(load.File(path, load.Options{}), "other", "")
	wantError(t, err, `symbol "elsewhere" is not defined`)
}

func compile(t *testing.T, args ...string) string {
	source := write(t, t.TempDir(), "k.cl", `
		__attribute__((reqd_work_group_size(8, 4, 2))) kernel void fixed(global int *result) { *result = 1; }
		kernel void free(global int *p) { *p = 2; }`)
	return build(t, "clang", append(args, "-c", "-O2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx906:xnack-", "-nogpulib", source)...)
}

func TestClangObject(t *testing.T) {
	path := compile(t, "-g", "-ffunction-sections", "-cl-kernel-arg-info")
	p := one(t, path, "fixed", load.Options{}).Program
	if size := [3]uint32{8, 4, 2}; p.Context.Compute.Threads != size || p.Kernel.RequiredGroupSize != size || p.Kernel.Args[0].Name != "result" {
		t.Errorf("%+v %+v", p.Context.Compute, p.Kernel)
	}
	if e := one(t, path, "free", load.Options{}); e.Target != "gfx906:xnack-" || e.Program.Context.Compute.Threads != [3]uint32{} {
		t.Errorf("%s %+v", e.Target, e.Program.Context.Compute)
	}
	_, err := load.One(load.File(path, load.Options{}), "", "")
	wantError(t, err, "several programs\nkernels:\n  fixed\n  free")
	_, err = load.One(load.File(path, load.Options{}), "absent", "")
	wantError(t, err, "no kernel is named \"absent\"\nkernels:\n  fixed")
	_, err = load.One(load.File(path, load.Options{Arch: isa.GFX700}), "", "")
	wantError(t, err, "the file is for gfx906:xnack-")
	_, err = load.One(load.File(compile(t, "-emit-llvm"), load.Options{}), "", "")
	wantError(t, err, "LLVM bitcode")
}

func TestBareInstructions(t *testing.T) {
	source := write(t, t.TempDir(), "bare.s", "s_nop 1\ns_endpgm\n")
	e := one(t, assemble(t, "gfx1013", source), "", load.Options{Wave: isa.Wave32})
	p := e.Program
	if !e.Assumed || p.Context.Arch != isa.GFX1013 || p.Context.Wave != isa.Wave32 || string(p.Image[p.Entry:][:p.CodeBytes]) != "\x01\x00\x80\xbf\x00\x00\x81\xbf" {
		t.Errorf("%+v", p)
	}
}

func TestEveryProcessorHasLLVMsName(t *testing.T) {
	source := write(t, t.TempDir(), "bare.s", "s_nop 0\n")
	help := llvm(t, "llvm-mc", "-triple=amdgcn", "-mcpu=help", source)
	names := regexp.MustCompile(`Select the (gfx\S+) processor`).FindAllStringSubmatch(help, -1)
	for _, name := range names {
		for e := range load.File(assemble(t, name[1], source), load.Options{}) {
			if e.Target != name[1] {
				t.Errorf("%s loads as %q: %v", name[1], e.Target, e.Err)
			}
		}
	}
	if len(names) < 40 {
		t.Errorf("llvm-mc names only %d processors", len(names))
	}
}

func TestUnsupportedArchitectureIsTyped(t *testing.T) {
	_, err := load.One(load.File(saxpy("gfx950"), load.Options{}), "", "")
	if e, ok := errors.AsType[*isa.ArchError](err); !ok || !e.Unsupported || e.Name != "gfx950" {
		t.Error(err)
	}
}

func TestDamagedObjects(t *testing.T) {
	whole := read(t, saxpy("gfx900"))
	for size := 4; size < len(whole); size++ {
		_, err := load.One(load.Bytes("cut", whole[:size], load.Options{}), "", "")
		wantError(t, err, "truncated")
	}
	section := func(data []byte, n uint64) []byte { return data[le.Uint64(data[40:])+64*n:] }
	for want, spoil := range map[string]func([]byte){
		"code object version 3": func(data []byte) { data[8] = 1 },
		"code object version 2": func(data []byte) { data[8], data[48] = 0, 0 },
		"unknown architecture":  func(data []byte) { data[48] = 0xfe },
		"past the limit":        func(data []byte) { le.PutUint64(section(data, 1)[16:], 1<<40) },
		"damaged metadata":      func(data []byte) { data[bytes.Index(data, []byte(".args"))+5] = 0xdd },
		"entry point":           func(data []byte) { data[le.Uint64(section(data, 6)[24:])+20] = 1 },
	} {
		data := slices.Clone(whole)
		spoil(data)
		_, err := load.One(load.Bytes("spoilt", data, load.Options{}), "", "")
		wantError(t, err, want)
	}
}
