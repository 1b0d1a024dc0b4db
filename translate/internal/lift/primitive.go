package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A primitive shader's workgroup is one wave. Lane n takes the workgroup's
// primitive n and the vertex of its index n: no two primitives share a vertex.

const (
	// A primitive export has a field for each vertex, and a bit that drops it.
	cornerStride, cornerBits = 10, 9
	droppedBit               = 1 << 31
	// primitivesShift is where the M0 of GS_ALLOC_REQ has the number of primitives.
	primitivesShift = 12
)

func (l *lifter) enterPrimitive() {
	u, p, lane := l.u, l.u.Context.Primitive, l.laneID()
	first := l.MulK(l.Make(ir.GroupID, ir.I32, 0), u.Primitives)
	left := l.Sub(l.Binary(ir.UMax, l.drawWord(reflection.DrawPrimitives), first), first)
	primitives := l.Binary(ir.UMin, left, l.U32(u.Primitives))
	vertices := l.MulK(primitives, u.Corners)

	const oneWave = 1 << 28
	l.setScalar(0, l.Param(ir.UserDataAddress))
	l.setScalar(1, l.Param(ir.UserDataAddress+1))
	l.setScalar(2, l.Or(l.ShlK(vertices, 12), l.ShlK(primitives, 22)))
	l.setScalar(3, l.OrK(l.Or(vertices, l.ShlK(primitives, 8)), oneWave))
	l.setScalar(5, ir.Zero) // the wave's offset in scratch memory
	if u.SecondOffset != 0 {
		l.setScalars(6, l.codeAddress(u.SecondOffset))
	}

	// The fields of a primitive's corners, as for lane 0, and what each further lane adds.
	var corners, step [2]uint32
	for k := range u.Corners {
		word, unit := k/2, p.VertexIndexScale<<(k%2*16)
		if p.Passthrough {
			word, unit = 0, 1<<(cornerStride*k)
		}
		corners[word] += k * unit
		step[word] += u.Corners * unit
	}
	for i := range corners {
		l.setWholeVGPR(isa.Reg(i), l.Add(l.MulK(lane, step[i]), l.U32(corners[i])))
	}
	l.setWholeVGPR(2, l.Add(first, lane))
	l.setWholeVGPR(3, ir.Zero) // the geometry shader's invocation
	l.setWholeVGPR(5, l.vertexAt(l.Add(l.MulK(first, u.Corners), lane), l.ULt(lane, vertices)))
	l.setWholeVGPR(8, l.Make(ir.GroupID, ir.I32, 1))

	l.setExported(exportCounts, ir.Zero)
	if p.Passthrough {
		l.setExported(exportCounts, l.Or(vertices, l.ShlK(primitives, primitivesShift)))
	}
	l.setEntryExec(ir.True)
}

func (l *lifter) leavePrimitive() {
	u, p, lane, counts := l.u, l.u.Context.Primitive, l.laneID(), l.exported(exportCounts)
	vertices := l.Binary(ir.UMin, l.FieldU(counts, 0, 10), l.U32(u.OutVertices))
	primitives := l.Binary(ir.UMin, l.FieldU(counts, primitivesShift, 11), l.U32(u.OutPrimitives))
	primitives = l.Select(l.EqK(vertices, 0), ir.Zero, primitives)

	// The primitives that are kept close up, in their order. That works on every device, which CullPrimitiveEXT does not.
	word, isVertex, isPrimitive, place := l.exported(exportPrimitive), l.ULt(lane, vertices), l.ULt(lane, primitives), lane
	if dropped := l.NonZero(l.AndK(word, droppedBit)); dropped != ir.False {
		isPrimitive = l.And(isPrimitive, l.Not(dropped))
		kept := l.ballot(isPrimitive)
		primitives, place = l.countLanes(kept), l.countLanes(l.And(kept, l.AddK(l.Shl(l.Like(kept, 1), lane), -1)))
	}
	l.Make(ir.SetOutputs, ir.Void, 0, vertices, primitives)

	layer, viewport := l.outputVertex(isVertex, lane)

	// A corner past the vertices would be undefined on the host.
	last := l.AddK(vertices, -1)
	var corners [3]ir.Value
	for k := range u.Corners {
		corners[k] = l.Binary(ir.UMin, l.FieldU(word, cornerStride*k, cornerBits), last)
	}
	provoking := l.AndK(corners[0], uint64(u.Wave-1))
	if p.Layer {
		layer = l.shuffle(layer, provoking, u.Wave)
	}
	if p.ViewportIndex {
		viewport = l.shuffle(viewport, provoking, u.Wave)
	}
	l.output(ir.OutIndices, isPrimitive, place, corners[:u.Corners]...)
	l.outputDestination(isPrimitive, place, layer, viewport)
}

func (l *lifter) countLanes(mask ir.Value) ir.Value {
	if l.u.Wave == 32 {
		return l.Unary(ir.BitCount, mask)
	}
	return l.Add(l.Unary(ir.BitCount, l.Lo(mask)), l.Unary(ir.BitCount, l.Hi(mask)))
}

func (l *lifter) sendMessage() {
	switch message := guest.Message(guest.SendmsgMessage.In(uint32(l.inst.SImm16))); {
	case message == guest.MessageGSAllocReq && l.u.Stage.Exports == stage.Primitives:
		l.setExported(exportCounts, l.scalar(isa.M0))
	case message == guest.MessageGS || message == guest.MessageGSDone:
		l.refuse("it belongs to the geometry stage, which is not translated")
	default:
		l.refuse("this message to fixed-function hardware has no meaning in a " + string(l.u.Context.Stage) + " shader")
	}
}
