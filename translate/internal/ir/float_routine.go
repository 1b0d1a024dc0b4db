package ir

// A Routine is a float operation that the host lacks. It stays one value in a
// program, and a module holds its body once, as a function. Unless it says
// otherwise, its result does not depend on what the host does with subnormals.
type Routine struct {
	Kind RoutineKind
	// From is the type of the float operands, and To that of the result.
	From, To Type
	Rounding Rounding
	// Quick lets the host's arithmetic, which must round in the same way, serve
	// wherever [Func.Shortcut] finds that it is exact.
	Quick bool
	// Dividing marks arithmetic on what DivScale gave.
	Dividing bool
}

// RoutineKind says what a routine computes.
type RoutineKind uint8

// The routines.
const (
	Flush  RoutineKind = iota // (x): zero for a subnormal
	Signal                    // (x, y): x made quiet if it is a signalling NaN, else y
	Order                     // (x): an integer that sorts as x does, with -0 below +0
	Class                     // (x): the bit of v_cmp_class
	SoftMin
	SoftMax
	SoftAdd
	SoftMul
	SoftFMA
	HalfFMA // rounds once on any host, whose modes for F16 apply
	SoftConvert
	FromSigned
	FromUnsigned
	ToSigned // saturating, with 0 for NaN
	ToUnsigned
	HalfTowardZero
	CutToHalf // what HalfTowardZero gives, as an F32
	Ldexp     // (x, n)
	FrexpMantissa
	FrexpExponent
	Sine   // of turns; a subnormal is the host's to treat
	Cosine // of turns
	TrigPreop
	DivScale // (x, denominator, numerator)
	DivFlag  // (denominator, numerator): whether DivScale scales the quotient
	DivFMAS  // (x, y, z, flag)
	DivFixup // (quotient, denominator, numerator)
	Divide   // (numerator, denominator), to nearest even
)

// Call returns the result of a routine.
func (f *Func) Call(r Routine, args ...Value) Value {
	imm := uint32(r.Kind) | uint32(r.From)<<8 | uint32(r.Rounding)<<16 | uint32(truth(r.Quick))<<18 | uint32(truth(r.Dividing))<<19
	return f.Make(FCall, r.To, imm, args...)
}

// CallPlain calls a routine that does not round, and whose result has its operands' type.
func (f *Func) CallPlain(kind RoutineKind, t Type, args ...Value) Value {
	return f.Call(Routine{Kind: kind, From: t, To: t}, args...)
}

// Routine returns what an FCall calls.
func (in *Inst) Routine() Routine {
	return Routine{
		Kind: RoutineKind(in.Imm), From: Type(in.Imm >> 8), To: in.Type,
		Rounding: Rounding(in.Imm >> 16 & 3), Quick: in.Imm>>18&1 != 0, Dividing: in.Imm>>19&1 != 0,
	}
}

// Calls reports whether v is the result of a routine of the given kind.
func (f *Func) Calls(v Value, kind RoutineKind) bool {
	in := &f.Insts[v]
	return in.Op == FCall && RoutineKind(in.Imm) == kind
}

// General returns r without its shortcut.
func (r Routine) General() Routine {
	r.Quick, r.Dividing = false, false
	return r
}

// Operand returns the type of operand i.
func (r Routine) Operand(i int) Type {
	switch {
	case i == 1 && (r.Kind == Ldexp || r.Kind == TrigPreop):
		return I32
	case i == 3:
		return Bool
	}
	return r.From
}

// Expand builds the body of a routine, which is right for all operands.
func (f *Func) Expand(r Routine, args [4]Value) Value {
	t, x, y, z := r.From, args[0], args[1], args[2]
	switch r.Kind {
	case Flush:
		return f.Select(f.EqK(f.AndK(x, t.Inf()), 0), f.SignOf(t, x), x)
	case Signal:
		return f.Select(f.Within(f.Magnitude(t, x), t.Inf()+1, t.Inf()+t.QuietBit()), f.OrK(x, t.QuietBit()), y)
	case Order:
		return f.rank(t, x)
	case Class:
		return f.class(t, x)
	case SoftMin, SoftMax:
		return f.softExtreme(t, x, y, r.Kind == SoftMax)
	case SoftAdd:
		return f.softFMA(r, x, f.Const(t, t.Power(0)), y, Zero)
	case SoftMul:
		return f.softFMA(r, x, y, f.SignOf(t, f.Xor(x, y)), Zero)
	case SoftFMA:
		return f.softFMA(r, x, y, z, Zero)
	case HalfFMA:
		return f.halfFMA(x, y, z)
	case SoftConvert:
		return f.softConvert(r, x)
	case FromSigned, FromUnsigned:
		return f.fromInteger(r, x)
	case ToSigned:
		return f.toSigned(t, x)
	case ToUnsigned:
		return f.toUnsigned(t, x)
	case HalfTowardZero:
		return f.halfTowardZero(x)
	case CutToHalf:
		return f.cutToHalf(x)
	case Ldexp:
		return f.ldexp(r, x, y)
	case FrexpMantissa, FrexpExponent:
		return f.frexp(r, x)
	case Sine:
		return f.sine(x)
	case Cosine:
		return f.cosine(x)
	case TrigPreop:
		return f.trigPreop(x, y)
	case DivScale:
		return f.divScale(t, x, y, z)
	case DivFlag:
		return f.scalingOf(t, x, y).flag
	case DivFMAS:
		return f.softFMA(r, x, y, z, f.Select(args[3], f.divUnscaling(t, z), Zero))
	case DivFixup:
		return f.divFixup(r, x, y, z)
	default:
		return f.divide(t, x, y)
	}
}

// Shortcut builds a cheap result for a Quick routine, and the condition under which it is exact.
func (f *Func) Shortcut(r Routine, args [4]Value) (result, exact Value) {
	t, op := r.From, FMA
	switch r.Kind {
	case Ldexp:
		return f.quickLdexp(t, args[0], args[1])
	case Divide:
		return f.quickDivide(t, args[0], args[1])
	case SoftAdd:
		op = FAdd
	case SoftMul:
		op = FMul
	}
	result = f.Float(op, t, args[:3]...)
	exact = f.ULt(f.U32(1), f.exponent(t, result))
	for _, a := range args[:3] {
		if a != None {
			exact = f.And(exact, f.Not(f.IsSubnormal(t, a)))
		}
	}
	if r.Kind == DivFMAS {
		exact = f.And(exact, f.Not(args[3]))
	}
	return result, exact
}
