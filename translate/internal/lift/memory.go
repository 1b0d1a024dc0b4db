package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/arguments"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// memoryState is what the lifter has seen of memory instructions.
type memoryState struct {
	arguments arguments.Arguments
	// readsApertures says that a register has told the program where the apertures are.
	readsApertures bool
	// privateLDS says that an access to LDS has been put in scratch memory.
	privateLDS bool
	// issued has the counters of the accesses so far that a wait must order,
	// and waited those that a fence in block waitedIn has covered since.
	issued, waited counters
	waitedIn       ir.BlockID
}

// startMemory runs before the entry block.
func (l *lifter) startMemory() {
	l.arguments.Start(l.u)
	l.readsApertures, l.privateLDS, l.issued, l.waited = false, false, 0, 0
}

// enterKernel replaces the user SGPRs of a code object's kernel that the host does not supply.
func (l *lifter) enterKernel() {
	sgprs := l.u.Program.Kernel.UserSGPRs
	set := func(which program.UserSGPRs, words ...ir.Value) {
		first, _ := sgprs.First(which)
		for i, word := range words {
			if sgpr := first + uint32(i); sgprs&which != 0 && sgpr < l.u.Context.UserSGPRs {
				l.setScalar(isa.Reg(sgpr), word)
			}
		}
	}
	for _, which := range [...]program.UserSGPRs{program.DispatchPtr, program.QueuePtr, program.KernargPtr} {
		if sgprs&which != 0 {
			pointer := l.arguments.Pointer(l.Func, which)
			set(which, l.Lo(pointer), l.Hi(pointer))
		}
	}
	swizzled, addsLane := l.chip.Buffer.SwizzleEnable.Mask(), l.chip.Buffer.AddTIDEnable.Mask()
	wholeWave := l.chip.Buffer.IndexStride.Place(uint32(bits.TrailingZeros32(l.u.Wave / 8)))
	set(program.PrivateSegmentBuffer, ir.Zero, l.U32(swizzled), l.U32(1<<32-1), l.U32(addsLane|wholeWave))
	set(program.FlatScratchInit, ir.Zero, l.U32(reflection.PrivateAperture))
	set(program.PrivateSegmentSize, l.U32((l.u.ScratchBytes+3)&^3))
}

// dataBytes is the size of an unformatted load or store, whose data is in an operand.
func (l *lifter) dataBytes(role isa.Role) uint32 {
	words := uint32(l.arg(role).Width)
	switch m := l.memoryOp(); {
	case m.bytes != 0:
		return uint32(m.bytes)
	case l.inst.LDS:
		return 4
	case role == isa.Dst && l.inst.TFE:
		words--
	}
	return 4 * words
}

func (l *lifter) loadMemory() {
	m := l.memoryOp()
	var words [16]ir.Value
	n := l.loadWords(&words)
	switch {
	case m.signed:
		words[0] = l.FieldS(words[0], 0, 8*uint32(m.bytes))
	case m.d16 && m.components > 1 && !l.chip.UnpackedD16:
		n = (n + 1) / 2
		for i := range n {
			high := l.ShlK(words[2*i+1], 16)
			if 2*i+1 == int(m.components) {
				high = l.AndK(l.word(isa.Dst, i), 0xffff0000)
			}
			words[i] = l.Or(words[2*i], high)
		}
	}
	switch {
	case l.inst.LDS:
		l.storeAt(l.laneInLDS(), words[0])
		return
	case m.high:
		words[0] = l.insertField(l.word(isa.Dst, 0), words[0], 16, 16)
	case m.d16 && m.components <= 1 && !l.chip.UnpackedD16:
		words[0] = l.insertField(l.word(isa.Dst, 0), words[0], 0, 16)
	}
	for i, word := range words[:n] {
		l.writeWord(isa.Dst, i, word)
	}
	if l.inst.TFE {
		l.writeWord(isa.Dst, n, ir.Zero) // every page is resident
	}
}

// loadWords makes the instruction's loads, and returns the number of words or components.
func (l *lifter) loadWords(words *[16]ir.Value) int {
	if n := int(l.memoryOp().components); n != 0 {
		texel := l.loadAt(l.locate(0, 0))
		for i := range 4 {
			words[i] = l.Word(texel, i)
		}
		return n
	}
	bytes := l.dataBytes(isa.Dst)
	for done := uint32(0); done < bytes; done += 16 {
		t := l.locate(min(bytes-done, 16), done)
		loaded := l.loadAt(t)
		for i := range t.access.Type().Len() {
			words[int(done/4)+i] = l.forWave(t, l.Word(loaded, i))
		}
	}
	return int(bytes+3) / 4
}

