package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/budget"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// joiner carries the registers from block to block, and makes the phis.
type joiner struct {
	// everywhere holds the registers that get a phi in every loop.
	everywhere flow.Registers
	// loopsExport gives the export registers one too.
	loopsExport bool
	complete    bool

	// left has the state at the end of each block until its successors have
	// read it, and entered that at the top of each loop.
	left, entered []snapshot
	// pool holds the snapshots' registers, and free the offsets that can be used again.
	pool, args []ir.Value
	free       []int32
	counts     []int32
	differs    []bool
}

type snapshot struct {
	at      int32
	readers int32
	mode    mode
}

// startJoins lays out the blocks.
func (l *lifter) startJoins() {
	blocks := l.graph.Blocks
	l.complete, l.pool, l.free = true, l.pool[:0], l.free[:0]
	l.left, l.entered = ir.Cleared(l.left, len(blocks)), ir.Cleared(l.entered, len(blocks))
	vgprs := max(l.graph.VGPRs, int(l.u.Context.VGPRs+l.u.Context.SharedVGPRs), l.u.Stage.EntryVGPRs)
	firstExport := flow.FirstVector + min(vgprs, 256)
	l.state = state{regs: ir.Cleared(l.regs, firstExport+exporters[l.u.Stage.Exports].registers(l)), firstExport: firstExport, dirty: l.dirty[:0]}

	l.counts = ir.Cleared(l.counts, len(blocks))
	for b := range blocks {
		for _, s := range blocks[b].Targets() {
			l.counts[s]++
		}
	}
	for b := range blocks {
		from := &blocks[b]
		l.Blocks = append(l.Blocks, ir.Block{
			Kind:  [...]ir.Kind{ir.Exit, ir.Jump, ir.Branch}[len(from.Targets())],
			Succs: from.Succs, Preds: l.NewPreds(int(l.counts[b])),
			Loop: from.Loop, Outer: from.Outer, End: from.Last,
		})
	}
	for b := range blocks {
		for _, s := range blocks[b].Targets() {
			l.Blocks[s].Preds = append(l.Blocks[s].Preds, ir.BlockID(b))
		}
	}
}

func (l *lifter) save(readers int32) snapshot {
	s := snapshot{at: int32(len(l.pool)), readers: readers, mode: l.mode}
	if n := len(l.free); n > 0 {
		s.at, l.free = l.free[n-1], l.free[:n-1]
		copy(l.pool[s.at:], l.regs)
	} else {
		budget.Check(4*(len(l.pool)+len(l.regs)), l.Site)
		l.pool = append(l.pool, l.regs...)
	}
	return s
}

func (l *lifter) saved(s *snapshot) []ir.Value { return l.pool[s.at:][:len(l.regs)] }

func (l *lifter) release(s *snapshot) {
	if s.readers--; s.readers == 0 {
		l.free = append(l.free, s.at)
	}
}

func (l *lifter) enterBlock(b ir.BlockID) {
	preds := l.Blocks[b].Preds
	if l.IsHeader(b) {
		preds = preds[:1]
	}
	if len(preds) == 0 {
		return // the exit of a program that never ends
	}
	copy(l.regs, l.saved(&l.left[preds[0]]))
	l.mode, l.active = l.left[preds[0]].mode, ir.None
	switch {
	case l.IsHeader(b):
		l.enterLoop(b)
	case len(preds) > 1 || !l.Encloses(l.Blocks[preds[0]].Loop, b):
		l.join(b, preds)
	}
	for _, p := range preds {
		l.release(&l.left[p])
	}
}

func (l *lifter) join(b ir.BlockID, preds []ir.BlockID) {
	l.differs = ir.Cleared(l.differs, len(l.regs))
	for _, p := range preds {
		leaves := !l.Encloses(l.Blocks[p].Loop, b)
		l.meetModes(l.left[p].mode)
		for i, v := range l.saved(&l.left[p]) {
			if v != l.regs[i] || leaves && !l.Stable(v, b) {
				l.differs[i] = true
			}
		}
	}
	for i, differs := range l.differs {
		if !differs || l.Blocks[b].Kind == ir.Exit && !l.outlivesProgram(i) {
			continue
		}
		l.args = l.args[:0]
		for _, p := range preds {
			l.regs[i] = l.saved(&l.left[p])[i]
			l.args = append(l.args, l.register(i))
		}
		l.regs[i] = l.Phi(l.args)
	}
}

func (l *lifter) enterLoop(b ir.BlockID) {
	writes := l.graph.Blocks[b].Writes
	writes.AddAll(&l.everywhere)
	for i := range l.regs {
		if i < l.firstExport && writes.Has(i) || i >= l.firstExport && l.loopsExport {
			l.regs[i] = l.LoopPhi(l.register(i), i >= flow.FirstVector)
		}
	}
	l.Blocks[b].Exec = l.laneBit(l.mask(isa.ExecLo))
	l.entered[b] = l.save(int32(len(l.Blocks[b].Preds) - 1))
}

func (l *lifter) leaveBlock(b ir.BlockID) {
	l.flush()
	forward := int32(0)
	for _, s := range l.Blocks[b].Targets() {
		if s > b {
			forward++
		} else {
			l.closeLoop(b, s)
		}
	}
	if forward > 0 {
		l.left[b] = l.save(forward)
	}
}

// closeLoop fills in the phis of a header for one back edge.
func (l *lifter) closeLoop(from, header ir.BlockID) {
	top, edge := &l.entered[header], l.PredIndex(from, header)
	l.meetModes(top.mode)
	for i, v := range l.saved(top) {
		switch {
		case l.Op(v) == ir.Phi && l.At(v).Block == header:
			arg := l.register(i)
			l.Args(v)[edge] = arg
		case v != l.regs[i] && i >= l.firstExport:
			l.loopsExport, l.complete = true, false
		case v != l.regs[i]:
			l.everywhere.Add(i)
			l.complete = false
		}
	}
	l.release(top)
}
