package lanes

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// slots shares the arrays among values that are not live at once.
type slots struct {
	leases []lease
	free   [ir.NumTypes][]uint32
	// ending starts, for each stage, the list of the leases that end there.
	ending []int32
}

// A lease is the stages, first to last, during which a slot is taken.
type lease struct {
	first, last int32
	value       ir.Value
	// A phi can have one slot as both its inbox and its own.
	inbox, own bool
	next       int32
}

// needFrom records a use in a stage of block b. A value from outside a loop must last through it.
func (m *Mapper) needFrom(v ir.Value, stage int32, b ir.BlockID, otherLanes bool) {
	f := m.from
	if !f.At(v).Varying || m.isLocal(v) || stage == m.stages[v].at && !otherLanes {
		return
	}
	for loop := f.Blocks[b].Loop; loop > m.schedule.Home[v]; loop = f.Blocks[loop].Outer {
		stage = m.lastStage[f.Blocks[loop].End]
	}
	m.stages[v].until = max(m.stages[v].until, stage)
}

func (m *Mapper) findUses() {
	f := m.from
	for b := range ir.BlockID(len(f.Blocks)) {
		for _, v := range m.schedule.Values(b) {
			in, stage := f.At(v), m.stages[v].at
			if isVote(in.Op) {
				stage--
			}
			for i, a := range f.Args(v) {
				if in.Op != ir.Phi {
					m.needFrom(a, stage, b, i == 0 && in.Op.Is(ir.CrossLane) && !isVote(in.Op))
				}
			}
		}
		m.eachLanePhi(b, func(_, operand ir.Value) { m.needFrom(operand, m.lastStage[b], b, false) })
	}
}

// overwritten reports whether a loop's inboxes can be filled while its phis are
// still needed: by a branch that may stay in the iteration, or beside a shuffle that
// reads other elements.
func (m *Mapper) overwritten(header ir.BlockID) bool {
	f := m.from
	for _, latch := range f.Blocks[header].Preds[1:] {
		for _, s := range f.Blocks[latch].Targets() {
			if s != header && f.Encloses(header, s) {
				return true
			}
		}
		if slices.ContainsFunc(m.inStage(m.lastStage[latch]), func(v ir.Value) bool { return f.Op(v) == ir.Shuffle }) {
			return true
		}
	}
	return false
}

func (m *Mapper) findLeases() {
	f := m.from
	m.leases = m.leases[:0]
	for b := range ir.BlockID(len(f.Blocks)) {
		apart := f.IsHeader(b) && m.overwritten(b)
		for _, v := range m.schedule.Values(b) {
			stage := m.stages[v]
			if f.Op(v) == ir.Phi && f.At(v).Varying {
				last := max(stage.at, stage.until)
				if f.IsHeader(b) {
					last = m.lastStage[f.Blocks[b].End]
				}
				// An edge out of a loop fills the inbox in its last iteration, so earlier iterations may use the slot.
				m.leases = append(m.leases, lease{first: m.lastStage[f.Blocks[b].Preds[0]], last: last, value: v, inbox: true, own: !apart})
				if !apart {
					continue
				}
			}
			if stage.until != 0 {
				m.leases = append(m.leases, lease{first: stage.at, last: stage.until, value: v, own: true})
			}
		}
	}
	slices.SortStableFunc(m.leases, func(x, y lease) int { return int(x.first - y.first) })
}

func (m *Mapper) assignSlots(stages int32) {
	m.findUses()
	m.findLeases()
	for t := range m.free {
		m.free[t] = m.free[t][:0]
	}
	m.ending = ir.Cleared(m.ending, int(stages))
	count, released := uint32(0), int32(0)
	for i := range m.leases {
		l := &m.leases[i]
		for ; released < l.first; released++ {
			for at := m.ending[released]; at != 0; at = m.leases[at-1].next {
				m.release(&m.leases[at-1])
			}
		}
		free, slot := &m.free[m.from.Type(l.value).Bits()], count+1
		if n := len(*free); n > 0 {
			slot, *free = (*free)[n-1], (*free)[:n-1]
		} else {
			count++
		}
		if l.inbox {
			m.stages[l.value].inbox = slot
		}
		if l.own {
			m.stages[l.value].slot = slot
		}
		l.next, m.ending[l.last] = m.ending[l.last], int32(i+1)
	}
}

func (m *Mapper) release(l *lease) {
	slot := m.stages[l.value].slot
	if l.inbox {
		slot = m.stages[l.value].inbox
	}
	t := m.from.Type(l.value).Bits()
	m.free[t] = append(m.free[t], slot)
}
