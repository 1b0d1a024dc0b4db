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
