package ir

import "iter"

// Rewriter copies a function through the folder, which is how passes change
// it. Blocks keep their numbers; branches on constants are taken, and what
// they cut off becomes Dead. It keeps its storage between uses.
type Rewriter struct {
	From, To *Func

	mapped []image
	live   []bool
	// copied is the last result of Copy, and copiedFrom what it was given.
	copied     image
	copiedFrom Value
	stack      []Value
	loops      []loopPhi
	// kept lists the places, among the old predecessors of the open block, of the edges that remain.
	kept []int
	args []Value
}

// An image is what a value became.
type image struct {
	value Value
	// alike is how many levels of its operands, itself being the first, were copied as they were.
	alike uint8
	// sharpened marks a value that the folder knew less of when it saw it.
	sharpened bool
}

// The folder looks this many levels into the operands of a float operation, and of any other.
// It need not see a value again if nothing has changed within its sight.
const floatSight, fullSight = 2, 4

type loopPhi struct{ old, made Value }

// Start begins a copy. Every value counts as dead until it is marked.
func (r *Rewriter) Start(from, to *Func) {
	r.From, r.To = from, to
	to.Reset(len(from.Insts))
	to.Floats, to.Expand, to.Divergent = from.Floats, from.Expand, from.Divergent
	to.Blocks = append(to.Blocks, from.Blocks...)
	r.mapped = Cleared(r.mapped, len(from.Insts))
	r.live = Cleared(r.live, len(from.Insts))
	for v := range firstValue {
		r.mapped[v] = image{value: v, alike: fullSight}
	}
	for _, v := range from.sharpened {
		r.mapped[v].sharpened = true
	}
	r.loops, r.copiedFrom = r.loops[:0], None
}

// MarkLive marks the effects and the branch conditions, and all that they
// use. If same is not nil, a value v with same[v] set uses only that.
func (r *Rewriter) MarkLive(same []Value) {
	for b := range r.From.Blocks {
		r.live[r.From.Blocks[b].Exec] = true
	}
	r.stack = r.From.markLive(r.live, same, r.stack)
}

// Live reports whether v is marked.
func (r *Rewriter) Live(v Value) bool { return r.live[v] }

// Keep marks v alone.
func (r *Rewriter) Keep(v Value) { r.live[v] = true }

// Get returns what stands for v in the copy, which is undefined if nothing was set.
func (r *Rewriter) Get(v Value) Value {
	if m := r.mapped[v].value; m != None || v == None {
		return m
	}
	return r.To.Undef(r.From.Type(v))
}

// Set makes m stand for v.
func (r *Rewriter) Set(v, m Value) {
	if r.mapped[v].value, r.mapped[v].alike = m, 0; r.copiedFrom == v && r.copied.value == m {
		r.mapped[v].alike = r.copied.alike
	}
}

// Blocks opens each block in turn, and copies its branch after the caller has
// copied its values. Call [Rewriter.Finish] afterwards.
func (r *Rewriter) Blocks() iter.Seq[BlockID] {
	return func(yield func(BlockID) bool) {
		for b := range BlockID(len(r.From.Blocks)) {
			r.enter(b)
			if !yield(b) {
				return
			}
			r.leave(b)
		}
	}
}

// Reached reports whether the open block can still be reached.
func (r *Rewriter) Reached() bool { return r.To.Blocks[r.To.open].Kind != Dead }

// Values gives the marked values that were made in the open block b, and sets
// the site for each. Of an unreachable block it gives the floating ones, which
// other blocks may use.
func (r *Rewriter) Values(b BlockID) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		reached := r.Reached()
		for v, last := r.From.Blocks[b].First, r.From.Blocks[b].Last; v < last; v++ {
			if r.live[v] && (reached || !r.From.Op(v).Is(Pinned)) {
				r.To.Site = r.From.Insts[v].Site
				if !yield(v) {
					return
				}
			}
		}
	}
}

// All gives the marked values of all blocks, and then finishes.
func (r *Rewriter) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for b := range r.Blocks() {
			for v := range r.Values(b) {
				if !yield(v) {
					return
				}
			}
		}
		r.Finish()
	}
}

func (f *Func) leadsTo(from, to BlockID) bool {
	b := &f.Blocks[from]
	return b.Kind == Jump && b.Succs[0] == to || b.Kind == Branch && (b.Succs[0] == to || b.Succs[1] == to)
}

func (r *Rewriter) enter(b BlockID) {
	reached := b == 0
	old, block := &r.From.Blocks[b], &r.To.Blocks[b]
	r.To.Open(b)
	block.Preds, r.kept = r.To.NewPreds(len(old.Preds)), r.kept[:0]
	for i, p := range old.Preds {
		if p >= b || r.To.leadsTo(p, b) {
			block.Preds, r.kept = append(block.Preds, p), append(r.kept, i)
			reached = reached || p < b
		}
	}
	if !reached {
		block.Kind, block.Preds, block.Cond, block.Exec = Dead, nil, None, None
	}
}

