package ir

// Float operations. They are the host's: what the guest does differently is
// built around them. Arithmetic reads its operands as its own type; a
// comparison or a conversion from a float has the operands' type in Imm.
const (
	FAdd = firstFloatOp + iota
	FSub
	FMul
	FMA
	FNeg
	FAbs
	FEq // the comparisons are false if an operand is NaN
	FNe
	FLt
	FLe
)

var floatOps = [firstMemoryOp]opInfo{
	FAdd: {"fadd", Commutative}, FSub: {"fsub", 0}, FMul: {"fmul", Commutative}, FMA: {"fma", 0},
	FNeg: {"fneg", 0}, FAbs: {"fabs", 0},
	FEq: {"feq", Commutative}, FNe: {"fne", Commutative}, FLt: {"flt", 0}, FLe: {"fle", 0},
}

// FloatRules says what the folder may assume about floats.
type FloatRules struct {
	// Nearest says that every operation rounds to nearest even.
	Nearest bool
}

// FloatOperand returns the type as which a float operation reads operand i.
func (in *Inst) FloatOperand(int) Type {
	if in.Type == Bool {
		return Type(in.Imm)
	}
	return in.Type
}

// foldFloat returns a simpler value for a float operation, or None.
func (f *Func) foldFloat(in *Inst) Value {
	if in.Op == FNeg && f.Op(in.Args[0]) == FNeg && f.Type(in.Args[0]) == in.Type && in.Type != F16 {
		return f.Arg(in.Args[0], 0)
	}
	return None
}
