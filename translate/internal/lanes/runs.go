package lanes

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
)

// A block is laid out in stages. Each has the uniform values whose operands
// are ready, and then a run: one loop over the elements for the varying values.
// Stages are numbered through the whole function.

type runs struct {
	stages []valueStage
	// firstStage and lastStage bound each block's stages.
	firstStage, lastStage []int32
	byStage               []ir.Value
	starts                []int32

	slots

	// The run being written.
	stage   int32
	element ir.Value
	votes   []ir.Value
	tallies []ir.Value
	pending []ir.Value
}

type valueStage struct {
	// at is the stage that computes the value. A vote is collected in the run before.
	at int32
	// until is the last stage that needs it from its slot, or 0 if it has none.
	until int32
	// slot holds a varying value, and inbox the operand of a varying phi. They are numbered from 1.
	slot, inbox uint32
	// loaded is the stage in whose run copies holds the value.
	loaded int32
}

func isVote(op ir.Op) bool { return op == ir.Ballot || op == ir.Any }

func (m *Mapper) planRuns() {
	f := m.from
	m.stages = ir.Cleared(m.stages, len(f.Insts))
	m.firstStage, m.lastStage = ir.Cleared(m.firstStage, len(f.Blocks)), ir.Cleared(m.lastStage, len(f.Blocks))
	next := int32(1)
	for b := range ir.BlockID(len(f.Blocks)) {
		m.firstStage[b] = next
		m.lastStage[b] = m.stageBlock(b, next)
		next = m.lastStage[b] + 1
	}

	m.starts = ir.Cleared(m.starts, int(next)+2)
	total := 0
	for b := range ir.BlockID(len(f.Blocks)) {
		for _, v := range m.schedule.Values(b) {
			m.starts[m.stages[v].at+2]++
			total++
		}
	}
	for s := range next {
		m.starts[s+2] += m.starts[s+1]
	}
	m.byStage = ir.Cleared(m.byStage, total)
	for b := range ir.BlockID(len(f.Blocks)) {
		for _, v := range m.schedule.Values(b) {
			at := &m.starts[m.stages[v].at+1]
			m.byStage[*at] = v
			*at++
		}
	}
	m.assignSlots(next)
}

func (m *Mapper) inStage(s int32) []ir.Value { return m.byStage[m.starts[s]:m.starts[s+1]] }

// stageBlock gives each value of a block its stage, and returns the last.
func (m *Mapper) stageBlock(b ir.BlockID, first int32) int32 {
	f := m.from
	// run is the latest stage with a varying value. The others are the earliest
	// stages that keep the accesses in order: for a varying one, for a uniform
	// load, and for a uniform effect.
	run, access, load, effect := first, first, first, first
	last := first
	for _, v := range m.schedule.Values(b) {
		in, at := f.At(v), first
		for i, a := range f.Args(v) {
			ready := m.stages[a].at
			if i == 0 && in.Op.Is(ir.CrossLane) && (isVote(in.Op) || f.At(a).Varying) {
				ready = max(ready, first-1) + 1
				if isVote(in.Op) {
					ready = max(ready, first+1)
				}
			}
			if in.Op != ir.Phi {
				at = max(at, ready)
			}
		}
		ordered := in.Op.Is(ir.Effect | ir.Predicated)
		switch {
		case in.Op == ir.Phi || m.isLocal(v):
		case in.Varying && ordered:
			run = max(run, at, access)
			at, effect = run, run+1
			if in.Op.Is(ir.Effect) {
				load = run + 1
			}
			if in.Op == ir.Atomic {
				access = run + 1
			}
		case in.Varying:
			run = max(run, at)
			at = run
		case in.Op.Is(ir.Effect):
			at = max(at, effect, access)
			access, load, effect = at, at, at
		case ordered:
			at = max(at, load)
			access, effect = max(access, at), max(effect, at)
		}
		m.stages[v].at, last = at, max(last, at)
	}
	return last
}

func (m *Mapper) loopedValues(b ir.BlockID) {
	m.votes = m.votes[:0]
	for s := m.firstStage[b]; s <= m.lastStage[b]; s++ {
		m.stage, m.element = 0, ir.None
		votes, work := m.votes, false
		for _, v := range m.inStage(s) {
			switch in := m.from.At(v); {
			case in.Varying:
				work = work || !m.isLocal(v) && (in.Op != ir.Phi || m.stages[v].slot != m.stages[v].inbox && m.stages[v].slot != 0)
			case isVote(in.Op):
				m.to.Site = in.Site
				m.copies[v][0], votes = m.tally(v, votes[0]), votes[1:]
			default:
				m.to.Site = in.Site
				m.copies[v][0] = m.value(v, ir.Zero)
			}
		}
		m.votes = m.votes[:0]
		if s < m.lastStage[b] {
			for _, v := range m.inStage(s + 1) {
				if isVote(m.from.Op(v)) {
					m.votes = append(m.votes, v)
				}
			}
		}
		if passes := s == m.lastStage[b] && m.passesLanes(b); work || passes || len(m.votes) > 0 {
			m.run(b, s, passes)
		}
	}
}