func (r *Rewriter) leave(b BlockID) {
	block := &r.To.Blocks[b]
	block.Cond, block.Exec = r.Get(block.Cond), r.Get(block.Exec)
	if block.Kind != Branch {
		return
	}
	switch c := r.To.At(block.Cond); {
	case c.Op == Not:
		block.Cond, block.Succs = c.Args[0], [2]BlockID{block.Succs[1], block.Succs[0]}
	case block.Cond == True:
		block.Kind, block.Cond = Jump, None
	case block.Cond == False || c.Op == Undef:
		block.Kind, block.Cond, block.Succs[0] = Jump, None, block.Succs[1]
	}
}

// Kept returns the places, among the old predecessors of the open block, of its present ones.
func (r *Rewriter) Kept() []int { return r.kept }

// Copy returns v made again from what stands for its operands.
func (r *Rewriter) Copy(v Value) Value {
	old, to, mapped := &r.From.Insts[v], r.To, r.mapped
	r.copiedFrom, r.copied.alike = v, 0
	switch {
	case old.Op == Const:
		if r.copied.value = to.Const(old.Type, old.Max); !mapped[v].sharpened {
			r.copied.alike = fullSight
		}
		return r.copied.value
	case old.Op.Is(Pinned):
		first := to.Next()
		return r.compare(v, r.copyPinned(v), first, fullSight)
	}
	a, b, c, d := mapped[old.Args[0]], mapped[old.Args[1]], mapped[old.Args[2]], mapped[old.Args[3]]
	alike, sight := min(a.alike, b.alike, c.alike, d.alike), uint8(fullSight)
	if old.Op.IsFloat() || old.Op == Call {
		sight = floatSight
	}
	first := to.Next()
	if alike < sight || mapped[v].sharpened || old.Op.IsStage() || a.value > b.value != (old.Args[0] > old.Args[1]) && old.Op.Is(Commutative) {
		return r.compare(v, r.remake(old), first, min(alike+1, fullSight))
	}
	out := to.extend()
	out.Op, out.Type, out.Varying, out.Align, out.Imm, out.Max = old.Op, old.Type, old.Varying, old.Align, old.Imm, old.Max
	out.Args[0], out.Args[1], out.Args[2], out.Args[3] = a.value, b.value, c.value, d.value
	found, owner := to.find(out)
	if found != None {
		to.Insts, r.copied.value = to.Insts[:first], found
		return found
	}
	all := to.Insts
	out.Block = max(all[a.value].Block, all[b.value].Block, all[c.value].Block, all[d.value].Block)
	out.Site, out.user, out.nextUser = to.Site, None, None
	to.enter(first, owner)
	r.copied = image{value: first, alike: min(alike+1, fullSight)}
	return first
}

// compare notes that v became m, which is alike that far if it is new since first, and differs in its operands alone.
func (r *Rewriter) compare(v, m, first Value, alike uint8) Value {
	old, in := &r.From.Insts[v], &r.To.Insts[m]
	if r.copied.value = m; m >= first && !r.mapped[v].sharpened && in.Op == old.Op && in.Imm == old.Imm && in.facts() == old.facts() {
		r.copied.alike = alike
	}
	return m
}

func (r *Rewriter) copyPinned(v Value) Value {
	old := &r.From.Insts[v]
	switch {
	case old.Op == Phi:
		return r.copyPhi(v)
	case old.Op.Is(Listed):
		r.args = r.args[:0]
		for _, a := range r.From.Args(v) {
			r.args = append(r.args, r.Get(a))
		}
		return r.To.MakeListed(old.Op, old.Type, old.Imm, r.args)
	}
	return r.remake(old)
}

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
		r.loops = append(r.loops, loopPhi{v, made})
		return made
	}
	r.args = r.args[:0]
	for _, i := range r.kept {
		r.args = append(r.args, r.Get(args[i]))
	}
	return r.To.Phi(r.args)
}

// Finish completes the loop phis, and drops the back edges that are no longer taken.
func (r *Rewriter) Finish() {
	to := r.To
	for _, phi := range r.loops {
		block := r.From.Insts[phi.old].Block
		for i, p := range to.Blocks[block].Preds[1:] {
			arg := r.Get(r.From.Args(phi.old)[r.From.PredIndex(p, block)])
			to.Args(phi.made)[i+1] = arg
		}
	}
	to.Close()
	for b := range BlockID(len(to.Blocks)) {
		if to.IsHeader(b) && to.Blocks[b].Kind != Dead {
			to.pruneBackEdges(b)
		}
	}
	for b := range BlockID(len(to.Blocks)) {
		block := &to.Blocks[b]
		outer := &block.Loop
		if to.IsHeader(b) {
			outer = &block.Outer
		}
		if *outer != NoBlock {
			*outer = to.Blocks[*outer].Loop
		}
		if to.IsHeader(b) && len(block.Preds) < 2 {
			block.Loop, block.Exec = block.Outer, None
		}
	}
}

func (f *Func) pruneBackEdges(header BlockID) {
	block := &f.Blocks[header]
	n := 0
	for i, p := range block.Preds {
		if !f.leadsTo(p, header) {
			continue
		}
		for v := range f.Phis(header) {
			f.Args(v)[n] = f.Args(v)[i]
		}
		block.Preds[n] = p
		n++
	}
	block.Preds = block.Preds[:n]
	for v := range f.Phis(header) {
		f.Insts[v].Args[1] = Value(n)
	}
}
