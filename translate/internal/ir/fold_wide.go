package ir

// The guest does 64-bit arithmetic a word at a time. These rules join the
// words again, and take them apart where one alone is used.

func (f *Func) foldHalf(op Op, x Value) Value {
	switch in := f.At(x); in.Op {
	case Pack:
		return in.Args[op-Lo]
	case Undef:
		return f.Undef(I32)
	}
	return None
}

func (f *Func) foldPack(lo, hi Value) Value {
	switch {
	case f.Op(lo) == Undef && f.Op(hi) == Undef:
		return f.Undef(I64)
	case f.Op(lo) == Lo && f.Op(hi) == Hi && f.Arg(lo, 0) == f.Arg(hi, 0):
		return f.Arg(lo, 0)
	case f.Op(lo) == Lo && hi == Zero && f.Insts[f.Arg(lo, 0)].Max < 1<<32:
		return f.Arg(lo, 0)
	}
	return f.fuseAdd(lo, hi)
}

// carryOf returns the operands of the sum if v is Bit(Carry(x, y)) and sum is x + y.
func (f *Func) carryOf(v, sum Value) (x, y Value, ok bool) {
	in := &f.Insts[v]
	if in.Op != Select || !f.IsConst(in.Args[1], 1) || in.Args[2] != Zero {
		return None, None, false
	}
	less := &f.Insts[in.Args[0]]
	if less.Op != ULt || less.Args[0] != sum {
		return None, None, false
	}
	x = less.Args[1]
	if f.has(sum, Add, x) {
		return x, f.other(sum, x), true
	}
	// Constants were gathered: x is z + j and the sum is z + k.
	z, j, ok := f.withConstant(x, Add)
	if sumOf, k, isSum := f.withConstant(sum, Add); ok && isSum && sumOf == z {
		return x, f.U32(uint32(k - j)), true
	}
	return None, None, false
}

// fuseAdd returns a 64-bit sum if hi adds the carry out of lo to something.
func (f *Func) fuseAdd(lo, hi Value) Value {
	if f.Op(lo) != Add {
		return None
	}
	rest := Zero
	x, y, ok := f.carryOf(hi, lo)
	for i := 0; i < 2 && !ok && f.Op(hi) == Add; i++ {
		x, y, ok = f.carryOf(f.Arg(hi, i), lo)
		rest = f.Arg(hi, 1-i)
	}
	if !ok {
		return None
	}
	p, q := rest, Zero
	if f.Op(rest) == Add {
		p, q = f.Arg(rest, 0), f.Arg(rest, 1)
	}
	// Either pairing gives the same sum; prefer the one that restores whole values.
	if f.affinity(x, q)+f.affinity(y, p) > f.affinity(x, p)+f.affinity(y, q) {
		p, q = q, p
	}
	return f.Add(f.Pack(x, p), f.Pack(y, q))
}

// affinity guesses how likely two words are to be the halves of one value.
func (f *Func) affinity(lo, hi Value) int {
	l, h := &f.Insts[lo], &f.Insts[hi]
	switch {
	case l.Op == Lo && h.Op == Hi && l.Args[0] == h.Args[0], h.Op == Sar && h.Args[0] == lo:
		return 4
	case l.Op == Add && h.Op == Add, l.Op == Word && h.Op == Word && l.Args[0] == h.Args[0]:
		return 3
	case l.Op == h.Op:
		return 2
	case l.Varying == h.Varying:
		return 1
	}
	return 0
}
