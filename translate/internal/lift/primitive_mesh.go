package lift

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Only the first wave of a primitive shader knows what the workgroup exports, and a primitive's
// vertices can be in any. Once all have ended, they tell each other through the LDS that they no longer need.

// The places of what they hand over, in bytes.
const (
	handedCounts = 0
	// handedKept has a bit for each lane whose primitive is not dropped.
	handedKept = 16
	// handedDestinations has each lane's layer, and its viewport in the upper half.
	handedDestinations = handedKept + 256/8

	_ = uint(unit.HandOverBytes - handedDestinations - 4*256) // they must fit
)

func (l *lifter) hand(when, address, word ir.Value) {
	l.Make(ir.Store, ir.Void, uint32(ir.LDS.Sized(4)), when, address, word)
}

func (l *lifter) handed(address ir.Value) ir.Value {
	return l.Make(ir.Load, ir.I32, uint32(ir.LDS.Sized(4)), ir.True, address)
}

// handOver shares the counts, and whatever more stores, if there are several waves.
func (l *lifter) handOver(more func()) {
	if l.u.Waves() > 1 {
		l.Make(ir.Barrier, ir.Void, 0)
		l.hand(l.EqK(l.thread(), 0), l.U32(handedCounts), l.exported(exportCounts))
		more()
		l.Make(ir.Barrier, ir.Void, 0)
	}
}

func (l *lifter) handedCounts() ir.Value {
	if l.u.Waves() == 1 {
		return l.exported(exportCounts)
	}
	return l.handed(l.U32(handedCounts))
}

func (l *lifter) leaveMesh() {
	u, state, thread := l.u, l.u.Vertex(), l.thread()
	layer, viewport := l.destination()
	dropped := l.isDropped(l.exported(exportPrimitive))
	// kept has a bit for each lane of the workgroup.
	var kept []ir.Value
	if dropped != ir.False {
		mask := l.ballot(l.Not(dropped))
		if kept = []ir.Value{mask}; u.Wave == 64 {
			kept = []ir.Value{l.Lo(mask), l.Hi(mask)}
		}
	}
	destination := l.Or(layer, l.ShlK(viewport, 16))
	l.handOver(func() {
		for i, word := range kept {
			l.hand(l.EqK(l.laneID(), 0), l.AddK(l.MulK(l.waveID(), u.Wave/8), handedKept+4*int64(i)), word)
		}
		if state.Layer || state.ViewportIndex {
			l.hand(ir.True, l.AddK(l.ShlK(thread, 2), handedDestinations), destination)
		}
	})
	if u.Waves() > 1 && kept != nil {
		kept = kept[:0]
		for i := range u.Threads() / 32 {
			kept = append(kept, l.handed(l.U32(handedKept+4*i)))
		}
	}

	// The primitives that are kept close up, in their order. That works on every device, which CullPrimitiveEXT does not.
	vertices, primitives := l.outputCounts(l.handedCounts())
	isPrimitive, place := l.And(l.ULt(thread, primitives), l.Not(dropped)), thread
	if kept != nil {
		primitives, place = l.countBefore(kept, primitives), l.countBefore(kept, thread)
	}
	l.Make(ir.SetOutputs, ir.Void, 0, vertices, primitives)
	l.outputVertex(l.ULt(thread, vertices), thread)

	corners := l.exportedCorners(vertices)
	switch {
	case !state.Layer && !state.ViewportIndex:
	case u.Waves() == 1:
		destination = l.shuffle(destination, l.AndK(corners[0], uint64(u.Wave-1)), u.Wave)
	default:
		destination = l.handed(l.AddK(l.ShlK(corners[0], 2), handedDestinations))
	}
	l.output(ir.OutIndices, isPrimitive, place, corners...)
	l.outputDestination(isPrimitive, place, l.AndK(destination, 0xffff), l.ShrK(destination, 16))
}

// countBefore returns how many of the bits below a place are set, in a mask of several words.
func (l *lifter) countBefore(words []ir.Value, end ir.Value) ir.Value {
	count := ir.Zero
	for i, word := range words {
		bits := l.part(end, l.U32(32*uint32(i)), 32)
		word = l.Select(l.EqK(bits, 32), word, l.And(word, l.AddK(l.Shl(l.U32(1), bits), -1)))
		count = l.Add(count, l.Unary(ir.BitCount, word))
	}
	return count
}

// destination returns the layer and the viewport in this lane's miscellaneous vector.
func (l *lifter) destination() (layer, viewport ir.Value) {
	v, misc := l.u.Vertex(), l.position(1)
	if layer, viewport = ir.Zero, ir.Zero; v.Layer {
		layer = l.AndK(misc[2], 0xffff)
	}
	if v.ViewportIndex && l.chip.ViewportWithLayer {
		viewport = l.FieldU(misc[2], 16, 4)
	} else if v.ViewportIndex {
		viewport = l.AndK(misc[3], 15)
	}
	return layer, viewport
}
