package quirks

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A proof is a program that meets a quirk. It finds its input in v[2:3] and leaves its result in v[4:5].
type proof struct {
	text     string
	settings []kit.Setting
	model    reflection.WaveModel
	features []reflection.Feature
	// sign is a pattern that the module's text matches only with the workaround, or if it starts with "no ", only without.
	sign  string
	input []uint64
	want  func(x uint64, lane int) uint64
}

const lanes = 64

const withX = program.PerspectiveCenter | program.PositionX

func doubles(all ...float64) (bits []uint64) {
	for _, x := range all {
		bits = append(bits, math.Float64bits(x))
	}
	return bits
}

func truth(b bool) uint64 { return uint64(suite.BitIf(b, 0)) }

var proofs = [quirk.Count]proof{
	quirk.JoinedWords: {
		text: "v_mov_b32 v6, v3\n v_mov_b32 v7, 0x20000\n v_lshlrev_b64 v[4:5], v0, v[6:7]",
		sign: "OpTypeInt 64", input: []uint64{1, 1 << 63, 0x12345678_9abcdef0},
		want: func(x uint64, lane int) uint64 { return (x>>32 | 0x20000<<32) << lane },
	},
	quirk.WideRounding: {
		text: "v_trunc_f64 v[4:5], v[2:3]\n v_rndne_f64 v[2:3], v[2:3]\n v_add_f64 v[4:5], v[4:5], v[2:3]",
		sign: "OpFOrdEqual", input: doubles(2.5, -3.5, 4575189107683.635, -1e12-0.75, 1e300),
		want: func(x uint64, _ int) uint64 {
			return math.Float64bits(math.Trunc(math.Float64frombits(x)) + math.RoundToEven(math.Float64frombits(x)))
		},
	},
	quirk.RoughRounding: {
		text: "v_rndne_f32 v4, v2\n v_ceil_f32 v5, v2\n v_floor_f32 v6, v2\n v_lshrrev_b32 v6, 1, v6\n v_xor_b32 v5, v5, v6",
		sign: "OpFOrdEqual", input: []uint64{0x80000000, 0xbe99999a, 0x3f000000, 0xbf000000, 0x3fc00000, 0x40200000, 0xcb000001, 0x7f800000},
		want: func(x uint64, _ int) uint64 {
			by := func(round func(float64) float64) uint64 {
				return uint64(math.Float32bits(float32(round(float64(math.Float32frombits(uint32(x)))))))
			}
			return by(math.RoundToEven) | (by(math.Ceil)^by(math.Floor)>>1)<<32
		},
	},
	quirk.SubgroupBarrier: {
		// Only the second wave swaps values with its neighbours, and then both meet.
		text: `v_readfirstlane_b32 s20, v0
			v_mov_b32 v4, v0
			v_xor_b32 v6, 8, v1
			s_cmp_eq_u32 s20, 0
			s_cbranch_scc1 meet
			ds_write_b32 v1, v0
			ds_read_b32 v4, v6
			s_waitcnt lgkmcnt(0)
		meet:`,
		settings: []kit.Setting{kit.LDS(8 * lanes)}, model: reflection.Split, sign: "no OpControlBarrier", input: []uint64{0},
		want: func(_ uint64, lane int) uint64 { return uint64(lane ^ lane/32) },
	},
	quirk.UniformMeshIndex: {
		text: "s_mov_b32 m0, 0x1003\n s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n exp prim v0, off, off, off done\n exp pos0 v5, v5, v5, v5 done",
		settings: []kit.Setting{kit.Primitive(program.Primitive{Vertex: program.Vertex{PosExports: 1}}), func(c *program.Context) {
			c.Primitive.MaxVertices, c.Primitive.MaxPrimitives, c.Primitive.MaxOutputVertices = 30, 10, 30 // one wave
		}},
		model: reflection.Whole, sign: "OpConstantComposite", // the tests of primitive shaders draw with it
	},
	quirk.HelperLoops: {
		text: `s_wqm_b32 exec_lo, exec_lo
			s_mov_b32 s20, exec_lo
			v_cvt_u32_f32 v4, v2
		top:
			v_lshrrev_b32 v4, 1, v4
			v_cmpx_lt_u32 3, v4
			s_cbranch_execnz top
			s_mov_b32 exec_lo, s20
			v_mov_b32_dpp v4, v4 quad_perm:[0,0,0,0] row_mask:0xf bank_mask:0xf
			exp mrt0 v4, v4, v4, v4 done vm`,
		settings: []kit.Setting{suite.OneTarget(program.Pixel{InputAddr: withX, InputEna: withX})},
		sign:     "OpGroupNonUniformQuadSwap", // TestEarlyEnds draws with it
	},
	quirk.UnclippedMeshLines: {
		text:     "s_mov_b32 m0, 0x1002\n s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)\n exp prim v0, off, off, off done\n exp pos0 v5, v5, v5, v5 done",
		settings: []kit.Setting{kit.Primitive(program.Primitive{Vertex: program.Vertex{PosExports: 1}, Topology: program.Lines})},
		sign:     "ClipDistance", // TestLinesAcrossTheTarget draws with it
	},
	quirk.MagnitudeTest: {
		text: "v_cmp_ge_f32 vcc_lo, |v2|, 0\n v_cndmask_b32 v4, 0, 1, vcc_lo",
		sign: "OpIsNan", input: []uint64{0, 0x7fc00000, 0xffc00000, 0xbf800000, 0x7f800000},
		want: func(x uint64, _ int) uint64 { return truth(!math.IsNaN(float64(math.Float32frombits(uint32(x))))) },
	},
	quirk.NegativeZero: {
		text: "v_max_f32 v4, 0x80000000, v2\n v_min_f32_e64 v5, v2, 0.5 clamp",
		sign: "OpConstant .* 2139095040", input: []uint64{0, 0x80000000, 0xc0000000, 0x3f800000, 0xff800000},
		want: func(x uint64, _ int) uint64 {
			clamped := min(max(math.Float32frombits(uint32(x)), 0), 0.5)
			return min(x, 0x80000000) | uint64(math.Float32bits(clamped))<<32
		},
	},
	quirk.LowWordNaN: {
		text: "v_rsq_f64 v[2:3], v[2:3]\n v_cmp_u_f64 vcc_lo, v[2:3], v[2:3]\n v_cndmask_b32 v4, 0, 1, vcc_lo",
		sign: " 524288", input: []uint64{0x7ff00000_00000001, 0x7ff00000_00000000, math.Float64bits(4)},
		want: func(x uint64, _ int) uint64 { return truth(math.IsNaN(math.Float64frombits(x))) },
	},
	quirk.UnsignedToFloat: {
		text: `v_bfe_i32 v6, v2, 0, 8
			v_cvt_f64_u32 v[4:5], v6
			v_cvt_f32_u32_sdwa v6, sext(v2) src0_sel:WORD_0
			v_ashrrev_i32 v7, 24, v2
			v_cvt_f32_u32 v7, v7
			v_add3_u32 v4, v4, v6, v7`,
		sign: "no OpConvertUToF", input: []uint64{0, 0x7f00007f, 0x80000080, 0xff0000ff, 0xff7f, 0xff80, 0x8000, 0x8080, 0x8180},
		want: func(x uint64, _ int) uint64 {
			double := math.Float64bits(float64(uint32(int8(x))))
			singles := math.Float32bits(float32(uint32(int16(x)))) + math.Float32bits(float32(uint32(int8(x>>24))))
			return double>>32<<32 | uint64(uint32(double)+singles)
		},
	},
	quirk.UnrolledLoops: {
		text: "v_add_nc_u32 v4, v0, v2", model: reflection.Whole, sign: "NumWorkgroups", input: []uint64{7, 1000},
		want: func(x uint64, lane int) uint64 { return x + uint64(lane) },
	},
	quirk.PrivateMemory: {
		text:     "v_lshlrev_b32 v6, 2, v2\n scratch_store_dword v6, v0, off\n scratch_load_dword v4, v6, off\n s_waitcnt vmcnt(0)",
		settings: []kit.Setting{kit.Scratch(400)}, model: reflection.Whole, sign: " Workgroup", input: []uint64{0, 99, 17},
		want: func(_ uint64, lane int) uint64 { return uint64(lane) },
	},
	quirk.WrappedCounter: {
		// The counter is -8, -4 and 0. The aligned output spares the module the loop that stores bytes.
		text: `s_and_b32 s2, s2, -4
			s_mov_b32 s20, -12
		again:
			v_add_nc_u32 v4, 1, v4
			s_add_u32 s20, s20, 4
			s_cmp_gt_u32 s20, 8
			s_cbranch_scc1 again`,
		sign: "DontUnroll", input: []uint64{0}, want: func(uint64, int) uint64 { return 3 },
	},
	quirk.NarrowClock: {
		text: "s_memtime s[20:21]\n s_memtime s[22:23]\n s_waitcnt lgkmcnt(0)\n v_cmp_le_u64 vcc_lo, s[20:21], s[22:23]\n v_cndmask_b32 v4, 0, 1, vcc_lo",
		features: []reflection.Feature{
			reflection.ShaderSubgroupClock, reflection.BufferDeviceAddress, reflection.VulkanMemoryModel, reflection.VulkanMemoryModelDeviceScope,
			reflection.SubgroupSizeControl, reflection.ComputeFullSubgroups, reflection.SubgroupBasic, reflection.SubgroupBallot, reflection.SubgroupVote,
			reflection.StorageBuffer8BitAccess, reflection.StorageBuffer16BitAccess, reflection.ShaderInt64,
		},
		sign: `OpReadClockKHR.*\n.*OpCompositeExtract`, input: []uint64{0}, want: func(uint64, int) uint64 { return 1 },
	},
	quirk.UnguardedLoad: {
		text: `s_and_b32 s20, s0, -4
			s_mov_b32 s21, s1
			s_mov_b32 s22, 0
			s_cmp_eq_u32 s0, 1
			s_cbranch_scc1 past
			s_load_dword s22, s[20:21], 0
		past:
			v_mov_b32 v4, s22`,
		sign: "OpIMul", input: []uint64{5}, want: func(x uint64, _ int) uint64 { return x }, // loads_test.go has those that would fault
	},
}

