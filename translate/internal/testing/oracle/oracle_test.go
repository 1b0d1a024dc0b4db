package oracle

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// execute runs an operation in lane 0, and returns its destination and how that may differ.
func execute(t *testing.T, op isa.Op, sources ...uint64) (uint64, Result) {
	t.Helper()
	form, ok := op.Form(isa.GFX1030, isa.Wave64, op.Encodings(isa.GFX1030)[0])
	if !ok {
		t.Fatalf("no form of %v", op)
	}
	m, inst := &Machine{Mode: Mode{Floats: program.DefaultFloatMode}}, &form.Template
	m.Scalars[isa.ExecLo] = 1
	for n, x := range sources {
		o := inst.Args[isa.Src0+isa.Role(n)]
		m.Vectors[o.Reg][0], m.Vectors[o.Reg+1][0] = uint32(x), uint32(x>>32)
		m.setScalars(o.Reg, 64, x)
	}
	result := m.Execute(inst)
	dst := &inst.Args[isa.Dst]
	return m.read(inst, dst, kind{bits: 32 * int(dst.Width)}, 0), result
}

// The examples are the RDNA2 manual's, but for those that Mesa corrects.
func TestExamplesOfTheManual(t *testing.T) {
	for _, test := range []struct {
		op      isa.Op
		sources []uint64
		want    uint32
	}{
		{isa.SAbsdiffI32, []uint64{2, 5}, 3},
		{isa.SAbsdiffI32, []uint64{0x80000000, 0}, 0x80000000},
		{isa.SAbsdiffI32, []uint64{0x80000000, 1}, 0x7fffffff},
		{isa.SAbsdiffI32, []uint64{0x80000000, 0xfffffffe}, 0x7ffffffe},
		{isa.SBcnt0I32B32, []uint64{0xcccccccc}, 16},
		{isa.VFfbhU32, []uint64{0}, 0xffffffff},
		{isa.VFfbhU32, []uint64{0x100000ff}, 3},
		{isa.VFfblB32, []uint64{0xffff0000}, 16},
		{isa.VFfbhI32, []uint64{0x80000000}, 1},
		{isa.VFfbhI32, []uint64{0xfffffffe}, 31},
		{isa.VFfbhI32, []uint64{0xffffffff}, 0xffffffff},
		{isa.VSadU32, []uint64{0xfffffffb, 0, 0}, 0xfffffffb},
		{isa.VCvtOffF32I4, []uint64{0b1001}, math.Float32bits(-0.4375)},
		{isa.VFractF32, []uint64{0x80800000}, 0x3f7fffff},
		{isa.VLogF32, []uint64{0xbf800000}, 0xffc00000},
		{isa.VLogF32, []uint64{0x80000000}, 0xff800000},
		{isa.VRcpF32, []uint64{0xff800000}, 0x80000000},
		{isa.VRcpF32, []uint64{0xc0000000}, 0xbf000000},
		{isa.VRsqF32, []uint64{0x80000000}, 0xff800000},
		{isa.VSqrtF32, []uint64{0x80000000}, 0x80000000},
		{isa.VSinF32, []uint64{0xff7fffff}, 0},
		{isa.VSinF32, []uint64{0x3e800000}, 0x3f800000},
		{isa.VCosF32, []uint64{0x7f800000}, 0xffc00000},
		{isa.VExpF32, []uint64{0xff800000}, 0},
		{isa.VRcpF16, []uint64{0xc000}, 0xb800},
		{isa.VRsqF16, []uint64{0x4400}, 0x3800},
		{isa.VExpF16, []uint64{0x8000}, 0x3c00},
		{isa.VCosF16, []uint64{0x7bff}, 0x3c00},
	} {
		got, result := execute(t, test.op, test.sources...)
		if got != uint64(test.want) && !result.Allows(0, []uint32{test.want}) {
			t.Errorf("%v%#x = %#x %s, want %#x", test.op, test.sources, got, result.Describe(0), test.want)
		}
	}
}

func TestToleranceHasEnds(t *testing.T) {
	_, result := execute(t, isa.VRcpF32, uint64(math.Float32bits(3)))
	third := math.Float32bits(1.0 / 3)
	for got, want := range map[uint32]bool{third: true, third - 2: true, third + 2: true, third - 3: false, third + 3: false, 0x7fc00000: false} {
		if result.Allows(0, []uint32{got}) != want {
			t.Errorf("1/3 allows %#x: %t, want %t", got, !want, want)
		}
	}
}

// The segments of 2/π add up to it.
func TestTrigPreop(t *testing.T) {
	first, _ := execute(t, isa.VTrigPreopF64, math.Float64bits(1), 0)
	second, _ := execute(t, isa.VTrigPreopF64, math.Float64bits(1), 1)
	a, b := math.Float64frombits(first), math.Float64frombits(second)
	if a+b != 2/math.Pi || b <= 0 || b >= 0x1p-53 {
		t.Errorf("the segments are %x and %x, but 2/π is %x", a, b, 2/math.Pi)
	}
}

func TestRoundingAgreesWithBigFloat(t *testing.T) {
	modes := map[program.Rounding]big.RoundingMode{
		program.RoundNearestEven: big.ToNearestEven, program.RoundUp: big.ToPositiveInf,
		program.RoundDown: big.ToNegativeInf, program.RoundTowardZero: big.ToZero,
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range []*format{half, single, double} {
		for range 20000 {
			// Short fractions make ties common.
			number := func() float64 { return f.decode(r.Uint64() & ones(f.bits) &^ ones(r.IntN(f.fraction))) }
			a, b, c := number(), number(), number()
			if !finite(a) || !finite(b) || !finite(c) {
				continue
			}
			exact := new(big.Float).SetPrec(8000).Mul(big.NewFloat(a), big.NewFloat(b))
			exact.Add(exact, big.NewFloat(c))
			for mode, bigMode := range modes {
				want, _ := new(big.Float).SetPrec(uint(f.fraction + 1)).SetMode(bigMode).Set(exact).Float64()
				got := f.round(f.fused(a, b, c, 0, mode), mode)
				// A big.Float has no subnormals and does not overflow.
				if size := math.Abs(want); f.tiny < size && size <= f.huge && got != want {
					t.Fatalf("f%d: %x × %x + %x in mode %d = %x, want %x", f.bits, a, b, c, mode, got, want)
				}
			}
		}
	}
}

func TestRoundingAgreesWithTheHost(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100000 {
		a, b := math.Float32frombits(r.Uint32()), math.Float32frombits(r.Uint32())
		got := single.round(exactly(float64(a)*float64(b)), program.RoundNearestEven)
		if want := a * b; !math.IsNaN(got) && single.encode(got) != uint64(math.Float32bits(want)) {
			t.Fatalf("%x × %x = %x, want %x", a, b, got, want)
		}
	}
}

func TestHalvesSurviveDecoding(t *testing.T) {
	for bits := range uint64(1 << 16) {
		if x := half.decode(bits); !math.IsNaN(x) && half.encode(x) != bits {
			t.Fatalf("%#x is %g, which is %#x", bits, x, half.encode(x))
		}
	}
}
