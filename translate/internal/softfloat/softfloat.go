// Package softfloat writes the bodies of the float routines: the guest's float
// operations that a host lacks, mostly as IEEE arithmetic in integers.
package softfloat

import "github.com/wavelift/wavelift/translate/internal/ir"

type builder struct{ *ir.Func }

// Body returns the code of a routine, for a module with the given float rules.
func Body(r ir.FloatRoutine, floats ir.FloatRules) *ir.Body {
	body := ir.NewBody()
	body.Func.Floats, body.Func.Expand = floats, Expand
	var args [4]ir.Value
	for i, t := range r.Arguments() {
		if t != ir.Void {
			args[i] = body.Argument(t)
		}
	}
	if r.Quick {
		body.Result, body.Exact = builder{&body.Func}.shortcut(r, args)
		body.Fallback = r.General().Routine()
	} else {
		body.Result = Expand(&body.Func, r, args)
	}
	body.Finish(r.To)
	return body
}

// Expand computes a routine within a function, in the way that is right for all arguments.
func Expand(in *ir.Func, r ir.FloatRoutine, args [4]ir.Value) ir.Value {
	f := builder{in}
	t, x, y, z := r.From, args[0], args[1], args[2]
	switch r.Kind {
	case ir.Flush:
		return f.Select(f.EqK(f.AndK(x, t.Inf()), 0), f.SignOf(t, x), x)
	case ir.Signal:
		return f.Select(f.Within(f.Magnitude(t, x), t.Inf()+1, t.Inf()+t.QuietBit()), f.OrK(x, t.QuietBit()), y)
	case ir.Order:
		return f.rank(t, x)
	case ir.Class:
		return f.class(t, x)
	case ir.SoftMin, ir.SoftMax:
		return f.softExtreme(t, x, y, r.Kind == ir.SoftMax)
	case ir.SoftAdd:
		return f.softFMA(r, x, f.Const(t, t.Power(0)), y, ir.Zero)
	case ir.SoftMul:
		return f.softFMA(r, x, y, f.SignOf(t, f.Xor(x, y)), ir.Zero)
	case ir.SoftFMA:
		return f.softFMA(r, x, y, z, ir.Zero)
	case ir.HalfFMA:
		return f.halfFMA(x, y, z)
	case ir.SoftConvert:
		return f.softConvert(r, x)
	case ir.FromSigned, ir.FromUnsigned:
		return f.fromInteger(r, x)
	case ir.ToSigned:
		return f.toSigned(t, x)
	case ir.ToUnsigned:
		return f.toUnsigned(t, x)
	case ir.HalfTowardZero:
		return f.halfTowardZero(x)
	case ir.CutToHalf:
		return f.cutToHalf(x)
	case ir.WidenColor:
		return f.FloatTo(ir.FConvert, ir.F32, ir.F16, x)
	case ir.Ldexp:
		return f.ldexp(r, x, y)
	case ir.FrexpMantissa, ir.FrexpExponent:
		return f.frexp(r, x)
	case ir.Sine:
		return f.sine(x)
	case ir.Cosine:
		return f.cosine(x)
	case ir.Logarithm:
		return f.logarithm(x)
	case ir.TrigPreop:
		return f.trigPreop(x, y)
	case ir.DivScale:
		return f.divScale(t, x, y, z)
	case ir.DivFlag:
		return f.scalingOf(t, x, y).flag
	case ir.DivFMAS:
		return f.softFMA(r, x, y, z, f.Select(args[3], f.divUnscaling(t, z), ir.Zero))
	case ir.Dot:
		return f.dot(r.To, x, y, z)
	case ir.SparseDot:
		return f.sparseDot(r.To, x, y, z)
	case ir.DivFixup:
		return f.divFixup(r, x, y, z)
	default:
		return f.divide(t, x, y)
	}
}

// shortcut builds a cheap result for a Quick routine, and the condition under which it is exact.
func (f builder) shortcut(r ir.FloatRoutine, args [4]ir.Value) (result, exact ir.Value) {
	t, op := r.From, ir.FMA
	switch r.Kind {
	case ir.Ldexp:
		return f.quickLdexp(t, args[0], args[1])
	case ir.Divide:
		return f.quickDivide(t, args[0], args[1])
	case ir.SoftAdd:
		op = ir.FAdd
	case ir.SoftMul:
		op = ir.FMul
	}
	result = f.Float(op, t, args[:3]...)
	exact = f.ULt(f.U32(1), f.exponent(t, result))
	for _, a := range args[:3] {
		if a != ir.None {
			exact = f.And(exact, f.Not(f.IsSubnormal(t, a)))
		}
	}
	if r.Kind == ir.DivFMAS {
		exact = f.And(exact, f.Not(args[3]))
	}
	return result, exact
}
