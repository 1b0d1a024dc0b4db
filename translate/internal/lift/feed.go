package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// This file does the work of the hardware that assembles primitives and fills workgroups with them.

// feedState is what the entry of a stage before the rasterizer leaves for the rest of the program.
type feedState struct {
	work share
	// shown, unless it is None, says whether a vertex shader's invocation has a vertex at all.
	shown ir.Value
	// emitted is the address of this lane's list of primitives.
	emitted ir.Value
}

// A share is the part of a draw that a workgroup takes. Its lanes take the vertices by slot.
type share struct {
	// number picks the workgroup's windows.
	number ir.Value
	// first and count are its primitives, among those of the batch, of one instance, or of the tessellator.
	first, count ir.Value
	// instance is set where each instance has its own workgroups. invocation is a geometry shader's, where each of those has.
	instance, invocation ir.Value
}

func (l *lifter) batchWord(index uint32) ir.Value {
	switch {
	case l.u.Batched:
		return l.Param(ir.Batch + ir.Parameter(index))
	case index == reflection.BatchPrimitives:
		return l.drawWord(reflection.DrawPrimitives)
	}
	return ir.Zero
}

// divide returns the quotient and the remainder.
func (l *lifter) divide(x ir.Value, by uint32) (quotient, remainder ir.Value) {
	return l.Binary(ir.UDiv, x, l.U32(by)), l.Binary(ir.URem, x, l.U32(by))
}

// part returns how many of all things lie from the first on, up to a most.
func (l *lifter) part(all, first ir.Value, most uint32) ir.Value {
	return l.Binary(ir.UMin, l.Sub(l.Binary(ir.UMax, all, first), first), l.U32(most))
}

// thread returns this lane's number in its workgroup.
func (l *lifter) thread() ir.Value {
	if l.u.Waves() == 1 {
		return l.laneID()
	}
	return l.Bounded(ir.ThreadID, 0, l.u.Threads()-1)
}

func (l *lifter) findShare() {
	u, s := l.u, &l.work
	if !u.Stage.Workgroup {
		first, _ := l.divide(l.Input(ir.VertexIndex), u.InCorners)
		*s = share{first: first, count: l.U32(1), instance: l.Input(ir.InstanceIndex), invocation: ir.Zero}
		return
	}
	s.number = l.Make(ir.GroupID, ir.I32, 0)
	s.first, s.invocation = l.divide(s.number, u.GroupsEach)
	s.first = l.MulK(s.first, u.Primitives)
	all := l.batchWord(reflection.BatchPrimitives)
	switch {
	case u.Tessellated:
		// The tessellator pads its list, so that no workgroup has patches of two hull workgroups.
		point := l.cornerPoint(ir.Zero, ir.True)
		all = l.Word(point, pointEnd)
		l.openHullWindows(l.Word(point, pointPatch))
	case u.ByInstance:
		s.instance = l.Make(ir.GroupID, ir.I32, 1)
		groups, _ := l.divide(l.AddK(all, int64(u.Primitives-1)), u.Primitives)
		s.number = l.Add(s.number, l.Mul(s.instance, l.MulK(groups, u.GroupsEach)))
	default:
		all = l.Mul(all, l.batchWord(reflection.BatchInstances))
	}
	s.count = l.part(all, s.first, u.Primitives)
}

// identify returns the id and the instance of a primitive or patch, given its number in the batch.
func (l *lifter) identify(n ir.Value) (id, instance ir.Value) {
	if instance = l.work.instance; instance == ir.None {
		each := l.Binary(ir.UMax, l.batchWord(reflection.BatchPrimitives), l.U32(1))
		n, instance = l.Binary(ir.URem, n, each), l.Binary(ir.UDiv, n, each)
	}
	return l.Add(n, l.batchWord(reflection.BatchFirstPrimitive)), l.Add(instance, l.batchWord(reflection.BatchFirstInstance))
}

// primitiveID returns the id of the share's primitive n. After the tessellator that is its patch's.
func (l *lifter) primitiveID(n ir.Value) ir.Value {
	number := l.Add(l.work.first, n)
	if l.u.Tessellated {
		number = l.Word(l.cornerPoint(l.MulK(n, l.u.InCorners), l.ULt(n, l.work.count)), pointPatch)
	}
	id, _ := l.identify(number)
	return id
}

