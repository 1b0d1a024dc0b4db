package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

func scalarWidth(words int) (suffix, registers string) {
	if words > 1 {
		suffix = fmt.Sprint("x", words)
	}
	return suffix, fmt.Sprintf("s[32:%d]", 31+words)
}

func TestScalarLoads(t *testing.T) {
	t.Parallel()
	someGenerations(t, func(t *testing.T, tg kit.Target) {
		r := newMemoryRig(t, tg, 24, 1024)
		offset := func(group int) uint32 { return uint32(3 * group) }
		stride := func(group int) uint32 { return uint32(group % 2 * 12) }
		records := func(group int) uint32 { return [2]uint32{64, 6}[group%2] }
		r.setScalar(24, offset)
		r.setScalar(25, func(group int) uint32 { return stride(group) << 16 })
		r.setScalar(22, records)
		r.do("s_or_b32 s20, s4, 3\ns_or_b32 s21, s5, s25\ns_mov_b32 s23, 0")
		for _, words := range []int{1, 2, 4, 8, 16} {
			suffix, registers := scalarWidth(words)
			r.do("s_load_dword%s %s, s[4:5], s24", suffix, registers)
			for w := range words {
				r.expectScalar("s_load_dword"+suffix, 32+w, func(g int) uint32 { return r.memory.word(int(offset(g)&^3) + 4*w) })
			}
			r.do("s_buffer_load_dword%s %s, s[20:23], s24", suffix, registers)
			for w := range words {
				r.expectScalar("s_buffer_load_dword"+suffix, 32+w, func(g int) uint32 {
					return r.memory[:records(g)*max(stride(g), 1)].word(int(offset(g)&^3) + 4*w)
				})
			}
		}
		unit := 1
		if r.generation() == 7 {
			unit = 4
		}
		r.do("s_load_dword s32, s[4:5], 0x40")
		r.expectScalar("a constant offset", 32, func(int) uint32 { return r.memory.word(0x40 * unit) })
		if r.generation() >= 9 {
			r.do("s_add_u32 s26, s24, 16\ns_load_dword s32, s[4:5], s26 offset:-8")
			r.expectScalar("both offsets", 32, func(g int) uint32 { return r.memory.word(int(offset(g)&^3) + 8) })
		}
		r.run(optionsFor(tg, 0))
	})
}

// TestScalarWrites checks that each happens once for the wave, with no lane active.
func TestScalarWrites(t *testing.T) {
	t.Parallel()
	for _, tg := range testenv.Sample(t, 2, []kit.Target{kit.GFX900, kit.GFX1013W64}) {
		for n, family := range []string{"s", "s_buffer"} {
			r := newMemoryRig(t, tg, 1, 1024)
			base, at := [2]string{"s[4:5]", "s[20:23]"}[n], 0
			r.do("s_mov_b64 s[20:21], s[4:5]\ns_mov_b32 s22, 1020\ns_mov_b32 s23, 0")
			alone := func(data memoryBytes, text string) {
				for w := range 4 {
					r.do("s_mov_b32 s%d, %#x", 32+w, data.word(4*w))
				}
				r.do("s_mov_b64 exec, 0\n%s\ns_mov_b64 exec, -1", text)
			}
			for _, c := range atomicCases(tg.Arch, family) {
				data, words := r.noise(16), c.bytes/4
				if c.compares() {
					data.write(c.bytes, r.memory.read(at, c.bytes))
					words *= 2
				}
				_, registers := scalarWidth(words)
				alone(data, fmt.Sprintf("%s %s, %s, %d glc", c.mnemonic, registers, base, at))
				for w := range c.bytes / 4 {
					r.expectScalar(c.mnemonic, 32+w, func(int) uint32 { return r.memory.word(at + 4*w) })
				}
				r.memory.setNumber(at, c.bytes, c.apply(r.memory.number(at, c.bytes), data.number(0, c.bytes), data.number(c.bytes, c.bytes)))
				at += 8
			}
			for _, words := range []int{1, 2, 4} {
				data := r.noise(16)
				suffix, registers := scalarWidth(words)
				at = 976 + 8*words // the last runs over the end of the buffer
				alone(data, fmt.Sprintf("%s_store_dword%s %s, %s, %d\ns_dcache_wb", family, suffix, registers, base, at))
				for w := range words {
					r.memory[:1024-4*n].write(at+4*w, data.read(4*w, 4))
				}
				r.do("s_load_dword s40, s[4:5], %d glc", at)
				r.expectScalar("after a store", 40, func(int) uint32 { return r.memory.word(at) })
			}
			r.run(optionsFor(tg, n))
		}
	}
}

// TestScalarScratch sees the lanes' words in turn through FLAT_SCRATCH, and global memory through any other base.
func TestScalarScratch(t *testing.T) {
	t.Parallel()
	r := newMemoryRig(t, kit.GFX900, 1, 256)
	scratch, check := r.withScratch()
	r.do("s_mov_b32 s26, 0\ns_mov_b32 s27, %#x\ns_mov_b32 s28, 7", reflection.PrivateAperture)
	r.do("s_scratch_load_dwordx2 s[32:33], s[26:27], s28 offset:60")
	r.expectScalar("the last lane's second word", 32, func(int) uint32 { return scratch[63].word(4) })
	r.expectScalar("the first lane's third word", 33, func(int) uint32 { return scratch[0].word(8) })
	r.do("s_scratch_store_dword s28, s[26:27], 0x14\ns_mov_b32 s28, 2\ns_scratch_store_dword s28, s[4:5], s28")
	scratch[5].setNumber(0, 4, 7)
	r.memory.setNumber(128, 4, 2)
	check()
	r.run(memoryOptions...)
}

