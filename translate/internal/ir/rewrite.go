package ir

import "iter"

// Rewriter copies a function through the folder, which is how passes change
// it. Blocks keep their numbers; branches on constants are taken, and what
// they cut off becomes Dead. It keeps its storage between uses.
//
// A pass that replaces some values and keeps the rest reads:
//
//	r.Start(from, to)
//	r.MarkLive(nil)
//	for v := range r.All() {
//		r.Set(v, r.Copy(v)) // or any value made in to, from r.Get of the operands
//	}
type Rewriter struct {
	From, To *Func

	// Liveness marks the values of From that are to be copied.
	Liveness
	// copies is indexed by the values of From.
	copies []copyOf
	// last is the latest result of Copy, and lastFrom what it was given. Set learns from them that a value is unchanged.
	last     copyOf
	lastFrom Value
	loopPhis []loopPhi
	// copiesArithmetic says that Values sees to the values which only compute.
	copiesArithmetic bool
	// kept lists the places, among the old predecessors of the open block, of the edges that remain.
	kept []int
	args []Value
}

// A copyOf is what a value became.
type copyOf struct {
	value Value
	// unchanged is the depth to which the copy is as the original: 1 if the value itself is, 2 if its operands are too, and so on.
	unchanged uint8
	// sharpened marks a value of which more is known now than when it was last folded.
	sharpened bool
}

// The folder's rules look this many levels into the operands of a float operation, and of any other.
// If nothing has changed to that depth, they would not match now either, and the copy skips them.
const floatFoldDepth, foldDepth = 2, 4

// A loopPhi waits for its operands on the back edges, which are copied after it.
type loopPhi struct{ old, made Value }

// Start begins a copy. Every value counts as dead until it is marked.
func (r *Rewriter) Start(from, to *Func) {
	r.From, r.To = from, to
	to.Reset(len(from.Insts))
	to.Floats, to.Expand, to.Divergent = from.Floats, from.Expand, from.Divergent
	to.Blocks = append(to.Blocks, from.Blocks...)
	r.copies = Cleared(r.copies, len(from.Insts))
	r.live = Cleared(r.live, len(from.Insts))
	for v := range firstValue {
		r.copies[v] = copyOf{value: v, unchanged: foldDepth}
	}
	for _, v := range from.sharpened {
		r.copies[v].sharpened = true
	}
	r.loopPhis, r.lastFrom, r.copiesArithmetic = r.loopPhis[:0], None, false
}

// CopyArithmetic makes [Rewriter.Values] copy the values that only compute a number, and not give them.
// Those are most of a function, and few passes would do anything else with them.
func (r *Rewriter) CopyArithmetic() { r.copiesArithmetic = true }

// MarkLive marks the effects and the branch conditions, and all that they
// use. If same is not nil, a value v with same[v] set uses only that.
func (r *Rewriter) MarkLive(same []Value) { r.Mark(r.From, same) }

// Get returns what stands for v in the copy, which is undefined if nothing was set.
func (r *Rewriter) Get(v Value) Value {
	if m := r.copies[v].value; m != None || v == None {
		return m
	}
	return r.To.Undef(r.From.Type(v))
}

// Set makes m stand for v.
func (r *Rewriter) Set(v, m Value) {
	r.copies[v].value, r.copies[v].unchanged = m, 0
	if r.lastFrom == v && r.last.value == m {
		r.copies[v].unchanged = r.last.unchanged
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
			if v = r.skip(v, last); v < last && (reached || !r.From.Op(v).Is(Pinned)) {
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

// enter opens a block with the edges that still lead to it. Back edges are kept for now, since their blocks come later.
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

// leave copies the branch of a block, without any Not, or makes it a jump if its outcome is known.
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

// Finish completes the loop phis, and drops the back edges that are no longer taken.
func (r *Rewriter) Finish() {
	to := r.To
	for _, phi := range r.loopPhis {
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
	to.dropSpentLoops()
}

// dropSpentLoops turns the loops that have lost their last back edge into plain blocks of the loop around them.
func (f *Func) dropSpentLoops() {
	for b := range BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		outer := &block.Loop
		if f.IsHeader(b) {
			outer = &block.Outer
		}
		if *outer != NoBlock {
			*outer = f.Blocks[*outer].Loop // which is itself unless that loop was dropped
		}
		if f.IsHeader(b) && len(block.Preds) < 2 {
			block.Loop, block.Exec = block.Outer, None
		}
	}
}

// pruneBackEdges drops the predecessors that no longer lead to a header, and their operands in its phis.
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