// cornerPosition returns where in the draw a corner of a primitive lies. The orders are those that keep the first vertex first.
func (l *lifter) cornerPosition(id, corner ir.Value) ir.Value {
	odd := l.NonZero(l.AndK(id, 1))
	switch l.u.Topology {
	case program.LineStrip, program.LineStripAdjacency:
		return l.Add(id, corner)
	case program.TriangleStrip:
		return l.Add(id, l.stripCorner(corner, odd))
	case program.TriangleFan:
		return l.Select(l.EqK(corner, 2), ir.Zero, l.AddK(l.Add(id, corner), 1))
	case program.TriangleStripAdjacency:
		// Each digit is a corner's distance from two vertices before the triangle's first.
		const evenTriangle, oddTriangle = 0x568402, 0x048652
		distance := l.AndK(l.Shr(l.Select(odd, l.U32(oddTriangle), l.U32(evenTriangle)), l.ShlK(corner, 2)), 15)
		// The first and the last triangle have no neighbour in the strip on one side.
		first, last := l.EqK(id, 0), l.Eq(l.AddK(id, 1), l.drawWord(reflection.DrawPrimitives))
		distance = l.Select(l.And(first, l.EqK(corner, 1)), l.U32(3), l.Select(l.And(last, l.EqK(corner, 3)), l.U32(7), distance))
		return l.AddK(l.Add(l.ShlK(id, 1), distance), -2)
	}
	return l.Add(l.MulK(id, l.u.InCorners), corner)
}

// stripCorner returns which of three vertices in a row is a corner of a strip's triangle.
func (l *lifter) stripCorner(corner, odd ir.Value) ir.Value {
	return l.Select(l.And(odd, l.NonZero(corner)), l.XorK(corner, 3), corner)
}

// slots returns the number of vertices in the share.
func (l *lifter) slots() ir.Value {
	count := l.work.count
	if l.u.SharesVertices {
		return l.Select(l.EqK(count, 0), ir.Zero, l.AddK(count, int64(l.u.InCorners-1)))
	}
	return l.MulK(count, l.u.InCorners)
}

// slotOf returns the slot of a corner of the share's primitive n.
func (l *lifter) slotOf(n ir.Value, corner uint32) ir.Value {
	if !l.u.SharesVertices {
		return l.AddK(l.MulK(n, l.u.InCorners), int64(corner))
	}
	id := l.primitiveID(n)
	return l.Add(n, l.Sub(l.cornerPosition(id, l.U32(corner)), id))
}

// slotInputs returns the VGPRs of the vertex in a slot, and whether there is one.
func (l *lifter) slotInputs(slot ir.Value) (vgprs [4]ir.Value, exists ir.Value) {
	exists = l.ULt(slot, l.slots())
	if l.u.Tessellated {
		point := l.cornerPoint(slot, exists)
		return l.domainInputs(l.Word(point, pointU), l.Word(point, pointV), l.Word(point, pointPatch)), exists
	}
	n, corner := l.divide(slot, l.u.InCorners)
	if l.u.SharesVertices {
		n = ir.Zero
	}
	id, instance := l.identify(l.Add(l.work.first, n))
	position := l.Add(id, slot)
	if !l.u.SharesVertices {
		position = l.cornerPosition(id, corner)
	}
	return l.vertexInputs(l.vertexAt(position, exists), instance), exists
}

// ownInputs returns the VGPRs of the vertex that the host runs an invocation for.
func (l *lifter) ownInputs() [4]ir.Value {
	if l.u.ReadsIndices() {
		_, position, instance := l.placeInDraw()
		return l.vertexInputs(l.vertexAt(position, l.present()), instance)
	}
	if !l.u.Tessellated {
		return l.vertexInputs(l.Input(ir.VertexIndex), l.Input(ir.InstanceIndex))
	}
	u, v, patch := l.Input(ir.DomainU), l.Input(ir.DomainV), l.Input(ir.PrimitiveID)
	if l.u.Stage.Host != stage.HostEvaluation {
		number := l.Input(ir.VertexIndex)
		if l.u.StreamsOut { // It is drawn without indices, so that each corner has an invocation.
			number = l.loadRing(ir.True, l.inRing(ir.DomainIndices, l.ShlK(number, 2)), 1)
		}
		point := l.domainPoint(number, ir.True)
		u, v, patch = l.Word(point, pointU), l.Word(point, pointV), l.Word(point, pointPatch)
	}
	l.openHullWindows(patch)
	return l.domainInputs(u, v, patch)
}

