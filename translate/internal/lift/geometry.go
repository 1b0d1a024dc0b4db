package lift

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// An emit carries no data, and the stores of a vertex may even follow it. So a lane only notes what
// it has emitted. In a compute shader it lists its primitives for the copy shader. In the host's
// geometry shader it marks the vertices that start a strip, and emits them all when it ends.

// A geometry shader's export registers. Each stream that is listed has its own of the first three.
const (
	// emitCount counts the vertices so far, stripLength those of the present strip, and madeCount the primitives.
	emitCount = iota
	stripLength
	madeCount
	// stripStarts is the first of those that have a bit for each vertex.
	stripStarts
)

// oddPrimitive is added, in a lane's list, to the number of the last vertex of a triangle that turns the other way.
const oddPrimitive = 1 << 31

// maxCorners is the number of vertices of a triangle with adjacency.
const maxCorners = 6

func (l *lifter) geometryRegisters() int {
	if l.u.Stage.Host == stage.HostGeometry {
		return stripStarts + int(l.u.Geometry().MaxVerticesOut+31)/32
	}
	return stripStarts * len(l.listedStreams())
}

func (l *lifter) listedStreams() []uint32 { return l.u.ListedStreams(l.u.Geometry()) }

// waveShare returns where this wave's part of a window starts, given the size of a lane's.
func (l *lifter) waveShare(ring ir.Ring, dwords uint32) ir.Value {
	return l.ringOffset(ring, l.MulK(l.waveID(), 4*unit.RingLanes*dwords))
}

// firstHalf returns the VGPRs of this lane's vertex, whether it has one, and the number of those in its workgroup.
func (l *lifter) firstHalf() (vgprs [4]ir.Value, exists, lanes ir.Value) {
	if l.u.Stage.Workgroup || l.u.Form == unit.WholePrimitive {
		l.findShare()
		vgprs, exists = l.slotInputs(l.thread())
		return vgprs, exists, l.slots()
	}
	vgprs = l.ownInputs()
	if l.u.Tessellated && l.u.Geometry() != nil {
		l.output(ir.OutRing+ir.Outlet(l.u.Geometry().InputDwords), l.present(), ir.Zero, vgprs[3])
	}
	return vgprs, l.present(), l.U32(1)
}

func (l *lifter) enterExport() {
	s := l.u.Context.Export
	vgprs, exists, _ := l.firstHalf()
	if l.u.Stage.Workgroup {
		l.openWindows(l.work.number, ir.ESGS)
	}
	if ring := l.waveShare(ir.ESGS, l.u.Geometry().InputDwords); s.Offchip {
		l.loadSGPRs(l.ringOffset(ir.Offchip, ir.Zero), ir.Zero, ring)
	} else {
		l.loadSGPRs(ring)
	}
	l.loadVGPRs(0, vgprs[:s.VGPRComponents]...)
	l.setEntryExec(exists)
}

// A primitive is what a lane of a geometry or primitive shader starts with.
type primitive struct {
	// slots has zero past the last corner.
	slots          [maxCorners]ir.Value
	id, invocation ir.Value
	// lanes is the number of the workgroup's lanes that have one.
	lanes ir.Value
}

// secondHalf returns this lane's primitive.
func (l *lifter) secondHalf() (p primitive) {
	u := l.u
	for k := range p.slots {
		p.slots[k] = ir.Zero
	}
	if u.Stage.Host == stage.HostGeometry {
		for k := range u.InCorners {
			p.slots[k] = l.U32(k)
		}
		if p.id, p.invocation, p.lanes = l.Input(ir.PrimitiveID), l.Input(ir.InvocationID), l.U32(1); u.Tessellated {
			p.id = l.InputWord(0, u.Geometry().InputDwords)
		}
		return p
	}
	n, invocation := l.divide(l.thread(), u.Invocations)
	for k := range u.InCorners {
		p.slots[k] = l.slotOf(n, k)
	}
	p.id, p.invocation, p.lanes = l.guestPrimitive(l.primitiveID(n)), l.Add(invocation, l.work.invocation), l.MulK(l.work.count, u.Invocations)
	return p
}

// loadMergedPrimitive sets v0 to v4, in which each slot is scaled to 16 bits.
func (l *lifter) loadMergedPrimitive(p primitive, scale uint32) {
	pair := func(k int) ir.Value { return l.Or(l.MulK(p.slots[k], scale), l.ShlK(l.MulK(p.slots[k+1], scale), 16)) }
	if l.loadVGPRs(0, pair(0), pair(2), p.id, p.invocation); l.u.InCorners > 4 {
		l.loadVGPRs(4, pair(4))
	}
}

func (l *lifter) startEmitting() {
	for i := range l.geometryRegisters() {
		l.setExported(i, ir.Zero)
	}
	if l.u.Stage.Workgroup {
		l.openWindows(l.work.number, ir.GSVS)
		l.emitted = l.emittedList(l.work.number, l.MulK(l.thread(), uint32(len(l.listedStreams()))))
	}
}

// emittedList returns the address of one of a workgroup's lists.
func (l *lifter) emittedList(group, list ir.Value) ir.Value {
	return l.Add(l.window(ir.Emitted, group), l.ZExt(l.MulK(list, 4*l.u.ListWords(l.u.Geometry()))))
}

// inList returns the address of a word in this lane's list number n.
func (l *lifter) inList(n int, word ir.Value) ir.Value {
	return l.Add(l.emitted, l.ZExt(l.ShlK(l.AddK(word, int64(n)*int64(l.u.ListWords(l.u.Geometry()))), 2)))
}

