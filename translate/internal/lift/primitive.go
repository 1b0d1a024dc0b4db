package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// cornerField returns the distance between the corners of an exported primitive, and the width of each.
func (l *lifter) cornerField() (stride, bits uint32) {
	if l.chip.PackedCorners {
		return guest.PackedPrimitiveCorner1.Shift(), guest.PackedPrimitiveCorner0.Width()
	}
	return guest.PrimitiveExportCorner1.Shift(), guest.PrimitiveExportCorner0.Width()
}

func (l *lifter) packCorners(slots []ir.Value) ir.Value {
	stride, _ := l.cornerField()
	return l.Or(slots[0], l.Or(l.ShlK(slots[1], stride), l.ShlK(slots[2], 2*stride)))
}

// loadVertex sets the VGPRs of a primitive shader's vertex.
func (l *lifter) loadVertex(vgprs [4]ir.Value) {
	switch {
	case l.chip.PackedCorners && l.u.Tessellated:
		l.loadVGPRs(3, vgprs[:]...)
	case l.chip.PackedCorners:
		l.loadVGPRs(3, vgprs[0], vgprs[3])
	default:
		l.loadVGPRs(5, vgprs[:l.u.Context.Primitive.VGPRComponents]...)
		l.loadVGPRs(8, vgprs[3])
	}
}

// loadPrimitive sets those of its primitive.
func (l *lifter) loadPrimitive(p primitive) {
	state := l.u.Context.Primitive
	if l.chip.PackedCorners {
		l.loadVGPRs(0, l.Or(l.packCorners(p.slots[:]), l.ShlK(p.invocation, guest.PackedPrimitiveInstance.Shift())), p.id, l.packCorners(p.slots[3:]))
	} else if l.loadMergedPrimitive(p, state.VertexIndexScale); state.Passthrough {
		l.loadVGPRs(0, l.packCorners(p.slots[:]))
	}
}

// enterPrimitive gives lane n the workgroup's primitive n and the vertex in its slot n.
func (l *lifter) enterPrimitive() {
	u, state := l.u, l.u.Context.Primitive
	vgprs, vertices := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}, ir.Zero
	if u.Form != unit.OnePrimitive {
		vgprs, _, vertices = l.firstHalf()
	}
	primitives := l.Bit(ir.Truth(u.Form == unit.OnePrimitive))
	if u.Stage.Workgroup || u.Form == unit.WholePrimitive {
		p := l.secondHalf()
		l.loadPrimitive(p)
		primitives = p.lanes
	} else {
		unknown := l.Input(ir.UnknownPrimitive)
		l.loadVGPRs(0, l.unknownCorners(), unknown, unknown, unknown)
	}
	l.loadVertex(vgprs)
	if l.enterMerged(vertices, primitives); u.StoresParams() {
		l.setScalar(5, l.ringOffset(ir.Attributes, ir.Zero))
	}
	if g := u.Geometry(); g != nil {
		// With a geometry shader, the vertices in s2 are places for output.
		vertices = l.MulK(primitives, g.MaxVerticesOut)
	}
	l.setScalar(2, l.Or(l.ShlK(vertices, guest.PrimitiveGroupVertices.Shift()), l.ShlK(primitives, guest.PrimitiveGroupPrimitives.Shift())))

	l.setExported(exportCounts, ir.Zero)
	if state.Passthrough {
		l.setExported(exportCounts, l.Or(vertices, l.ShlK(primitives, guest.AllocationPrimitives.Shift())))
	}
}

// unknownCorners stands for the export word of any primitive.
func (l *lifter) unknownCorners() ir.Value {
	var fields uint64
	cornerStride, cornerBits := l.cornerField()
	for k := range l.u.Corners {
		fields |= (1<<cornerBits - 1) << (cornerStride * k)
	}
	return l.AndK(l.Input(ir.UnknownPrimitive), fields)
}

func (l *lifter) leavePrimitive() {
	switch u := l.u; {
	case u.Stage.Host == stage.HostMesh:
		l.leaveMesh()
	case u.Stage.Workgroup:
		l.storeExports()
	case u.Form == unit.OnePrimitive:
		l.Make(ir.Unproved, ir.Void, uint32(ir.PassesPrimitiveOn), l.And(l.present(), l.Ne(l.exported(exportPrimitive), l.unknownCorners())))
	case u.Form == unit.WholePrimitive:
		l.takeOwnCorner()
		fallthrough
	default:
		l.leaveVertex()
	}
}

// allocated returns the counts in the M0 of GS_ALLOC_REQ.
func (l *lifter) allocated(counts ir.Value) (vertices, primitives ir.Value) {
	return descriptor.Field(l.Func, counts, guest.AllocationVertices), descriptor.Field(l.Func, counts, guest.AllocationPrimitives)
}

// outputCounts is allocated for a workgroup, held to what it has room for.
func (l *lifter) outputCounts(counts ir.Value) (vertices, primitives ir.Value) {
	vertices, primitives = l.allocated(counts)
	vertices, primitives = l.Binary(ir.UMin, vertices, l.U32(l.u.OutVertices)), l.Binary(ir.UMin, primitives, l.U32(l.u.OutPrimitives))
	return vertices, l.Select(l.EqK(vertices, 0), ir.Zero, primitives)
}

