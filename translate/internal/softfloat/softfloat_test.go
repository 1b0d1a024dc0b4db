package softfloat

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

var bigModes = [...]big.RoundingMode{ir.Nearest: big.ToNearestEven, ir.Up: big.ToPositiveInf, ir.Down: big.ToNegativeInf, ir.TowardZero: big.ToZero}

// exactBits is enough for any sum or product of doubles.
const exactBits = 4400

func exactly(t ir.Type, bits uint64) *big.Float {
	return new(big.Float).SetPrec(exactBits).SetFloat64(t.Number(bits))
}

// roundBig rounds a number other than zero to type t with math/big.
func roundBig(t ir.Type, x *big.Float, rounding ir.Rounding) float64 {
	sign := float64(x.Sign())
	// Below the normal range, adding the smallest normal number fixes the last place.
	offset, sum := new(big.Float), new(big.Float).SetPrec(exactBits)
	if smallest := t.Number(t.MinNormal()); sum.Abs(x).Cmp(big.NewFloat(smallest)) < 0 {
		offset.SetFloat64(sign * smallest)
	}
	rounded := new(big.Float).SetPrec(uint(t.Fraction() + 1)).SetMode(bigModes[rounding]).Set(sum.Add(x, offset))
	v, _ := sum.Sub(rounded, offset).Float64()
	if largest := t.Number(t.Inf() - 1); math.Abs(v) > largest {
		if v = largest; rounding == ir.Nearest || rounding == ir.Up && sign > 0 || rounding == ir.Down && sign < 0 {
			v = math.Inf(1)
		}
	}
	return math.Copysign(v, sign)
}

// finiteBits favours the ends of the range and fractions with long runs.
func finiteBits(r *rand.Rand, t ir.Type) uint64 {
	top := uint64(2 * t.Bias())
	exponent := [...]uint64{0, r.Uint64N(3), top - r.Uint64N(3), top/2 - 3 + r.Uint64N(7), r.Uint64N(top + 1)}[r.IntN(5)]
	fraction := [...]uint64{r.Uint64(), 1 << r.IntN(53), 1<<r.IntN(53) - 1, ^uint64(0) << r.IntN(53)}[r.IntN(4)]
	return r.Uint64()&t.SignBit() | exponent<<t.Fraction() | fraction&(t.MinNormal()-1)
}

func TestSoftArithmeticRoundsAsMathBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	f := ir.Func{Expand: Expand}
	for i := range 30000 {
		from, to, rounding := ir.F16+ir.Type(i%3), ir.F16+ir.Type(r.IntN(3)), ir.Rounding(r.IntN(4))
		x, y, z, n := finiteBits(r, from), finiteBits(r, from), finiteBits(r, from), r.IntN(int(4*from.Bias()))-int(2*from.Bias())
		f.Reset(0)
		product := new(big.Float).Mul(exactly(from, x), exactly(from, y))
		if near, _ := product.Float64(); i%4 == 0 && math.Abs(near) < from.Number(from.Inf()-1) {
			z, _ = f.Constant(f.FloatConst(from, -near)) // for a sum that cancels
		}
		a, b, c := f.Const(from, x), f.Const(from, y), f.Const(from, z)
		for _, test := range []struct {
			kind ir.RoutineKind
			to   ir.Type
			args []ir.Value
			want *big.Float
		}{
			{ir.SoftAdd, from, []ir.Value{a, c}, new(big.Float).Add(exactly(from, x), exactly(from, z))},
			{ir.SoftMul, from, []ir.Value{a, b}, product},
			{ir.SoftFMA, from, []ir.Value{a, b, c}, new(big.Float).Add(product, exactly(from, z))},
			{ir.SoftConvert, to, []ir.Value{a}, exactly(from, x)},
			{ir.Ldexp, from, []ir.Value{a, f.U32(uint32(n))}, new(big.Float).SetMantExp(exactly(from, x), n)},
		} {
			bits, folded := f.Constant(f.Call(ir.FloatRoutine{Kind: test.kind, From: from, To: test.to, Rounding: rounding}, test.args...))
			got, want := test.to.Number(bits), 0.0
			if test.want.Sign() == 0 {
				got = math.Abs(got)
			} else {
				want = roundBig(test.to, test.want, rounding)
			}
			if !folded || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("routine %d from %s to %s, rounding %d, of %#x, %#x, %#x, %d: got %x (folded: %t), want %x",
					test.kind, from, test.to, rounding, x, y, z, n, got, folded, want)
			}
		}
		if bits, folded := f.Constant(f.Float(ir.FMA, from, a, b, c)); folded && from.Number(bits) != 0 {
			if want := roundBig(from, product.Add(product, exactly(from, z)), ir.Nearest); from.Number(bits) != want {
				t.Fatalf("fma of %s %#x, %#x, %#x folds to %#x, want %x", from, x, y, z, bits, want)
			}
		}
	}
}

// Only a number's first eleven bits count, so this tries each of those at each exponent from far below the halves to past them.
func TestCutToHalfRoundsAsMathBig(t *testing.T) {
	f := ir.Func{Expand: Expand}
	for exponent := uint64(127 - 40); exponent < 127+18; exponent++ {
		for fraction := range uint64(1 << 10) {
			x := fraction%2<<31 | exponent<<23 | fraction<<13 | fraction/2%2*0x1fff
			f.Reset(0)
			bits, folded := f.Constant(f.CallPlain(ir.CutToHalf, ir.F32, f.Const(ir.F32, x)))
			if want := roundBig(ir.F16, exactly(ir.F32, x), ir.TowardZero); !folded || bits != uint64(math.Float32bits(float32(want))) {
				t.Fatalf("%#x is cut to %#x (folded: %t), want %x", x, bits, folded, want)
			}
		}
	}
}
