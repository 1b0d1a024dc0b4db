package ir

// Float operations. They are the host's: what the guest does differently is
// built around them. Arithmetic reads its operands as its own type; a
// comparison or a conversion from a float has the operands' type in Imm. An
// operand that is read as F16 may have anything in its high half.
const (
	FAdd = firstFloatOp + iota
	FSub
	FMul
	FMA
	FMin // a NaN loses to a number, and -0 is less than +0
	FMax
	FSaturate // to 0..1, with 0 for NaN
	FFloor
	FCeil
	FTrunc
	FRoundEven

	// These are as accurate as the host makes them, and are never folded.
	FDiv
	FSqrt
	FRsq
	FExp2
	FLog2
	FSin // of radians within ±π, unless precision is relaxed
	FCos

	FConvert
	SToF // from 32 bits
	UToF
	FToS // toward zero; the result must fit in 32 bits
	FToU

	FNeg // like FAbs, it may flush a subnormal or quiet a NaN
	FAbs
	FEq // the comparisons are false if an operand is NaN
	FNe
	FLt
	FLe
	FIsNaN
)

var (
	ofFloat         = gives(float, asResult)
	ofFloats        = gives(float, asResult, asResult)
	floatComparison = gives(boolean, namedFloat, namedFloat)
)

var floatOps = [firstMemoryOp]opInfo{
	FAdd:       {"fadd", Commutative, ofFloats, noImmediate, anywhere},
	FSub:       {"fsub", 0, ofFloats, noImmediate, anywhere},
	FMul:       {"fmul", Commutative, ofFloats, noImmediate, anywhere},
	FMA:        {"fma", 0, gives(float, asResult, asResult, asResult), noImmediate, anywhere},
	FMin:       {"fmin", Commutative, ofFloats, noImmediate, anywhere},
	FMax:       {"fmax", Commutative, ofFloats, noImmediate, anywhere},
	FSaturate:  {"fsaturate", 0, ofFloat, noImmediate, anywhere},
	FFloor:     {"ffloor", 0, ofFloat, noImmediate, anywhere},
	FCeil:      {"fceil", 0, ofFloat, noImmediate, anywhere},
	FTrunc:     {"ftrunc", 0, ofFloat, noImmediate, anywhere},
	FRoundEven: {"fround_even", 0, ofFloat, noImmediate, anywhere},
	FDiv:       {"fdiv", 0, ofFloats, noImmediate, anywhere},
	FSqrt:      {"fsqrt", 0, ofFloat, noImmediate, anywhere},
	FRsq:       {"frsq", 0, ofFloat, noImmediate, anywhere},
	FExp2:      {"fexp2", 0, ofFloat, noImmediate, anywhere},
	FLog2:      {"flog2", 0, ofFloat, noImmediate, anywhere},
	FSin:       {"fsin", 0, ofFloat, noImmediate, anywhere},
	FCos:       {"fcos", 0, ofFloat, noImmediate, anywhere},
	FNeg:       {"fneg", 0, ofFloat, noImmediate, anywhere},
	FAbs:       {"fabs", 0, ofFloat, noImmediate, anywhere},

	FConvert: {"fconvert", 0, gives(float, namedFloat), aFloatType, anywhere},
	SToF:     {"s_to_f", 0, gives(float, word), noImmediate, anywhere},
	UToF:     {"u_to_f", 0, gives(float, word), noImmediate, anywhere},
	FToS:     {"f_to_s", 0, gives(word, namedFloat), aFloatType, anywhere},
	FToU:     {"f_to_u", 0, gives(word, namedFloat), aFloatType, anywhere},
	FEq:      {"feq", Commutative, floatComparison, aFloatType, anywhere},
	FNe:      {"fne", Commutative, floatComparison, aFloatType, anywhere},
	FLt:      {"flt", 0, floatComparison, aFloatType, anywhere},
	FLe:      {"fle", 0, floatComparison, aFloatType, anywhere},
	FIsNaN:   {"fis_nan", 0, gives(boolean, namedFloat), aFloatType, anywhere},
}

// Rounding is a rounding mode, numbered as in the MODE register.
type Rounding uint8

// The rounding modes.
const (
	Nearest Rounding = iota
	Up
	Down
	TowardZero
)

// Denormals is what the host is told to do with subnormals.
type Denormals uint8

// The choices. A host that is told nothing may do either.
const (
	Untold Denormals = iota
	Preserved
	Flushed
)

// FloatControl is what a module asks of the host for one float type.
type FloatControl struct {
	// Used says that the program computes in the type.
	Used      bool
	Denormals Denormals
	// Rounding is Nearest or TowardZero. Unless Rounds is set it is only assumed.
	Rounding Rounding
	Rounds   bool
	// Fuses says that the device promises to round FMA once.
	Fuses bool
	// TestsNaNs says that a comparison which only a NaN fails is to be written as a test for one.
	TestsNaNs bool
}

// FloatRules holds the controls of F16, F32 and F64.
type FloatRules [3]FloatControl

// Of returns the control of a float type.
func (r *FloatRules) Of(t Type) *FloatControl { return &r[t-F16] }

// Arithmetic returns the part of the rules that decides which values are made, without what a module only declares.
func (r FloatRules) Arithmetic() FloatRules {
	for i := range r {
		r[i].Used, r[i].Denormals, r[i].Rounds = false, Untold, false
	}
	return r
}

// FloatOperand returns the type as which a float operation reads its operands.
func (in *Inst) FloatOperand() Type {
	switch in.Op {
	case SToF, UToF:
		return I32
	case FConvert, FToS, FToU, FEq, FNe, FLt, FLe, FIsNaN:
		return Type(in.Imm)
	}
	return in.Type
}

// Float applies an arithmetic operation to operands of type t.
func (f *Func) Float(op Op, t Type, args ...Value) Value {
	switch {
	case !isPlainArithmetic(op, t):
		return f.Make(op, t, 0, args...)
	case op == FMA:
		return f.arithmetic(op, args[0], args[1], args[2])
	}
	return f.arithmetic(op, args[0], args[1], None)
}

// FloatTest applies a comparison or FIsNaN to operands of type t.
func (f *Func) FloatTest(op Op, t Type, args ...Value) Value {
	return f.Make(op, Bool, uint32(t), args...)
}

// FloatTo converts x, of type from, with FConvert, FToS or FToU.
func (f *Func) FloatTo(op Op, to, from Type, x Value) Value { return f.Make(op, to, uint32(from), x) }

// IsFraction reports whether v is what v_fract_f32 gives: x - floor(x), or in place of 1 the float below it.
func (f *Func) IsFraction(v Value) bool {
	if f.Op(v) != Select || !f.IsConst(f.Arg(v, 1), F32.Power(0)-1) {
		return false
	}
	rest := f.At(f.Arg(v, 2))
	return rest.Op == FSub && rest.Type == F32 && f.Op(rest.Args[1]) == FFloor && f.Arg(rest.Args[1], 0) == rest.Args[0]
}
