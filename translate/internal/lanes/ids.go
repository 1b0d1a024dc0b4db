package lanes

import "github.com/wavelift/wavelift/translate/internal/ir"

func (m *Mapper) input(which ir.HostInput, count uint32) ir.Value {
	return m.to.Bounded(ir.Builtin, uint32(which), count-1)
}

// invocation is this invocation's number among those that share its wave.
func (m *Mapper) invocation() ir.Value {
	switch {
	case m.layout.Quad:
		const largestSubgroup = 128
		return m.to.AndK(m.input(ir.SubgroupInvocation, largestSubgroup), 3)
	case m.layout.Subgroup == 0:
		return ir.Zero
	}
	return m.to.AndK(m.input(ir.SubgroupInvocation, m.layout.Subgroup), uint64(m.layout.Sharers-1))
}

// busy is false in the invocations of a subgroup that is wider than the wave.
// They follow the wave's flow, but touch no memory and cast no vote.
func (m *Mapper) busy() ir.Value {
	if m.layout.Subgroup == 0 {
		return ir.True
	}
	return m.to.ULt(m.input(ir.SubgroupInvocation, m.layout.Subgroup), m.to.U32(m.layout.Sharers))
}

func (m *Mapper) localIndex() ir.Value { return m.input(ir.LocalIndex, m.layout.Invocations()) }

func (m *Mapper) waveID() ir.Value {
	switch {
	case !m.u.Stage.Workgroup:
		return ir.Zero
	case m.layout.Sharers == 0:
		return m.to.Binary(ir.UDiv, m.localIndex(), m.to.U32(m.u.Wave))
	case m.layout.Subgroup == 0:
		return m.localIndex()
	}
	return m.input(ir.SubgroupID, m.u.Waves())
}

// laneID is the lane that an element of this invocation stands for.
func (m *Mapper) laneID(element ir.Value) ir.Value {
	if m.layout.Sharers == 0 && m.u.Stage.Workgroup {
		return m.to.AndK(m.localIndex(), uint64(m.u.Wave-1))
	}
	return m.to.Add(m.to.MulK(element, m.layout.Sharers), m.invocation())
}

// flatID numbers the lanes of the workgroup.
func (m *Mapper) flatID(element ir.Value) ir.Value {
	if m.layout.Sharers == 0 {
		return m.localIndex()
	}
	return m.to.Add(m.to.MulK(m.waveID(), m.u.Wave), m.laneID(element))
}

// extent is this workgroup's size along an axis. The hardware packs the threads of a partial one.
func (m *Mapper) extent(axis uint32) ir.Value {
	f, size := m.to, m.u.Group[axis]
	if !m.u.Partial || size == 1 {
		return f.U32(size)
	}
	left := f.Sub(f.Param(ir.GridSize+ir.Parameter(axis)), f.MulK(f.GroupInGrid(axis, m.u.InParts), size))
	return f.Binary(ir.UMin, left, f.U32(size))
}

func (m *Mapper) threads() ir.Value { return m.to.Mul(m.to.Mul(m.extent(0), m.extent(1)), m.extent(2)) }

func (m *Mapper) threadID(axis uint32, element ir.Value) ir.Value {
	f, group := m.to, m.u.Group
	if m.layout.Sharers == 0 && m.layout.Group == group && !m.u.Partial {
		return m.input(ir.LocalX+ir.HostInput(axis), group[axis])
	}
	id, above := m.flatID(element), uint32(1)
	for a := range uint32(3) {
		if a < axis {
			id = f.Binary(ir.UDiv, id, m.extent(a))
		} else if a > axis {
			above *= group[a]
		}
	}
	if above > 1 {
		return f.Binary(ir.URem, id, m.extent(axis))
	}
	// A lane that holds no thread must keep within the bound too.
	return f.Binary(ir.UMin, id, f.U32(group[axis]-1))
}

func (m *Mapper) present(element ir.Value) ir.Value {
	if !m.u.Stage.Workgroup {
		return m.to.EqK(element, 0)
	}
	return m.to.ULt(m.flatID(element), m.threads())
}

func (m *Mapper) waveCount() ir.Value {
	return m.to.Binary(ir.UDiv, m.to.AddK(m.threads(), int64(m.u.Wave-1)), m.to.U32(m.u.Wave))
}

// launched is whether this invocation has anything to do.
func (m *Mapper) launched() ir.Value {
	switch {
	case !m.u.Partial || m.layout.AllWaves:
		return ir.True
	case m.layout.Sharers == 0:
		return m.present(ir.Zero)
	}
	return m.to.ULt(m.waveID(), m.waveCount())
}

// local returns a value that an invocation works out from its own position, or None if v is no such value.
func (m *Mapper) local(v, element ir.Value) ir.Value {
	switch in := m.from.At(v); in.Op {
	case ir.LaneID:
		return m.laneID(element)
	case ir.ThreadID:
		return m.threadID(in.Imm, element)
	case ir.Present:
		return m.present(element)
	case ir.Covered:
		return m.to.And(m.present(element), m.to.EqK(m.input(ir.Helper, 2), 0))
	case ir.WaveID:
		return m.waveID()
	case ir.WaveCount:
		return m.waveCount()
	case ir.LaneBit:
		f, mask, lane := m.to, m.get(in.Args[0], element), m.laneID(element)
		bit := f.Shr(mask, lane)
		if f.Type(bit) == ir.I64 {
			bit = f.Lo(bit)
		}
		return f.NonZero(f.AndK(bit, 1))
	}
	return ir.None
}

// isLocal reports whether local gives a varying value, which is then never stored.
func (m *Mapper) isLocal(v ir.Value) bool {
	switch in := m.from.At(v); in.Op {
	case ir.LaneID, ir.ThreadID, ir.Present, ir.Covered:
		return true
	case ir.LaneBit:
		return !m.from.At(in.Args[0]).Varying
	}
	return false
}
