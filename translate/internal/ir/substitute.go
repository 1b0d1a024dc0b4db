package ir

// maxSubstituted bounds the values that [Func.Substituted] looks at.
const maxSubstituted = 64

// Substituted makes the integer arithmetic that gives v again, with some values replaced, so that it may fold.
// The function returns None for a value that it does not replace.
func (f *Func) Substituted(v Value, replace func(*Inst) Value) Value {
	left := maxSubstituted
	var visit func(Value) Value
	visit = func(v Value) Value {
		in := *f.At(v)
		if with := replace(&in); with != None {
			return with
		}
		if left--; left < 0 || in.Op != Select && in.Op != Masked && (in.Op < And || in.Op > Hi) {
			return v
		}
		for i, a := range in.Args {
			if a != None {
				in.Args[i] = visit(a)
			}
		}
		return f.Make(in.Op, in.Type, in.Imm, in.Args[:]...)
	}
	return visit(v)
}