// run writes the loop of one stage. It leaves in votes what each has collected.
func (m *Mapper) run(b ir.BlockID, s int32, passes bool) {
	f := m.to
	before := f.Current()
	block := m.open(2)
	header := f.Current()
	block.Preds, block.Loop, block.End, block.Rolled = append(block.Preds, before, header), header, header, true
	m.stage, m.element = s, f.LoopPhi(ir.Zero, true)
	f.At(m.element).Max = uint64(m.layout.Lanes - 1)
	m.tallies = m.tallies[:0]
	for _, v := range m.votes {
		m.tallies = append(m.tallies, f.LoopPhi(f.ZeroOf(m.from.Type(v)), true))
	}

	for _, v := range m.inStage(s) {
		in, stage := m.from.At(v), &m.stages[v]
		if !in.Varying || m.isLocal(v) || in.Op == ir.Phi && (stage.slot == stage.inbox || stage.slot == 0) {
			continue
		}
		if f.Site = in.Site; in.Op == ir.Phi {
			m.copies[v][0] = f.Make(ir.SlotLoad, in.Type, stage.inbox-1, m.element)
		} else {
			m.copies[v][0] = m.value(v, m.element)
		}
		if stage.loaded = s; stage.slot != 0 {
			f.Make(ir.SlotStore, ir.Void, stage.slot-1, m.element, m.copies[v][0])
		}
	}
	for i, v := range m.votes {
		phi := m.tallies[i]
		m.votes[i] = m.vote(v, phi, m.element)
		f.Args(phi)[1] = m.votes[i]
	}
	if passes {
		m.passLanes(b)
	}

	next := f.AddK(m.element, 1)
	f.Args(m.element)[1] = next
	again := f.ULt(next, m.runLength())
	block = &f.Blocks[header]
	block.Kind, block.Cond, block.Succs = ir.Branch, again, [2]ir.BlockID{header, header + 1}
	block = m.open(1)
	block.Preds = append(block.Preds, header)
	for i := range m.votes {
		m.votes[i] = f.Phi(m.votes[i : i+1])
	}
	m.stage, m.element = 0, ir.None
}

// maxPlainRun is the most lanes whose loop shows its length.
const maxPlainRun = 16

// runLength returns the number of lanes in a run, in a form that keeps its loop rolled.
func (m *Mapper) runLength() ir.Value {
	if m.layout.Lanes <= maxPlainRun || !m.u.Stage.Workgroup || !m.u.Device.Quirks.Has(quirk.UnrolledLoops) {
		return m.to.U32(m.layout.Lanes)
	}
	return m.to.AddK(m.input(ir.NoGroups, 2), int64(m.layout.Lanes))
}

// fetch returns an element of a varying value.
func (m *Mapper) fetch(v, element ir.Value) ir.Value {
	stage := &m.stages[v]
	switch {
	case m.isLocal(v):
		return m.local(v, element)
	case element == m.element && stage.loaded == m.stage:
		return m.copies[v][0]
	}
	slot := stage.slot
	if slot == 0 {
		slot = stage.inbox // a phi that only its own run uses
	}
	loaded := m.to.Make(ir.SlotLoad, m.from.Type(v).Bits(), slot-1, element)
	if element == m.element {
		m.copies[v][0], stage.loaded = loaded, m.stage
	}
	return loaded
}

// eachLanePhi calls visit for the varying phis that the edges out of a block feed.
func (m *Mapper) eachLanePhi(b ir.BlockID, visit func(phi, operand ir.Value)) {
	for _, s := range m.from.Blocks[b].Targets() {
		for _, v := range m.schedule.Values(s) {
			if m.from.Op(v) != ir.Phi {
				break
			}
			operand := m.from.Args(v)[m.from.PredIndex(b, s)]
			// An inbox that is left alone holds some other value, which need not be within the phi's bounds.
			in := m.from.At(v)
			if bounded := in.Max != in.Type.Ones() || in.Align != 0; in.Varying && (bounded || m.from.Op(operand) != ir.Undef) {
				visit(v, operand)
			}
		}
	}
}

// inPlace reports whether an operand already lies in a phi's inbox.
func (m *Mapper) inPlace(phi, operand ir.Value) bool {
	return m.stages[operand].slot == m.stages[phi].inbox
}

func (m *Mapper) passesLanes(b ir.BlockID) (found bool) {
	m.eachLanePhi(b, func(phi, operand ir.Value) { found = found || !m.inPlace(phi, operand) })
	return found
}

// passLanes fills the inboxes of the successors' phis. It reads all before it writes any.
func (m *Mapper) passLanes(b ir.BlockID) {
	m.pending = m.pending[:0]
	m.eachLanePhi(b, func(phi, operand ir.Value) {
		if !m.inPlace(phi, operand) {
			m.pending = append(m.pending, phi, m.get(operand, m.element))
		}
	})
	for i := 0; i < len(m.pending); i += 2 {
		m.to.Make(ir.SlotStore, ir.Void, m.stages[m.pending[i]].inbox-1, m.element, m.pending[i+1])
	}
}
