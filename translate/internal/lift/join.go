package lift

import (
	"math/bits"
	"slices"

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
	// differs marks the registers that need a phi at a join.
	differs []uint64
	// lastBits has the operands of the last phi of bits, which the other register of a pair shares.
	lastBits []ir.Value
}

type snapshot struct {
	at      int32
	readers int32
	mode    mode
	assumed assumptions
}

// startJoins lays out the blocks.
func (l *lifter) startJoins() {
	blocks := l.graph.Blocks
	l.complete, l.pool, l.free = true, l.pool[:0], l.free[:0]
	l.left, l.entered = ir.Cleared(l.left, len(blocks)), ir.Cleared(l.entered, len(blocks))
	vgprs := max(l.graph.VGPRs, int(l.u.Context.VGPRs+l.u.Context.SharedVGPRs), l.u.Stage.EntryVGPRs)
	vgprs = min(vgprs, 256)
	firstExport := flow.FirstVector + vgprs
	if l.graph.Accumulators > 0 {
		firstExport = min(flow.FirstAccumulator+l.graph.Accumulators, flow.NumRegisters)
		l.checkAccumulators()
	}
	l.state = state{regs: ir.Cleared(l.regs, firstExport+exporters[l.u.Stage.Exports].registers(l)), vgprs: vgprs, firstExport: firstExport, dirty: l.dirty[:0]}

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
	s := snapshot{at: int32(len(l.pool)), readers: readers, mode: l.mode, assumed: l.assumed}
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
	if l.alone {
		l.enterAlone(b, preds)
	}
	for _, p := range preds {
		l.release(&l.left[p])
	}
}

func (l *lifter) join(b ir.BlockID, preds []ir.BlockID) {
	l.differs, l.lastBits = ir.Cleared(l.differs, len(l.regs)/64+1), l.lastBits[:0]
	for n, p := range preds {
		l.meetModes(l.left[p].mode)
		if leaves := !l.Encloses(l.Blocks[p].Loop, b); n > 0 || leaves {
			l.markDifferences(l.saved(&l.left[p]), b, leaves)
		}
	}
	for word, rest := range l.differs {
		for ; rest != 0; rest &= rest - 1 {
			if i := 64*word + bits.TrailingZeros64(rest); l.Blocks[b].Kind != ir.Exit || l.outlivesProgram(i) {
				l.joinRegister(i, preds)
			}
		}
	}
}

// markDifferences marks the registers that an edge brings to b with other values, or with values of a loop that it leaves.
func (l *lifter) markDifferences(brought []ir.Value, b ir.BlockID, leaves bool) {
	const chunk = 8
	regs := l.regs[:len(brought)]
	for i := 0; i < len(brought); i++ {
		if i%chunk == 0 && i+chunk <= len(brought) {
			if some := [chunk]ir.Value(brought[i:]); some == [chunk]ir.Value(regs[i:]) && (!leaves || some == [chunk]ir.Value{}) {
				i += chunk - 1
				continue
			}
		}
		if v := brought[i]; v != regs[i] || leaves && !l.Stable(v, b) {
			l.differs[i/64] |= 1 << (i % 64)
		}
	}
}

func (l *lifter) joinRegister(i int, preds []ir.BlockID) {
	l.args = l.args[:0]
	anyBit := false
	for _, p := range preds {
		v := l.pool[int(l.left[p].at)+i]
		if l.Op(v) == ir.Foreign {
			l.regs[i] = v
			return
		}
		l.args, anyBit = append(l.args, v), anyBit || l.isBit(i, v)
	}
	switch {
	case anyBit && i%2 != 0 && l.isBit(i, l.regs[i-1]) && l.differs[i/64]>>((i-1)%64)&1 != 0 && slices.Equal(l.args, l.lastBits):
		l.regs[i] = l.regs[i-1]
	case anyBit && l.joinBits(i):
	case anyBit && l.alone:
		l.regs[i] = l.foreign(ir.I32)
	default:
		for n, v := range l.args {
			l.args[n] = l.asWord(i, l.orInitial(i, v))
		}
		l.regs[i] = l.joinWords(i)
	}
}