func (l *lifter) vertexInputs(index, instance ir.Value) [4]ir.Value {
	vgprs := [4]ir.Value{index, ir.Zero, ir.Zero, instance}
	var rates [2]uint32
	if s := l.u.Context.RingStage(); s != nil {
		rates = s.StepRates
	} else {
		rates = l.u.Vertex().StepRates
	}
	for i := 0; i < len(rates) && l.chip.StepRates; i++ {
		vgprs[1+i] = l.Binary(ir.UDiv, instance, l.U32(max(rates[i], 1)))
	}
	return vgprs
}

// loadVGPRs fills registers from the first on.
func (l *lifter) loadVGPRs(first isa.Reg, values ...ir.Value) {
	for i, v := range values {
		l.setWholeVGPR(first+isa.Reg(i), v)
	}
}

// loadSGPRs fills those after the user data, and then one with the wave's offset in scratch memory.
func (l *lifter) loadSGPRs(values ...ir.Value) {
	for i, v := range append(values, ir.Zero) {
		l.setScalar(isa.Reg(l.u.Context.UserSGPRs)+isa.Reg(i), v)
	}
}

// enterMerged sets the SGPRs that all merged programs share, given the workgroup's lanes in each half.
func (l *lifter) enterMerged(firstHalf, secondHalf ir.Value) {
	u, wave := l.u, l.waveID()
	inWave := func(lanes ir.Value) ir.Value {
		if u.Waves() == 1 {
			return lanes
		}
		return l.part(lanes, l.MulK(wave, u.Wave), u.Wave)
	}
	l.setScalar(0, l.Param(ir.UserDataAddress))
	l.setScalar(1, l.Param(ir.UserDataAddress+1))
	lanes := l.Or(inWave(firstHalf), l.ShlK(inWave(secondHalf), guest.MergedWaveSecondLanes.Shift()))
	l.setScalar(3, l.Or(lanes, l.OrK(l.ShlK(wave, guest.MergedWaveWave.Shift()), uint64(guest.MergedWaveWaves.Place(u.Waves())))))
	l.setScalar(5, ir.Zero) // the wave's offset in scratch memory
	if u.SecondOffset != 0 {
		l.setScalars(6, l.codeAddress(u.SecondOffset))
	}
	if u.Tessellated {
		l.setScalar(4, l.ringOffset(ir.Offchip, ir.Zero))
	}
	if u.Stage.Workgroup || u.Form == unit.WholePrimitive {
		l.setEntryExec(ir.True)
	} else {
		l.setEntryExec(l.present())
	}
}

func (l *lifter) present() ir.Value { return l.Make(ir.Present, ir.Bool, 0) }

// ringOffset marks an offset as one in a ring, which is how package rings tells the accesses to that.
func (l *lifter) ringOffset(ring ir.Ring, offset ir.Value) ir.Value {
	return l.Make(ir.RingOffset, ir.I32, uint32(ring), offset)
}

// inRing returns the device address of some bytes into a ring.
func (l *lifter) inRing(ring ir.Ring, offset ir.Value) ir.Value {
	return l.Add(l.RingAddress(ring), l.ZExt(offset))
}

// window returns the address of a workgroup's share of a ring.
func (l *lifter) window(ring ir.Ring, number ir.Value) ir.Value {
	return l.inRing(ring, l.MulK(number, l.u.Windows[ring]))
}

// openWindows tells package rings where the guest's accesses go.
func (l *lifter) openWindows(number ir.Value, rings ...ir.Ring) {
	for _, ring := range rings {
		if l.u.Windows[ring] != 0 {
			l.Make(ir.RingWindow, ir.Void, uint32(ring), l.here(), l.window(ring, number))
		}
	}
}

// here holds in every lane that the host runs.
func (l *lifter) here() ir.Value {
	if l.u.Stage.Workgroup {
		return ir.True
	}
	return l.present()
}

func (l *lifter) loadRing(when, address ir.Value, words uint32) ir.Value {
	access := ir.RingAccess(4 * words)
	return l.Make(ir.Load, access.Type(), uint32(access), when, address)
}

func (l *lifter) storeRing(when, address ir.Value, words ...ir.Value) {
	l.Make(ir.Store, ir.Void, uint32(ir.RingAccess(4*uint32(len(words)))), when, address, l.Vector(words...))
}
