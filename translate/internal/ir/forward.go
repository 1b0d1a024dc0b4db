package ir

import "slices"

// Forwarder edits a function where it stands: it drops the values that are not
// marked, and lets others stand for some. That is all that the passes which only
// remove things need, and costs a fraction of a copy. It keeps its storage between uses.
//
// A value whose operands change is folded again, if the result fits its place.
// The rest of the folding, and taking branches on constants, is left to the next copy.
type Forwarder struct {
	// Liveness marks the values that stay. One that is used but not marked becomes undefined.
	Liveness
	f *Func
	// edits has, for each value that is not as it was, what stands for it now. That may be the value itself.
	edits []Value
}

// Start begins with no value marked.
func (w *Forwarder) Start(f *Func) { w.f, w.live = f, Cleared(w.live, len(f.Insts)) }

// Forward replaces each marked value v by instead[v], an earlier one, where
// that is set. For a predicated operation it replaces the predicate.
func (w *Forwarder) Forward(instead []Value) {
	f, live := w.f, w.live
	w.edits = Cleared(w.edits, len(live))
	edits, instead := w.edits[:len(live)], instead[:len(live)]
	for v := int(firstValue); v < len(live); v++ {
		switch in := &f.Insts[v]; {
		case !live[v]:
			if in.Op != Const {
				w.drop(Value(v), Value(v))
			}
		case instead[v] != None && in.Op.Is(Predicated):
			f.Args(Value(v))[0] = instead[v]
			w.update(Value(v))
		case instead[v] != None:
			w.drop(Value(v), w.get(instead[v]))
		case in.Op.Is(Listed):
			if in.Op == Phi && f.Divergent && !in.Varying || slices.ContainsFunc(f.Args(Value(v)), func(a Value) bool { return edits[a] != None }) {
				w.update(Value(v))
			}
		case edits[in.Args[0]]|edits[in.Args[1]]|edits[in.Args[2]]|edits[in.Args[3]] != None:
			w.update(Value(v))
		}
	}
	for b := range BlockID(len(f.Blocks)) {
		w.finishBlock(b)
	}
	f.Pinned = slices.DeleteFunc(f.Pinned, func(v Value) bool { return !f.Op(v).Is(Pinned) })
	w.f = nil
}

func (w *Forwarder) finishBlock(b BlockID) {
	f, block := w.f, &w.f.Blocks[b]
	block.Cond, block.Exec = w.get(block.Cond), w.get(block.Exec)
	if c := f.At(block.Cond); c.Op == Not {
		block.Cond, block.Succs = c.Args[0], [2]BlockID{block.Succs[1], block.Succs[0]}
	}
	if !f.IsHeader(b) {
		return
	}
	for phi := range f.Phis(b) {
		for i, a := range f.Args(phi) {
			f.Args(phi)[i] = w.get(a)
		}
	}
}

// drop leaves a value with no operation. Its type waits in Imm, in case it is still used.
func (w *Forwarder) drop(v, standIn Value) {
	in := &w.f.Insts[v]
	in.Op, in.Type, in.Imm, in.Args, w.edits[v] = 0, Void, uint32(in.Type), [4]Value{}, standIn
}

// get returns what stands for v.
func (w *Forwarder) get(v Value) Value {
	if w.edits[v] == None {
		return v
	}
	v = w.edits[v]
	if in := &w.f.Insts[v]; in.Op == 0 {
		in.Op, in.Type, in.Imm, in.Varying, in.Align, in.Max, in.Block = Undef, Type(in.Imm).Bits(), 0, false, 64, 0, 0
	}
	return v
}

// update gives a value its new operands, and what follows from them.
func (w *Forwarder) update(v Value) {
	f := w.f
	in, args := &f.Insts[v], f.Args(v)
	were, block, varies := in.facts(), BlockID(0), false
	inLoop := in.Op == Phi && f.IsHeader(in.Block)
	if inLoop {
		args = args[:1] // the rest come later
	}
	for i, a := range args {
		args[i] = w.get(a)
		block, varies = max(block, f.Insts[args[i]].Block), varies || f.Insts[args[i]].Varying
	}
	if !in.Op.Is(Pinned) && in.Block != block {
		in.Block, w.edits[v] = block, v
	}
	switch {
	case inLoop:
		in.Varying = in.Varying || varies || f.Divergent
	case in.Op.IsFloat():
		in.Varying = varies
	case in.Op.Is(Listed):
		f.derive(in, args, varies)
	default:
		f.derive(in, in.Args[:], varies)
	}
	if in.facts() != were {
		w.edits[v] = v
	}
	if !inLoop && (!isPlainArithmetic(in.Op, in.Type) || !varies) {
		f.sharpened = append(f.sharpened, v)
		w.refold(v, args)
	}
}

func (w *Forwarder) refold(v Value, args []Value) {
	f := w.f
	switch in := &f.Insts[v]; {
	case in.Op == Phi:
		if f.Stable(args[0], in.Block) && !slices.ContainsFunc(args, func(a Value) bool { return a != args[0] }) {
			w.drop(v, args[0])
		}
	case in.Op.Is(Predicated) && args[0] == False && in.Type == Void:
		w.drop(v, v)
	case in.Op.Is(Predicated) && args[0] == False:
		w.replace(v, f.ZeroOf(in.Type))
	case !in.Op.Is(Listed):
		if in.Op.Is(Commutative) {
			f.order(in)
		}
		form := *in
		w.replace(v, f.fold(&form))
	}
}

// replace lets m stand for v if it comes before v, or else takes its form if its operands do.
func (w *Forwarder) replace(v, m Value) {
	in, made := &w.f.Insts[v], &w.f.Insts[m]
	switch {
	case m == None:
	case m < v:
		w.drop(v, m)
	case max(made.Args[0], made.Args[1], made.Args[2], made.Args[3]) < v && !made.Op.Is(Pinned):
		site, user, nextUser := in.Site, in.user, in.nextUser
		*in = *made
		in.Site, in.user, in.nextUser, w.edits[v] = site, user, nextUser, v
	}
}
