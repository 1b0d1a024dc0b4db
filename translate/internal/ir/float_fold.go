package ir

import "math"

// foldFloat returns a simpler value for a float operation, or None.
func (f *Func) foldFloat(in *Inst) Value {
	if in.Type == F32 && in.Op <= FMax && f.Op(in.Args[0]) != Const {
		return None // the usual case, which no rule below concerns
	}
	if in.FloatOperand() == F16 {
		// op(x & 0xffff) => op(x), since an F16 operand's high half is ignored
		for i, a := range in.Args {
			if inner, k, ok := f.withConstant(a, And); ok && k == F16.Ones() {
				in.Args[i] = inner
			}
			// op(x | y<<16) => op(x), likewise
			for side := 0; side < 2 && f.Op(in.Args[i]) == Or; side++ {
				if pair := in.Args[i]; f.At(f.Arg(pair, side)).Align >= 16 {
					in.Args[i] = f.Arg(pair, 1-side)
				}
			}
		}
	}
	if f.onConstants(in) {
		if bits, ok := f.evaluateFloat(in); ok {
			return f.Const(in.Type, bits)
		}
	}
	switch x := &f.Insts[in.Args[0]]; {
	case in.Op == FMA && in.Type == F16 && !f.Floats.Of(F16).Fuses:
		// Vulkan lets a device round Fma twice, and at 16 bits devices do.
		return f.CallPlain(HalfFMA, F16, f.AndK(in.Args[0], F16.Ones()), f.AndK(in.Args[1], F16.Ones()), f.AndK(in.Args[2], F16.Ones()))
	case in.Op == FConvert && in.Type == F32 && in.FloatOperand() == F16 && f.Calls(in.Args[0], HalfTowardZero):
		return f.CallPlain(CutToHalf, F32, x.Args[0]) // widen(half_toward_zero(x)) => cut_to_half(x), as in a colour export
	case (in.Op == FLt || in.Op == FLe) && f.Floats.Of(in.FloatOperand()).TestsNaNs:
		return f.foldMagnitudeTest(in)
	case x.Type != in.Type:
	case in.Op == FNeg && x.Op == FNeg && in.Type != F16:
		return x.Args[0] // -(-x) => x
	case in.Op == FAbs && (x.Op == FNeg || x.Op == FAbs):
		return f.Float(FAbs, in.Type, x.Args[0]) // |-x|, ||x|| => |x|
	}
	return None
}

func (f *Func) onConstants(in *Inst) bool {
	for _, a := range in.Args {
		if a != None && f.Op(a) != Const {
			return false
		}
	}
	return true
}

// foldCall runs a float routine's own body on constants, so that it cannot disagree with the device.
func (f *Func) foldCall(in *Inst) Value {
	r := in.Routine()
	if r.IsFloat() && f.onConstants(in) {
		if v := f.Expand(f, r.Float().General(), in.Args); f.Op(v) == Const {
			return v
		}
	}
	if r.Kind() == WidenColor && f.Calls(in.Args[0], HalfTowardZero) {
		return f.Arg(in.Args[0], 0) // widen_color(half_toward_zero(x)) => x
	}
	if x := &f.Insts[in.Args[0]]; r.Kind() == Flush && x.Op == Call && x.Imm == in.Imm {
		return in.Args[0] // flush(flush(x)) => flush(x)
	}
	return None
}

// foldMagnitudeTest is -k < |x|, -|x| < k => x is no NaN, and the like.
func (f *Func) foldMagnitudeTest(in *Inst) Value {
	t, x, y := in.FloatOperand(), f.At(in.Args[0]), f.At(in.Args[1])
	magnitude, limit := y, x.Max^t.SignBit()
	switch {
	case x.Op == FNeg && x.Type == t && y.Op == Const:
		magnitude, limit = f.At(x.Args[0]), y.Max
	case x.Op != Const:
		return None
	}
	if magnitude.Op == FAbs && magnitude.Type == t && (limit >= t.MinNormal() && limit <= t.Inf() || in.Op == FLe && limit&^t.SignBit() == 0) {
		return f.Not(f.FloatTest(FIsNaN, t, magnitude.Args[0]))
	}
	return None
}

// evaluateFloat computes an operation on constants, if every host would agree on the result.
func (f *Func) evaluateFloat(in *Inst) (bits uint64, ok bool) {
	t, first := in.FloatOperand(), f.Insts[in.Args[0]].Max
	switch in.Op {
	case FNeg:
		return first ^ t.SignBit(), true
	case FAbs:
		return first &^ t.SignBit(), true
	case SToF:
		return f.rounded(in.Type, float64(int32(first)))
	case UToF:
		return f.rounded(in.Type, float64(first))
	}
	var n [3]float64
	for i, a := range in.Args[:len(n)] {
		operand := f.Insts[a].Max
		if magnitude := operand & (t.SignBit() - 1); magnitude != 0 && magnitude < t.MinNormal() {
			return 0, false
		}
		n[i] = t.Number(operand)
	}
	x, y := n[0], n[1]
	if in.Op == FMin || in.Op == FMax {
		// The number wins. A driver that folds this itself may let a signalling NaN win.
		if math.IsNaN(x) {
			x = y
		} else if math.IsNaN(y) {
			y = x
		}
	}
	switch in.Op {
	case FAdd:
		return f.rounded(t, fused(t, x, 1, y))
	case FSub:
		return f.rounded(t, fused(t, x, 1, -y))
	case FMul:
		return f.rounded(t, x*y)
	case FMA:
		return f.rounded(t, fused(t, x, y, n[2]))
	case FConvert:
		return f.rounded(in.Type, x)
	case FMin:
		return t.encode(min(x, y))
	case FMax:
		return t.encode(max(x, y))
	case FSaturate:
		return t.encode(min(max(x, 0), 1))
	case FFloor:
		return t.encode(math.Floor(x))
	case FCeil:
		return t.encode(math.Ceil(x))
	case FTrunc:
		return t.encode(math.Trunc(x))
	case FRoundEven:
		return t.encode(math.RoundToEven(x))
	case FToS, FToU:
		return uint64(int64(x)), math.Abs(x) < 1<<32
	case FEq:
		return truth(x == y), true
	case FNe:
		return truth(x < y || x > y), true
	case FLt:
		return truth(x < y), true
	case FLe:
		return truth(x <= y), true
	case FIsNaN:
		return truth(math.IsNaN(x)), true
	}
	return 0, false
}

func (f *Func) rounded(t Type, x float64) (bits uint64, ok bool) {
	bits, ok = t.encode(x)
	return bits, ok && f.Floats.Of(t).Rounding == Nearest
}

// fused returns x×y + z. For a narrow type it rounds to odd, after which
// rounding again does no harm.
func fused(t Type, x, y, z float64) float64 {
	if t == F64 {
		return math.FMA(x, y, z)
	}
	product := x * y // exact
	sum := product + z
	part := sum - product
	lost := (product - (sum - part)) + (z - part)
	if lost != 0 && !math.IsNaN(lost) && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}
