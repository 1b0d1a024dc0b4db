package flow

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

// machine applies instructions to what is known of the registers. Whatever
// an instruction may write is forgotten or doubted, unless its new value is followed.
type machine struct {
	g *Graph
	holdings
	relations
}

// The branch stack of fork and join lies in the first SGPRs, and its pointer has three bits.
const branchStackSGPRs = 4 << 3

// read returns the first word of a source.
func (m *machine) read(o *isa.Operand) *value { return m.readWord(o, 0) }

func (m *machine) readWord(o *isa.Operand, i uint8) *value {
	switch {
	case o.Kind == isa.Scalar:
		return m.get(place(o.Reg) + place(i))
	case o.IsConstant() && i == 0:
		return exactly(word(uint32(o.Bits())))
	}
	return unknown
}

// write sets a scalar register. Only those up to M0 are followed: many instructions write EXEC without naming it.
func (m *machine) write(r isa.Reg, v *value) {
	if r <= isa.M0 {
		m.unrelate(r)
		m.set(place(r), v)
	}
}

func (m *machine) apply(inst *isa.Inst, s *step) {
	var results [4]*value
	var result form
	derived, inLanes := false, unknown
	switch family := inst.Op.Family(); {
	case family == isa.FamilyScalarALU:
		if m.moveRelative(inst) {
			return
		}
		results[0], results[1] = m.compute(inst, s)
		result, derived = m.derive(inst)
		m.test = m.testAfter(inst)
		m.applyUnnamed(inst, s)
	case family == isa.FamilyScalarMemory:
		results = m.loadConstants(inst)
	case inst.Op == isa.SSetGprIdxMode:
		m.write(isa.M0, unknown)
	case family == isa.FamilyControl:
	case inst.Op == isa.VReadlaneB32 || inst.Op == isa.VReadfirstlaneB32:
		results[0] = m.readLane(inst)
	case m.moveLanes(inst):
		return
	case m.g.hasTables:
		inLanes = m.computeLanes(inst)
	}
	for i, w := range s.writes {
		switch {
		case w.count == 0:
		case w.first >= FirstVector:
			first := w.row()
			m.replace(first, first+place(w.count)*lanesPerRow)
			if inLanes != unknown {
				m.set(first+activeLanes, inLanes)
			}
		default:
			for n := range int(w.count) {
				v := unknown
				if i == 0 && n < len(results) && results[n] != nil {
					v = results[n]
				}
				m.write(isa.Reg(int(w.first)+n), v)
			}
		}
	}
	if derived {
		m.forms[inst.Args[isa.Dst].Reg] = result
	}
}

// applyUnnamed has what a scalar instruction writes beside its result.
func (m *machine) applyUnnamed(inst *isa.Inst, s *step) {
	switch inst.Op {
	case isa.SSetGprIdxOn, isa.SSetGprIdxIdx:
		m.write(isa.M0, unknown)
		m.set(plainModes, unknown)
	case isa.SSetvskip:
		m.set(plainModes, unknown)
	case isa.SSetregB32, isa.SSetregImm32B32:
		imm, mode := uint32(uint16(inst.SImm16)), &guest.Of(inst.Arch).Mode
		field := (uint64(2)<<guest.HwregSize.In(imm) - 1) << guest.HwregOffset.In(imm)
		if guest.Register(guest.HwregID.In(imm)) == guest.RegisterMode && uint32(field)&(mode.GPRIndexing.Mask()|mode.VSkip.Mask()) != 0 {
			m.set(plainModes, unknown)
		}
	case isa.SCbranchIFork, isa.SCbranchGFork:
		target := exactly(address(s.target))
		if inst.Op == isa.SCbranchGFork {
			target = m.read(&inst.Args[isa.Src1])
		}
		m.set(forked, either(m.get(forked), either(target, exactly(address(s.next())))))
		m.mayWrite(0, branchStackSGPRs, unknown)
	}
}