func (p *proof) program(t *testing.T) *program.Program {
	if p.want == nil {
		return kit.GFX1030W32.Assemble(t, p.text+"\n s_endpgm", p.settings...)
	}
	return kit.GFX1030W32.Assemble(t, `
		v_lshlrev_b32 v1, 3, v0
		global_load_dwordx2 v[2:3], v1, s[0:1]
		v_mov_b32 v4, 0
		v_mov_b32 v5, 0
		s_waitcnt vmcnt(0)
		`+p.text+`
		global_store_dwordx2 v1, v[4:5], s[2:3]
		s_endpgm`, append(p.settings, kit.Group(lanes, 1, 1))...)
}

func TestOnlyItsDriverGetsAWorkaround(t *testing.T) {
	t.Parallel()
	const faultless translate.DriverID = 1 // AMD's own
	for q, row := range quirk.Table {
		p := &proofs[q]
		if p.text == "" {
			t.Fatalf("%s has no proof", row.Name)
		}
		fragment, without := strings.CutPrefix(p.sign, "no ")
		for _, driver := range []translate.DriverID{translate.DriverID(row.Driver), 0, faultless} {
			device := translate.Device{Driver: driver, SubgroupSize: min(row.Subgroups[1], 16), WorkgroupBytes: 32 << 10, Features: p.features}
			text, _ := suite.ModuleText(t, p.program(t), translate.Options{Model: p.model, Device: device})
			if got, want := regexp.MustCompile(fragment).MatchString(text) != without, driver != faultless; got != want {
				t.Errorf("%s, driver %d: the workaround is there: %t, want %t\n%s", row.Name, driver, got, want, text)
			}
		}
	}
}

