package ir

import "testing"

func TestFolderLeavesWhatTheHostDecides(t *testing.T) {
	var f Func
	f.Reset(0)
	one, half, small := f.FloatConst(F32, 1), f.FloatConst(F32, 0.5), f.Const(F32, F32.MinNormal())
	if v := f.Float(FAdd, F32, half, half); v != one {
		t.Errorf("0.5 + 0.5 is %s", f.Op(v))
	}
	kept := map[string]Value{
		"a subnormal operand": f.Float(FMul, F32, f.U32(1), f.FloatConst(F32, 1<<40)),
		"a subnormal result":  f.Float(FMul, F32, small, half),
		"an approximation":    f.Float(FDiv, F32, one, f.FloatConst(F32, 3)),
	}
	f.Floats.Of(F32).Rounding = TowardZero
	kept["another rounding mode"] = f.Float(FSub, F32, one, f.FloatConst(F32, 1e-10))
	for what, v := range kept {
		if f.Op(v) == Const {
			t.Errorf("it folded %s", what)
		}
	}
}