// moveRelative applies a scalar move whose source or destination M0 picks, and reports whether inst is one.
func (m *machine) moveRelative(inst *isa.Inst) bool {
	const sgprs = uint32(isa.VCCLo)
	index, known := m.get(place(isa.M0)).number()
	_, furthest := m.get(place(isa.M0)).bounds(false)
	var from, to uint32
	switch inst.Op {
	case isa.SMovrelsB32, isa.SMovrelsB64:
		from = index
	case isa.SMovreldB32, isa.SMovreldB64:
		to = index
	case isa.SMovrelsd2B32:
		from, to = guest.SplitIndexSource.In(index), guest.SplitIndexDestination.In(index)
		furthest >>= guest.SplitIndexDestination.Shift()
	default:
		return false
	}
	src, dst := &inst.Args[isa.Src0], &inst.Args[isa.Dst]
	picksSource := inst.Op != isa.SMovreldB32 && inst.Op != isa.SMovreldB64 && src.Kind == isa.Scalar && uint32(src.Reg) < sgprs
	picksDestination := inst.Op != isa.SMovrelsB32 && inst.Op != isa.SMovrelsB64 && uint32(dst.Reg) < sgprs
	var moved [2]*value
	for i := range dst.Width {
		switch first := uint32(src.Reg) + uint32(i); {
		case !picksSource:
			moved[i] = m.readWord(src, i)
		case known && from < sgprs-min(first, sgprs):
			moved[i] = m.get(place(first + from))
		default:
			moved[i] = &value{doubt: foreign | lost}
			for _, held := range m.within(place(first), place(sgprs)) {
				m.g.note(escaped, held.value)
			}
		}
	}
	for i, v := range moved[:dst.Width] {
		switch first := uint32(dst.Reg) + uint32(i); {
		case dst.Kind != isa.Scalar:
		case !picksDestination:
			m.write(isa.Reg(first), v)
		case known && to < sgprs-min(first, sgprs):
			m.write(isa.Reg(first+to), v)
		default:
			m.g.note(escaped, v)
			m.mayWrite(place(first), min(place(first)+place(furthest)+1, place(sgprs)), v)
			m.relations = relations{}
		}
	}
	return true
}

// loadConstants returns the first words that a scalar load finds in the program's own image.
func (m *machine) loadConstants(inst *isa.Inst) (results [4]*value) {
	m.g.note(escaped, m.read(&inst.Args[isa.Data]))
	base := m.read(&inst.Args[isa.Base])
	if !base.concernsCode() {
		return results
	}
	switch inst.Op {
	case isa.SLoadDword, isa.SLoadDwordx2, isa.SLoadDwordx4:
	case isa.SBufferLoadDword, isa.SBufferLoadDwordx2, isa.SBufferLoadDwordx4:
		base = base.doubted(unchecked) // The descriptor's range may cut the load off.
	default:
		return results
	}
	if offset := &inst.Args[isa.SOffset]; offset.Kind != isa.None && (offset.Kind != isa.Special || offset.Reg != isa.Null) {
		base = pairwise(base, m.read(offset), func(a, b word) (word, bool) { return m.g.sum(a&^3, b&^3) })
	}
	for i := range inst.Args[isa.Dst].Width {
		var doubts doubt
		loaded := pairwise(base, exactly(word(uint32(inst.Offset&^3)+4*uint32(i))), func(a, b word) (word, bool) {
			at, ok := m.g.sum(a&^3, b)
			if !ok || !at.isAddress() {
				return 0, false
			}
			w, d := m.g.constantAt(at.bits())
			doubts |= d
			return w, true
		})
		results[i] = loaded.doubted(doubts)
	}
	return results
}

// lane returns the place of the lane that v_readlane or v_writelane names in a VGPR.
func (m *machine) lane(inst *isa.Inst, vgpr isa.Reg) (place, bool) {
	if inst.Op == isa.VReadfirstlaneB32 {
		return 0, false
	}
	n, known := m.read(&inst.Args[isa.Src1]).number()
	return lanesOf(vgpr) + place(n%uint32(inst.Wave)), known
}

