package ir

// About half of a shader's values are sums, products and extremes of 32-bit floats. No rule folds
// those unless their operands are constants, and nothing is known of their bits, so they take a shorter way.
// Nor are they numbered: where a compiler has left the same work in two branches, one value for both would be computed before either.

// isPlainArithmetic reports whether arithmetic serves an operation.
func isPlainArithmetic(op Op, t Type) bool { return t == F32 && op >= FAdd && op <= FMax }

// arithmetic is make for those operations. Only FMA has a z.
func (f *Func) arithmetic(op Op, x, y, z Value) Value {
	all := f.Insts
	a, b := &all[x], &all[y]
	if op.Is(Commutative) && b.Op != Const && (a.Op == Const || x > y) {
		x, y = y, x
	}
	if len(all) == cap(all) || a.Op == Const && b.Op == Const {
		return f.make(&Inst{Op: op, Type: F32, Args: [4]Value{x, y, z}})
	}
	v, c := Value(len(all)), &all[z]
	f.Insts = all[:v+1]
	out := &f.Insts[v]
	out.Op, out.Type, out.Varying, out.Align, out.Imm = op, F32, truth(a.Varying)|truth(b.Varying)|truth(c.Varying) != 0, 0, 0
	out.Args[0], out.Args[1], out.Args[2], out.Args[3] = x, y, z, None
	out.Block, out.Site, out.Max = max(a.Block, b.Block, c.Block), f.Site, 1<<32-1
	out.user, out.nextUser = None, None
	return v
}