func (l *lifter) isDropped(word ir.Value) ir.Value {
	return l.NonZero(l.AndK(word, uint64(guest.PrimitiveExportDropped.Mask())))
}

// exportedCorners returns the vertices of this lane's primitive. A corner past the vertices would be undefined on the host.
func (l *lifter) exportedCorners(vertices ir.Value) []ir.Value {
	corners := make([]ir.Value, l.u.Corners)
	cornerStride, cornerBits := l.cornerField()
	for k := range corners {
		corners[k] = l.Binary(ir.UMin, l.FieldU(l.exported(exportPrimitive), cornerStride*uint32(k), cornerBits), l.AddK(vertices, -1))
	}
	return corners
}

// takeOwnCorner gives the invocation the exports of the lane that has its corner of the one primitive.
func (l *lifter) takeOwnCorner() {
	u := l.u
	vertices, primitives := l.allocated(l.exported(exportCounts))
	l.Make(ir.Unproved, ir.Void, uint32(ir.DoesNotAmplify), l.Or(l.ULt(l.U32(u.Corners), vertices), l.ULt(l.U32(1), primitives)))
	word := l.Make(ir.ReadLane, ir.I32, 0, l.exported(exportPrimitive), ir.Zero)
	_, corner := l.divide(l.Input(ir.VertexIndex), u.Corners)
	cornerStride, cornerBits := l.cornerField()
	lane := l.Binary(ir.UMin, l.FieldU(l.Shr(word, l.MulK(corner, cornerStride)), 0, cornerBits), l.U32(u.Corners-1))
	l.shown = l.And(l.And(l.NonZero(vertices), l.NonZero(primitives)), l.Not(l.isDropped(word)))
	for i := exportVectors; i < l.vertexRegisters(); i++ {
		l.setExported(i, l.shuffle(l.exported(i), lane, u.Wave))
	}
}

// storeExports ends a primitive shader that runs as a compute shader. Each lane has a place for
// a vertex and one for a primitive. Index 0 stands for no vertex, and fills the places that are not used.
func (l *lifter) storeExports() {
	u, thread, group := l.u, l.thread(), l.work.number
	l.handOver(func() {})
	vertices, primitives := l.outputCounts(l.handedCounts())
	vertex := l.Add(l.window(ir.ExportedVertices, group), l.ZExt(l.MulK(thread, u.ExportedBytes())))
	for n := range int(u.Vertex().PosExports + u.Vertex().ParamExports) {
		words := l.exportedVector(n)
		if n == 0 && u.Vertex().PosExports > 0 {
			words = l.firstPosition()
		}
		if l.wasExported(n) {
			l.storeRing(l.ULt(thread, vertices), l.AddK(vertex, 16*int64(n)), words[:]...)
		}
	}
	kept, indices := l.And(l.ULt(thread, primitives), l.Not(l.isDropped(l.exported(exportPrimitive)))), l.exportedCorners(vertices)
	for k, corner := range indices {
		indices[k] = l.Select(kept, l.AddK(l.Add(l.MulK(group, u.OutVertices), corner), 1), ir.Zero)
	}
	l.storeRing(ir.True, l.Add(l.window(ir.ExportedIndices, group), l.ZExt(l.MulK(thread, 4*u.Corners))), indices...)
}

// enterStored starts the vertex shader that draws what storeExports left. It has no code of the guest's.
func (l *lifter) enterStored() {
	v, index := l.u.Vertex(), l.Input(ir.VertexIndex)
	l.shown = l.NonZero(index)
	vertex := l.inRing(ir.ExportedVertices, l.MulK(l.AddK(index, -1), l.u.ExportedBytes()))
	for n := range int(v.PosExports + v.ParamExports) {
		words := l.loadRing(l.And(l.present(), l.shown), l.AddK(vertex, 16*int64(n)), 4)
		for i := range 4 {
			l.setExported(exportVectors+4*n+i, l.Word(words, i))
		}
	}
	l.setEntryExec(l.present())
}

func (l *lifter) sendMessage() {
	imm, exports := uint32(uint16(l.inst.SImm16)), l.u.Stage.Exports
	switch message := guest.Message(guest.SendmsgMessage.In(imm)); {
	case l.deallocates(l.inst):
	case l.chip.DeallocMessage && guest.WideMessage(imm) == guest.WideMessageTessFactor && exports == stage.Patches:
		l.setAllFactors()
	case message == guest.MessageGSAllocReq && exports == stage.Primitives:
		l.setExported(exportCounts, l.scalar(isa.M0))
	case (message == guest.MessageGS || message == guest.MessageGSDone) && exports == stage.Emits:
		l.emitOrCut(imm)
	case message == guest.MessageInterrupt && l.u.Program.Kernel != nil:
		// It wakes a host that sleeps on a signal, and changes nothing that a kernel can see. A host here polls.
	default:
		l.refuse("this message to fixed-function hardware has no meaning in a " + string(l.u.Context.Stage) + " shader")
	}
}