func (m *machine) readLane(inst *isa.Inst) *value {
	src := &inst.Args[isa.Src0]
	// An address may have reached the lane by any way, as one that escaped.
	v := &value{doubt: foreign | lost}
	if src.Kind != isa.Vector {
		return v
	}
	if held := m.get(lanesOf(src.Reg) + activeLanes); held != unknown {
		v = held.doubted(unchecked) // The lane may not have been active then.
	}
	at, known := m.lane(inst, src.Reg)
	if !known {
		for _, held := range m.within(lanesOf(src.Reg), lanesOf(src.Reg)+activeLanes) {
			v = either(v, held.value)
		}
	} else if held := m.get(at); held != unknown {
		v = held
	}
	if m.get(plainModes) == unknown {
		return either(v, m.read(&inst.Args[isa.Dst])).doubted(unchecked)
	}
	return v
}

// moveLanes applies what a vector instruction does to lanes and spill slots, and reports whether it has dealt with the result too.
func (m *machine) moveLanes(inst *isa.Inst) bool {
	dst, src := &inst.Args[isa.Dst], &inst.Args[isa.Src0]
	switch inst.Op {
	case isa.VWritelaneB32:
		v := unknown
		if src.Kind == isa.Scalar && m.read(src).concernsCode() {
			v = m.read(src)
		}
		m.g.note(made, v)
		m.set(lanesOf(dst.Reg)+activeLanes, unknown)
		if at, known := m.lane(inst, dst.Reg); known {
			m.set(at, v)
		} else {
			m.mayWrite(lanesOf(dst.Reg), lanesOf(dst.Reg)+lanesPerRow, v)
		}
		return true
	case isa.VMovreldB32, isa.VMovrelsdB32, isa.VMovrelsd2B32, isa.VSwaprelB32:
		m.mayWrite(firstLane, firstSlot, unknown)
	case isa.VSwapB32, isa.VSwapB16:
		m.replace(lanesOf(src.Reg), lanesOf(src.Reg)+lanesPerRow)
	case isa.VAccvgprReadB32, isa.VAccvgprWriteB32, isa.VAccvgprMovB32:
		if src.Kind == isa.Vector { // compilers spill to accumulation registers
			m.copyRow(spanOf(dst).row(), spanOf(src).row())
			return true
		}
	case isa.BufferStoreDword, isa.ScratchStoreDword:
		if slot, known := m.slot(inst); known && inst.Args[isa.Data].Kind == isa.Vector {
			m.copyRow(slot, spanOf(&inst.Args[isa.Data]).row())
		}
	case isa.BufferLoadDword, isa.ScratchLoadDword:
		if slot, known := m.slot(inst); known && dst.Kind == isa.Vector && dst.Width == 1 {
			m.copyRow(spanOf(dst).row(), slot)
			return true
		}
	}
	for _, o := range [...]*isa.Operand{src, &inst.Args[isa.Src1], &inst.Args[isa.Src2], &inst.Dual.Src0} {
		if o.Kind == isa.Scalar {
			m.g.note(escaped, m.read(o))
		}
	}
	return false
}

// slot returns the row that an access without a VGPR in its address names. Other accesses may
// reach the same bytes, so that whatever is read from a row is unchecked.
func (m *machine) slot(inst *isa.Inst) (place, bool) {
	if len(m.holdings) == 0 || m.holdings[len(m.holdings)-1].place < firstLane || inst.Args[isa.Addr].Kind != isa.None {
		return 0, false
	}
	frame, unit := &inst.Args[isa.Base], uint32(1)
	if inst.Op.Family() == isa.FamilyBuffer {
		frame, unit = &inst.Args[isa.SOffset], uint32(inst.Wave)
	}
	start, known := m.read(frame).number()
	if !known && frame.Kind == isa.Scalar {
		// A frame at an unknown place is named by its register.
		return (place(frame.Reg)+2)*firstSlot + place(uint16(inst.Offset))*lanesPerRow, true
	}
	return firstSlot + place((start/unit+uint32(inst.Offset))&0xffffff)*lanesPerRow, true
}
