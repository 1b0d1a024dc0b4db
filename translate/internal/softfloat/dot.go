package softfloat

import "github.com/wavelift/wavelift/translate/internal/ir"

// addProduct returns sum + x×y in t, which is I32 or a float type.
func (f builder) addProduct(t ir.Type, x, y, sum ir.Value) ir.Value {
	if t.IsFloat() {
		return f.Float(ir.FMA, t, x, y, sum)
	}
	return f.Add(sum, f.Mul(x, y))
}

func (f builder) dot(t ir.Type, x, y, sum ir.Value) ir.Value {
	for i := range 4 {
		sum = f.addProduct(t, f.Word(x, i), f.Word(y, i), sum)
	}
	return sum
}

func (f builder) sparseDot(t ir.Type, x, y, sum ir.Value) ir.Value {
	for i := range 2 {
		sum = f.addProduct(t, f.Word(x, i), SparsePartner(f.Func, x, y, i), sum)
	}
	return sum
}

// SparsePartner returns the word of y that word i of x multiplies in an [ir.SparseDot].
func SparsePartner(f *ir.Func, x, y ir.Value, i int) ir.Value {
	isSet := func(bit int) ir.Value { return f.NonZero(f.AndK(f.Word(x, 2), 1<<(2*i+bit))) }
	return f.Select(isSet(1), f.Select(isSet(0), f.Word(y, 3), f.Word(y, 2)), f.Select(isSet(0), f.Word(y, 1), f.Word(y, 0)))
}