func TestClocks(t *testing.T) {
	t.Parallel()
	p := kit.GFX900.Assemble(t, `
		s_memtime s[20:21]
	wait:
		s_memrealtime s[22:23]
		s_memtime s[22:23]
		s_sub_u32 s22, s22, s20
		s_cmp_lt_u32 s22, 1000
		s_cbranch_scc1 wait
		v_lshlrev_b32 v0, 2, v0
		v_mov_b32 v1, s22
		global_store_dword v0, v1, s[0:1]
		s_endpgm`)
	outcome := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, 64)}}})
	if out := outcome.Buffers["out"]; out[0] < 1000 || slices.Max(out) != slices.Min(out) {
		t.Errorf("the lanes saw %v ticks pass, want one number of at least 1000", out)
	}
	module, err := kit.Validate(t, p, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Reading a clock once for the wave is a subgroup operation, which counts on reconvergence.
	want := []reflection.WarningKind{reflection.WarnMachineState, reflection.WarnReconvergence}
	isKind := func(w reflection.Warning, kind reflection.WarningKind) bool { return w.Kind == kind }
	if r := module.Reflection; !slices.EqualFunc(r.Warnings, want, isKind) || slices.Contains(r.Features, reflection.ShaderSubgroupClock) {
		t.Errorf("for an unknown device, got the warnings %v and the features %v", r.Warnings, r.Features)
	}
}

// TestKernelArguments copies more arguments than push constants hold, and the group's size from both its places.
func TestKernelArguments(t *testing.T) {
	t.Parallel()
	const values = 40
	kernel := &program.Kernel{
		CodeObjectVersion: 5, KernargBytes: 16 + 4*values, UserSGPRs: program.DispatchPtr | program.KernargPtr,
		Args: []program.Arg{{Size: 8, Kind: program.ArgGlobalBuffer}},
	}
	job := &runner.Job{
		Grid: [3]uint32{8, 4, 2}, Group: [3]uint32{8, 4, 2},
		Buffers: []runner.Buffer{{Name: "out", Size: 4 * (values + 4)}}, Args: []runner.Arg{{Buffer: "out"}},
	}
	var text strings.Builder
	var want []uint32
	save := func(load string, value uint32) {
		fmt.Fprintf(&text, "%s\nglobal_store_dword v0, v1, s[8:9] offset:%d\n", load, 4*len(want))
		want = append(want, value)
	}
	text.WriteString("s_load_dwordx2 s[8:9], s[2:3], 0\nv_mov_b32 v0, 0\n")
	for i := range uint32(values) {
		kernel.Args = append(kernel.Args, program.Arg{Offset: 8 + 4*i, Size: 4, Kind: program.ArgByValue})
		job.Args = append(job.Args, runner.Scalar(0x01020304*(i+1)))
		save(fmt.Sprintf("s_load_dword s10, s[2:3], %d\nv_mov_b32 v1, s10", 8+4*i), 0x01020304*(i+1))
	}
	for i, kind := range []program.ArgKind{program.ArgHiddenGroupSizeX, program.ArgHiddenGroupSizeY, program.ArgHiddenGroupSizeZ} {
		kernel.Args = append(kernel.Args, program.Arg{Offset: 8 + 4*values + 2*uint32(i), Size: 2, Kind: kind})
	}
	save("global_load_ubyte v1, v0, s[2:3] offset:9", 3)
	save(fmt.Sprintf("global_load_ushort v1, v0, s[2:3] offset:%d", 10+4*values), 4)
	save("global_load_dword v1, v0, s[0:1] offset:4", 4<<16|8)
	save("global_load_dword v1, v0, s[0:1] offset:20", 2)

	p := kit.GFX900.Assemble(t, text.String()+"s_endpgm", kit.Group(0, 0, 0))
	p.Kernel, p.Context.UserSGPRs = kernel, kernel.UserSGPRs.Count()
	outcome, err := kit.Dispatch(t, p, job, translate.Options{Device: translate.Device{PushConstantBytes: 128}})
	if err != nil {
		t.Fatal(err)
	}
	if got := outcome.Buffers["out"]; !slices.Equal(got, want) {
		t.Errorf("got %#x, want %#x", got, want)
	}
	module, err := translate.Translate(p, translate.Options{GroupSize: job.Group})
	if err != nil {
		t.Fatal(err)
	}
	pointer := reflection.Parameter{Source: reflection.KernelArgument, Align: 4}
	if block := module.Reflection.Parameters; block.Uniform || len(block.Words) < 28 || !slices.Contains(block.Words, pointer) {
		t.Errorf("the parameters are %+v, want push constants that are nearly full and have an aligned pointer", block)
	}
}
