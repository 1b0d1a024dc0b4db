package ir

// computes marks the operations that CopyArithmetic concerns, unless they give a boolean.
var computes = func() (all [256]bool) {
	for op := range all {
		all[op] = Op(op).IsFloat() || Op(op) >= Call && Op(op) <= Word && Op(op) != FieldU
	}
	all[Const], all[Select], all[Component] = true, true, true
	return all
}()

// skip returns the first value from v up to last that is marked, and is the pass's to copy.
func (r *Rewriter) skip(v, last Value) Value {
	from, to := r.From.Insts[:last], r.To
	live, copies := r.live[:last], r.copies
	for ; v < last; v++ {
		old := &from[v]
		switch {
		case !live[v]:
			continue
		case !r.copiesArithmetic || !computes[old.Op] || old.Type == Bool:
			return v
		}
		to.Site = old.Site
		made := &copies[v]
		if isPlainArithmetic(old.Op, old.Type) {
			a, b, c := copies[old.Args[0]], copies[old.Args[1]], copies[old.Args[2]]
			if a.value != None && b.value != None && (c.value != None || old.Op != FMA) {
				first := to.Next()
				if made.value = to.arithmetic(old.Op, a.value, b.value, c.value); made.value == first && !made.sharpened {
					if in := &to.Insts[first]; in.Op == old.Op && in.Varying == old.Varying {
						made.unchanged = min(a.unchanged, b.unchanged, c.unchanged, foldDepth-1) + 1
					}
				}
				continue
			}
		}
		made.value = r.Copy(v)
		made.unchanged = r.last.unchanged
	}
	return v
}

// Copy returns v made again from what stands for its operands.
func (r *Rewriter) Copy(v Value) Value {
	old, to, copies := &r.From.Insts[v], r.To, r.copies
	r.lastFrom, r.last.unchanged = v, 0
	first := to.Next()
	switch {
	case old.Op == Const:
		r.last.value = to.Const(old.Type, old.Max)
		if !copies[v].sharpened {
			r.last.unchanged = foldDepth
		}
		return r.last.value
	case old.Op.Is(Pinned):
		// No rule looks through a pinned value, so its operands do not count.
		return r.record(v, r.copyPinned(v), first, foldDepth)
	}
	a, b, c, d := copies[old.Args[0]], copies[old.Args[1]], copies[old.Args[2]], copies[old.Args[3]]
	unchanged, needed := min(a.unchanged, b.unchanged, c.unchanged, d.unchanged), uint8(foldDepth)
	if old.Op.IsFloat() || old.Op == Call {
		needed = floatFoldDepth
	}
	// The operands of a commutative operation are in the order of their numbers, which the copy may have turned round.
	reordered := a.value > b.value != (old.Args[0] > old.Args[1]) && old.Op.Is(Commutative)
	if unchanged < needed || copies[v].sharpened || old.Op == Interp2 || reordered {
		return r.record(v, r.remake(old), first, min(unchanged+1, foldDepth))
	}

	// Most values get here: no rule can match, so the value and its facts are taken as they are, and only numbered.
	out := to.extend()
	out.Op, out.Type, out.Varying, out.Align, out.Imm, out.Max = old.Op, old.Type, old.Varying, old.Align, old.Imm, old.Max
	out.Args[0], out.Args[1], out.Args[2], out.Args[3] = a.value, b.value, c.value, d.value
	found, owner := to.find(out)
	if found != None {
		to.Insts, r.last.value = to.Insts[:first], found
		return found
	}
	all := to.Insts
	out.Block = max(all[a.value].Block, all[b.value].Block, all[c.value].Block, all[d.value].Block)
	out.Site, out.user, out.nextUser = to.Site, None, None
	to.enter(first, owner)
	r.last = copyOf{value: first, unchanged: min(unchanged+1, foldDepth)}
	return first
}

// record notes that v became m, and returns m. If m is new since first, and
// differs from v in its operands alone, it is unchanged to the given depth.
func (r *Rewriter) record(v, m, first Value, unchanged uint8) Value {
	old, in := &r.From.Insts[v], &r.To.Insts[m]
	r.last.value = m
	if m >= first && !r.copies[v].sharpened && in.Op == old.Op && in.Imm == old.Imm && in.facts() == old.facts() {
		r.last.unchanged = unchanged
	}
	return m
}

func (r *Rewriter) copyPinned(v Value) Value {
	old := &r.From.Insts[v]
	switch {
	case old.Op == Phi:
		return r.copyPhi(v)
	case old.Op.Is(Listed):
		return r.To.MakeListed(old.Op, old.Type, old.Imm, r.operands(r.args[:0], r.From.Args(v)))
	}
	return r.remake(old)
}

// operands appends what stands for each of some values, in the rewriter's own storage.
func (r *Rewriter) operands(to, values []Value) []Value {
	for _, a := range values {
		to = append(to, r.Get(a))
	}
	r.args = to
	return to
}

// CopyUnder is Copy for a predicated operation, with another value of From for its predicate.
func (r *Rewriter) CopyUnder(v, predicate Value) Value {
	old, first := &r.From.Insts[v], r.To.Next()
	args := r.operands(append(r.args[:0], r.Get(predicate)), r.From.Args(v)[1:])
	r.lastFrom, r.last.unchanged = v, 0
	if old.Op.Is(Listed) {
		return r.record(v, r.To.MakeListed(old.Op, old.Type, old.Imm, args), first, foldDepth)
	}
	return r.record(v, r.To.Make(old.Op, old.Type, old.Imm, args...), first, foldDepth)
}

// remake sends a value through the folder.
func (r *Rewriter) remake(old *Inst) Value {
	in := Inst{Op: old.Op, Type: old.Type, Imm: old.Imm}
	for i, a := range old.Args {
		if a == None {
			break
		}
		in.Args[i] = r.Get(a)
	}
	return r.To.make(&in)
}

func (r *Rewriter) copyPhi(v Value) Value {
	old, args := &r.From.Insts[v], r.From.Args(v)
	if r.From.IsHeader(old.Block) {
		entry := r.Get(args[0])
		made := r.To.LoopPhi(entry, old.Varying || r.To.At(entry).Varying)
		r.To.Insts[made].Max, r.To.Insts[made].Align = old.Max, old.Align
		r.loopPhis = append(r.loopPhis, loopPhi{v, made})
		return made
	}
	r.args = r.args[:0]
	for _, i := range r.kept {
		r.args = append(r.args, r.Get(args[i]))
	}
	return r.To.Phi(r.args)
}