// forWave makes the result of a scalar instruction one for the whole wave.
func (l *lifter) forWave(t target, v ir.Value) ir.Value {
	if t.access.Has(ir.Scalar) && (t.access.Has(ir.Coherent) || t.access.Atomic() != 0) {
		return l.Make(ir.ReadLane, ir.I32, 0, v, ir.Zero)
	}
	return v
}

// onceForWave leaves a scalar instruction's write to one lane.
func (l *lifter) onceForWave(t target) target {
	if t.access.Has(ir.Scalar) {
		t.when = l.EqK(l.laneID(), 0)
	}
	return t
}

// gatherWords returns n words of an operand, from word first on.
func (l *lifter) gatherWords(role isa.Role, first, n int) ir.Value {
	var words [4]ir.Value
	for i := range n {
		words[i] = l.word(role, first+i)
	}
	return l.Vector(words[:n]...)
}

func (l *lifter) storeMemory() {
	if l.u.StoresParams() && l.storeParams() {
		return
	}
	m := l.memoryOp()
	if m.components == 0 {
		t := l.onceForWave(l.locate(l.dataBytes(isa.Data), 0))
		data := l.gatherWords(isa.Data, 0, t.access.Type().Len())
		if m.high {
			data = l.ShrK(data, 16)
		}
		l.storeAt(t, data)
		return
	}
	texel := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
	for i := range int(m.components) {
		switch {
		case m.high:
			texel[i] = l.ShrK(l.word(isa.Data, 0), 16)
		case m.d16 && !l.chip.UnpackedD16:
			texel[i] = l.ShrK(l.word(isa.Data, i/2), 16*uint32(i%2))
		default:
			texel[i] = l.word(isa.Data, i)
		}
	}
	for i := int(m.components); i < len(texel) && l.chip.StoresRepeatFirst; i++ {
		texel[i] = texel[0]
	}
	l.storeAt(l.locate(0, 0), l.Vector(texel[:]...))
}

// integerAt returns 4 or 8 bytes of an operand, from word first on.
func (l *lifter) integerAt(role isa.Role, first int, bytes uint8) ir.Value {
	if bytes == 8 {
		return l.Pack(l.word(role, first), l.word(role, first+1))
	}
	return l.word(role, first)
}

func (l *lifter) atomicMemory() {
	m := l.memoryOp()
	data := l.integerAt(isa.Data, 0, m.bytes)
	second := l.Like(data, 0)
	switch compares := m.atomic == ir.AtomicCompareSwap || m.atomic == ir.AtomicFCompareSwap; {
	case l.has(isa.Data1) && compares:
		data, second = l.integerAt(isa.Data1, 0, m.bytes), data
	case l.has(isa.Data1):
		second = l.integerAt(isa.Data1, 0, m.bytes)
	case compares:
		second = l.integerAt(isa.Data, int(m.bytes/4), m.bytes)
	}
	t := l.onceForWave(l.locate(uint32(m.bytes), 0))
	t.access = l.doing(t.access, m.atomic)
	old := l.atomicAt(t, data, second)
	switch {
	case !l.has(isa.Dst):
	case m.bytes == 8:
		l.write(isa.Dst, l.Pack(l.forWave(t, l.Lo(old)), l.forWave(t, l.Hi(old))))
	default:
		l.write(isa.Dst, l.forWave(t, old))
	}
}

// doing returns an access as an atomic one. There GLC only asks for the old value.
func (l *lifter) doing(a ir.Access, op ir.AtomicOp) ir.Access {
	a = a.Doing(op) &^ ir.Coherent
	if op < ir.AtomicFAdd {
		return a
	}
	adds, inLDS := op == ir.AtomicFAdd || op >= ir.AtomicFAddHalves, l.inst.Op.Family() == isa.FamilyLDS
	kept := l.mode.floats().Denormals32()
	switch {
	case op == ir.AtomicFAdd && a.Bytes() == 8, !inLDS && (op >= ir.AtomicFAddHalves || l.chip.MemoryFloats == guest.MemoryFloatsKept):
		kept = program.KeepDenormals
	case !inLDS && adds && l.chip.MemoryFloats == guest.MemoryFloatsAddFlushes:
		kept = program.FlushDenormals
	case a.Bytes() == 8 || op >= ir.AtomicFAddHalves:
		kept = l.mode.floats().Denormals16And64()
	}
	if kept&program.KeepInputDenormals == 0 {
		a |= ir.FlushInputs
	}
	if kept&program.KeepOutputDenormals == 0 && adds {
		a |= ir.FlushResult
	}
	if l.chip.AtomicsPreferNumbers && (op == ir.AtomicFMin || op == ir.AtomicFMax) {
		a = a.Doing(op - ir.AtomicFMin + ir.AtomicFMinNumber)
	}
	return a
}