// TestWorkaroundsComputeTheSame runs each program as for the device's own driver, and as for the quirk's.
func TestWorkaroundsComputeTheSame(t *testing.T) {
	t.Parallel()
	device := testdevice.Runner(t).Info().Device
	for q, row := range quirk.Table {
		p := &proofs[q]
		if p.want == nil {
			continue
		}
		var input, want []uint32
		for lane := range lanes {
			x := p.input[lane%len(p.input)]
			y := p.want(x, lane)
			input, want = append(input, uint32(x), uint32(x>>32)), append(want, uint32(y), uint32(y>>32))
		}
		for _, driver := range slices.Compact([]translate.DriverID{device.Driver, translate.DriverID(row.Driver)}) {
			got := kit.Run(t, p.program(t), kit.Job{
				Buffers: []kit.Buffer{{Name: "in", Words: input}, {Name: "out", Words: make([]uint32, 2*lanes)}},
				Options: translate.Options{Model: p.model, Device: translate.Device{Driver: driver}},
			}).Buffers["out"]
			if !slices.Equal(got, want) {
				t.Errorf("%s, driver %d: got %x, want %x", row.Name, driver, got, want)
			}
		}
	}
}

// Such a device is not the one with the fault, whose workaround it could not run.
func TestAnUnnamedDriverWithoutInt64IsNotRefused(t *testing.T) {
	minimal, err := profile.Named("minimal")
	if err != nil {
		t.Fatal(err)
	}
	minimal.Device.SubgroupSize = 16
	p := kit.GFX1030W32.Assemble(t, "global_store_dword v0, v0, s[0:1]\n s_endpgm")
	if _, err := kit.Validate(t, p, translate.Options{Device: minimal.Device}); err != nil {
		t.Error(err)
	}
}
