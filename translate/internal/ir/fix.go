package ir

import "math/bits"

// Fix turns a floating value into a constant where it stands. What uses it folds when f is next copied,
// and no value may be made in f until then.
func (f *Func) Fix(v Value, value uint64) {
	f.Insts[v] = Inst{Op: Const, Type: f.Type(v).Bits(), Max: value, Align: uint8(bits.TrailingZeros64(value))}
	f.sharpened = append(f.sharpened, v)
}

// Forget turns a floating value into an Undef where it stands, on the same terms as Fix.
func (f *Func) Forget(v Value) {
	f.Insts[v] = Inst{Op: Undef, Type: f.Type(v).Bits(), Align: 64}
	f.sharpened = append(f.sharpened, v)
}

// Become turns a floating value into an operation without operands where it stands, on the same terms as Fix.
func (f *Func) Become(v Value, op Op, t Type, imm uint32) {
	f.Insts[v] = Inst{Op: op, Type: t, Imm: imm, Site: f.Insts[v].Site}
	f.derive(&f.Insts[v], nil, false)
	f.sharpened = append(f.sharpened, v)
}
