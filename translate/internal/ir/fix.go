package ir

import "math/bits"

// Fix turns a floating value into a constant where it stands. What uses it folds when f is next copied,
// and no value may be made in f until then.
func (f *Func) Fix(v Value, value uint64) {
	f.Insts[v] = Inst{Op: Const, Type: f.Type(v).Bits(), Max: value, Align: uint8(bits.TrailingZeros64(value))}
	f.sharpened = append(f.sharpened, v)
}