func (l *lifter) readClock() { l.write(isa.Dst, l.clock()) }

// clock returns one reading of the clock for the whole wave.
func (l *lifter) clock() ir.Value {
	l.report.Warn(l.Site, reflection.WarnMachineState, "the clocks run at the host's rate, or only count their readings if the device has none")
	now := l.Make(ir.Clock, ir.I64, 0)
	return l.Pack(l.Make(ir.ReadLane, ir.I32, 0, l.Lo(now), ir.Zero), l.Make(ir.ReadLane, ir.I32, 0, l.Hi(now), ir.Zero))
}

// counters is a set of the counters that a wave can wait for.
type counters uint8

const (
	vectorCount counters = 1 << iota
	storeCount           // where the chip has a StoreCounter
	scalarCount
)

// issue notes an access whose place among the others may be seen from outside.
func (l *lifter) issue(a ir.Access) {
	var c counters
	switch {
	case a.Space() != ir.Global && a.Space() != ir.Flat:
	case a.Has(ir.Scalar | ir.Supplied):
		c = scalarCount
	case l.chip.StoreCounter && !l.has(isa.Dst) && !l.inst.LDS:
		c = storeCount
	default:
		c = vectorCount
	}
	l.issued, l.waited = l.issued|c, l.waited&^c
}

// wait is a fence if it may cover such an access. Lowering drops the fences that nothing can observe.
func (l *lifter) wait() {
	var c counters
	switch imm, fields := uint32(uint16(l.inst.SImm16)), &l.chip.Waitcnt; l.inst.Op {
	case isa.SWaitcntVscnt, isa.SWaitStorecnt, isa.SWaitStorecntDscnt:
		c = storeCount
	case isa.SWaitcntVmcnt, isa.SWaitLoadcnt, isa.SWaitLoadcntDscnt, isa.SWaitSamplecnt, isa.SWaitBvhcnt:
		c = vectorCount
	case isa.SWaitcntLgkmcnt, isa.SWaitKmcnt:
		c = scalarCount
	default:
		if most := fields.VM.Mask() | fields.VMHi.Mask(); imm&most != most {
			c = vectorCount
		}
		// Scalar accesses return out of order, so only a count of zero covers one.
		if fields.LGKM.In(imm) == 0 {
			c |= scalarCount
		}
	}
	if l.waitedIn != l.Current() {
		l.waitedIn, l.waited = l.Current(), 0
	}
	outstanding := l.issued
	if l.Blocks[l.Current()].Loop != ir.NoBlock {
		outstanding |= vectorCount | storeCount
	}
	if c&outstanding&^l.waited != 0 {
		l.Make(ir.Fence, ir.Void, 0, l.exec())
		l.waited = vectorCount | storeCount | scalarCount
	}
}

func (l *lifter) controlCache() {
	a, when := ir.Acquires|ir.Coherent, l.exec()
	switch {
	case l.inst.Op == isa.BufferGl0Inv:
		a = ir.Acquires // the two halves of a workgroup processor have one each
	case l.inst.Op == isa.SDcacheWb || l.inst.Op == isa.SDcacheWbVol:
		a, when = 0, ir.True
	case l.inst.Op.Family() == isa.FamilyScalarMemory:
		a, when = a|ir.Scalar, ir.True
	}
	l.Make(ir.Fence, ir.Void, uint32(a), when)
}

// controlScope writes back or invalidates the caches within a scope. The two least scopes lie within a workgroup.
func (l *lifter) controlScope() {
	var a ir.Access
	if inst := l.inst; inst.Op != isa.GlobalWb && inst.Op != isa.BufferWbl2 {
		if a = ir.Acquires; inst.Scope >= isa.ScopeDevice || inst.SC1 || inst.Op == isa.BufferInvl2 {
			a |= ir.Coherent
		}
	}
	l.Make(ir.Fence, ir.Void, uint32(a), l.exec())
}