func (l *lifter) enterGeometry() {
	g := l.u.Geometry()
	if l.u.Stage.Workgroup {
		l.findShare()
		l.openWindows(l.work.number, ir.ESGS)
	}
	p := l.secondHalf()
	for k, r := range [...]isa.Reg{0, 1, 3, 4, 5, 6} {
		wave, lane := l.divide(p.slots[k], unit.RingLanes)
		l.setWholeVGPR(r, l.ringOffset(ir.ESGS, l.Add(l.MulK(wave, unit.RingLanes*g.InputDwords), lane)))
	}
	l.setWholeVGPR(2, p.id)
	l.setWholeVGPR(7, p.invocation)
	l.loadSGPRs(l.waveShare(ir.GSVS, g.OutputDwords), l.waveID())
	l.startEmitting()
	if l.u.Stage.Workgroup {
		l.setEntryExec(l.ULt(l.thread(), p.lanes))
	} else {
		l.setEntryExec(l.present())
	}
}

// enterMergedGeometry runs both halves in a compute shader. In any other stage the wave has lanes in one half alone.
func (l *lifter) enterMergedGeometry() {
	u := l.u
	vgprs, vertices := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}, ir.Zero
	if u.Stage.Host != stage.HostGeometry {
		vgprs, _, vertices = l.firstHalf()
	}
	l.loadVGPRs(5, vgprs[:u.Context.Geometry.VGPRComponents]...)
	primitives := ir.Zero
	if u.Stage.Workgroup || u.Stage.Host == stage.HostGeometry {
		p := l.secondHalf()
		l.loadMergedPrimitive(p, u.Geometry().InputDwords)
		primitives = p.lanes
	}
	l.enterMerged(vertices, primitives)
	l.setScalar(2, l.waveShare(ir.GSVS, u.Geometry().OutputDwords))
	l.setScalar(3, l.Or(l.scalar(3), l.ShlK(l.waveID(), guest.MergedWaveGeometryWave.Shift())))
	l.startEmitting()
}

// emitOrCut lifts a geometry shader's message. Only a stream that is listed has any effect.
func (l *lifter) emitOrCut(imm uint32) {
	operation := guest.GSOperation(guest.SendmsgOperation.In(imm))
	switch n := slices.Index(l.listedStreams(), guest.SendmsgStream.In(imm)); {
	case operation > guest.GSOperationEmitCut:
		l.refuse("its operation is reserved")
	case n < 0:
	case operation&guest.GSOperationEmit != 0:
		l.emit(n)
		fallthrough
	default:
		if operation&guest.GSOperationCut != 0 {
			l.exportWord(n*stripStarts+stripLength, ir.Zero)
		}
	}
}

func (l *lifter) emit(n int) {
	own := n * stripStarts
	u, count, length := l.u, l.exported(own+emitCount), l.exported(own+stripLength)
	fits := l.ULt(count, l.U32(u.Geometry().MaxVerticesOut))
	if u.Stage.Workgroup {
		made, before := l.exported(own+madeCount), u.Corners-1
		completes, record := l.And(fits, l.ULe(l.U32(before), length)), count
		if u.Corners == 3 {
			record = l.Or(count, l.MulK(length, oddPrimitive))
		}
		l.storeRing(l.And(l.exec(), completes), l.inList(n, l.AddK(made, 1)), record)
		l.exportWord(own+madeCount, l.Add(made, l.Bit(completes)))
	}
	for i := stripStarts; !u.Stage.Workgroup && i < l.geometryRegisters(); i++ {
		starts := l.And(l.EqK(length, 0), l.EqK(l.ShrK(count, 5), uint64(i-stripStarts)))
		l.exportWord(i, l.Or(l.exported(i), l.Shl(l.Bit(starts), count)))
	}
	l.exportWord(own+emitCount, l.Add(count, l.Bit(fits)))
	l.exportWord(own+stripLength, l.AddK(length, 1))
}

func (l *lifter) leaveGeometry() {
	u := l.u
	for n := 0; u.Stage.Workgroup && n < len(l.listedStreams()); n++ {
		l.storeRing(l.ULt(l.thread(), l.U32(u.Primitives*u.Invocations)), l.inList(n, ir.Zero), l.exported(n*stripStarts+madeCount))
	}
	for n := uint32(0); u.Stage.Host == stage.HostGeometry && n < u.Geometry().MaxVerticesOut; n++ {
		emitted := l.And(l.present(), l.ULt(l.U32(n), l.exported(emitCount)))
		if n > 0 && u.Corners > 1 {
			l.Make(ir.EndStrip, ir.Void, 0, l.And(emitted, l.NonZero(l.FieldU(l.exported(stripStarts+int(n/32)), n%32, 1))))
		}
		l.Make(ir.EmitVertex, ir.Void, n, emitted)
	}
}

// hideVertex moves the vertex of an invocation that has none outside every clip plane.
func (l *lifter) hideVertex() {
	if l.shown == ir.None || l.u.Vertex().PosExports == 0 {
		return
	}
	nowhere := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, l.FloatConst(ir.F32, -1)}
	for i, v := range l.firstPosition() {
		l.setExported(exportVectors+i, l.Select(l.shown, v, nowhere[i]))
	}
}

// firstPosition returns the position itself, whose w is optional.
func (l *lifter) firstPosition() [4]ir.Value {
	position := l.position(0)
	if l.Op(position[3]) == ir.Undef {
		position[3] = l.FloatConst(ir.F32, 1)
	}
	return position
}