// joinWords makes a register's phi. The two halves of a mask that is all ones or zeros share theirs.
func (l *lifter) joinWords(i int) ir.Value {
	if i >= isa.NumScalars {
		return l.Phi(l.args)
	}
	if low := l.regs[i&^1]; i%2 != 0 && l.Op(low) == ir.Phi && l.At(low).Block == l.Current() && slices.Equal(l.Args(low), l.args) {
		return low
	}
	// Lanes agree on a scalar register even when they run alone, or it would be foreign.
	l.Divergent = false
	phi := l.Phi(l.args)
	l.Divergent = l.alone
	return phi
}

// joinBits gives a register a phi of bits, if each edge brings a plain one or nothing.
func (l *lifter) joinBits(i int) bool {
	l.lastBits = append(l.lastBits[:0], l.args...)
	for n, v := range l.lastBits {
		if v == ir.None || l.Op(v) == ir.Undef {
			l.args[n] = l.Undef(ir.Bool)
		} else if l.args[n] = l.asBit(v); l.args[n] == ir.None {
			l.args, l.lastBits = append(l.args[:0], l.lastBits...), l.lastBits[:0]
			return false
		}
	}
	l.regs[i] = l.Phi(l.args)
	return true
}

func (l *lifter) enterLoop(b ir.BlockID) {
	writes := l.graph.Blocks[b].Writes
	writes.AddAll(&l.everywhere)
	for i := 0; i < len(l.regs); i++ {
		switch r := isa.Reg(i); {
		case i < l.firstExport && !writes.Has(i), i >= l.firstExport && !l.loopsExport:
		case l.alone && i < isa.NumScalars && (r == isa.ExecLo || r == isa.ExecHi):
		case l.startsAsMask(i, &writes):
			phi := l.LoopPhi(l.plainBit(r), true)
			if l.regs[i] = phi; l.u.Wave == 64 {
				i++
				l.regs[i] = phi
			}
		default:
			l.regs[i] = l.LoopPhi(l.wordOnEdge(i, l.regs[i]), i >= flow.FirstVector)
			l.At(l.regs[i]).Varying = i >= flow.FirstVector // even a lane that runs alone goes round with the others
		}
	}
	if !l.alone {
		l.Blocks[b].Exec = l.bitOf(isa.ExecLo)
	}
	l.entered[b] = l.save(int32(len(l.Blocks[b].Preds) - 1))
}

// startsAsMask reports whether a mask that a loop writes starts at a register, and enters the loop as bits.
func (l *lifter) startsAsMask(i int, writes *flow.Registers) bool {
	return l.isBit(i, l.regs[i]) && l.plainBit(isa.Reg(i)) != ir.None && (l.u.Wave == 32 || writes.Has(i+1))
}

// wordOnEdge is asWord for the operand of a phi, which may well be dead.
func (l *lifter) wordOnEdge(i int, v ir.Value) ir.Value {
	if l.alone && l.isBit(i, v) {
		return l.foreign(ir.I32)
	}
	return l.asWord(i, l.orInitial(i, v))
}

// bitOnEdge is bitOf on the same terms.
func (l *lifter) bitOnEdge(r isa.Reg) ir.Value {
	switch bit := l.plainBit(r); {
	case bit != ir.None:
		return bit
	case l.alone:
		return l.foreign(ir.Bool)
	}
	mask := l.storedScalar(r)
	if l.u.Wave == 64 {
		mask = l.Pack(mask, l.storedScalar(r+1))
	}
	return l.laneBit(mask)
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
		case v == l.regs[i]: // a phi's operand starts as the phi itself
		case l.Op(v) == ir.Phi && l.At(v).Block == header && l.isBit(i, v):
			arg := l.bitOnEdge(isa.Reg(i) &^ isa.Reg(l.u.Wave/64))
			l.Args(v)[edge] = arg
		case l.Op(v) == ir.Phi && l.At(v).Block == header:
			arg := l.markUnstarted(i, v, l.wordOnEdge(i, l.regs[i]))
			l.Args(v)[edge] = arg
		case i >= l.firstExport:
			l.loopsExport, l.complete = true, false
		case l.alone:
			l.giveUp()
		default:
			l.everywhere.Add(i)
			l.complete = false
		}
	}
	l.release(top)
}
