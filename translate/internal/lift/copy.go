package lift

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// enterCopy gives an invocation one corner of one place in a lane's list of primitives.
func (l *lifter) enterCopy() {
	u, g, exists := l.u, l.u.Geometry(), l.present()
	l.loadSGPRs(l.streamOffsets()...)
	if u.Grafted {
		l.loadVGPRs(0, l.ringOffset(ir.GSVS, l.Input(ir.VertexIndex)))
		l.setEntryExec(exists)
		return
	}
	streams := uint32(len(l.listedStreams()))
	place, corner := l.divide(l.Input(ir.VertexIndex), u.Corners)
	list, place := l.divide(place, u.MostEmitted(g))
	group, list := l.divide(list, u.Primitives*u.Invocations*streams)
	thread, listed := l.divide(list, streams)
	stream, start, dwords := l.streamOfList(listed)
	l.openWindows(group, ir.GSVS)
	l.emitted = l.emittedList(group, list)
	made := l.ULt(place, l.loadRing(exists, l.emitted, 1))
	exists, l.shown = l.And(exists, made), l.And(made, l.EqK(stream, uint64(g.RasterStream)))
	if u.StreamsOut {
		first := l.loadRing(exists, l.inList(0, l.U32(u.ListWords(g)-1)), 1)
		l.loadSGPRs(l.streamSGPRs(stream, l.Select(made, l.Add(l.MulK(l.Add(first, place), u.Corners), corner), l.Not(ir.Zero)))...)
	}
	record := l.loadRing(exists, l.inList(0, l.AddK(place, 1)), 1)
	if u.Corners == 3 {
		corner = l.stripCorner(corner, l.NonZero(l.AndK(record, oddPrimitive)))
	}
	vertex := l.AddK(l.Add(l.AndK(record, oddPrimitive-1), corner), 1-int64(u.Corners))

	// A wave's part of the ring has its streams in turn. In each, rows of lanes have their dwords interleaved.
	wave, lane := l.divide(thread, unit.RingLanes)
	row, column := l.divide(lane, unit.RowLanes)
	inWave := l.Add(l.MulK(l.Add(l.Mul(row, dwords), vertex), unit.RowLanes), column)
	l.loadVGPRs(0, l.ringOffset(ir.GSVS, l.Add(l.MulK(l.Add(l.MulK(wave, g.OutputDwords), start), unit.RingLanes), inWave)))
	l.setEntryExec(exists)
}

// streamOfList returns the number, the place and the size of the stream that a lane's list number n is for.
func (l *lifter) streamOfList(n ir.Value) (stream, start, dwords ir.Value) {
	for i, number := range l.listedStreams() {
		offset, size := unit.Stream(l.u.Geometry(), number)
		pick := func(own uint32, earlier ir.Value) ir.Value {
			if i == 0 {
				return l.U32(own)
			}
			return l.Select(l.EqK(n, uint64(i)), l.U32(own), earlier)
		}
		stream, start, dwords = pick(number, stream), pick(offset, start), pick(size, dwords)
	}
	return stream, start, dwords
}
