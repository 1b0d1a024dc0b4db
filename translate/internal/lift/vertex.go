package lift

import (
	"math"
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

func (l *lifter) enterVertex() {
	if l.u.Tessellated {
		l.enterEvaluation()
		return
	}
	l.loadSGPRs(l.streamOut()...)
	present, loaded := l.present(), l.ownInputs()
	if l.u.ReadsIndices() && l.u.Context.Vertex.PrimitiveID {
		id, _, _ := l.placeInDraw()
		loaded[2] = l.guestPrimitive(id)
	}
	l.loadVGPRs(0, loaded[:l.u.Context.Vertex.VGPRComponents]...)
	l.setEntryExec(present)
}

// placeInDraw returns the primitive, the position and the instance of a vertex that is drawn as part of a list.
func (l *lifter) placeInDraw() (id, position, instance ir.Value) {
	index := l.Input(ir.VertexIndex)
	if l.u.Topology == "" {
		return l.Binary(ir.UDiv, index, l.Binary(ir.UMax, l.drawWord(reflection.DrawCorners), l.U32(1))), index, l.Input(ir.InstanceIndex)
	}
	l.findShare()
	id, instance = l.identify(l.work.first)
	_, corner := l.divide(index, l.u.InCorners)
	return id, l.cornerPosition(id, corner), instance
}

func (l *lifter) drawWord(index uint32) ir.Value { return l.Param(ir.Draw + ir.Parameter(index)) }

// vertexAt returns the vertex index at a position in the draw, in the lanes that want one.
func (l *lifter) vertexAt(position, wanted ir.Value) ir.Value {
	position = l.listed(position)
	size := l.drawWord(reflection.DrawIndexBytes)
	first := l.Pack(l.drawWord(reflection.DrawIndexAddress), l.drawWord(reflection.DrawIndexAddress+1))
	address, indexed := l.Add(first, l.ZExt(l.Mul(position, size))), l.NonZero(size)
	word := l.Make(ir.Load, ir.I32, uint32(ir.Global.Sized(4)), l.And(wanted, indexed), l.AndK(address, ^uint64(3)))
	// Shifts take their counts modulo 32.
	ones := l.Shr(l.Not(ir.Zero), l.Sub(l.U32(32), l.ShlK(size, 3)))
	index := l.And(l.Shr(word, l.ShlK(l.Lo(address), 3)), ones)
	return l.Add(l.Select(indexed, index, position), l.drawWord(reflection.DrawIndexOffset))
}

func (l *lifter) leaveVertex() {
	present := l.present()
	l.hideVertex()
	layer, viewport := l.outputVertex(present, ir.Zero)
	if l.u.Helpers != unit.NoHelpers {
		l.carryDestination(present, layer, viewport)
		return
	}
	l.outputDestination(present, ir.Zero, layer, viewport)
}

// position returns a position export, or zeros if the context has too few.
func (l *lifter) position(n int) [4]ir.Value {
	if n >= int(l.u.Vertex().PosExports) {
		return [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
	}
	return l.exportedVector(n)
}

// outputVertex writes all that belongs to a vertex, and returns what belongs to the primitives that it provokes.
func (l *lifter) outputVertex(when, element ir.Value) (layer, viewport ir.Value) {
	v := l.u.Vertex()
	position := l.homogeneous(l.firstPosition())
	l.outputPlanes(when, element, position)
	position = l.hostPosition(position)
	l.output(ir.OutPosition, when, element, position[:]...)

	if l.u.Points && !v.PointSize {
		l.output(ir.OutPointSize, when, element, l.drawWord(reflection.DrawPointSize))
	}

	next := 1
	if v.PointSize || v.Layer || v.ViewportIndex || v.IdleMisc {
		misc := l.position(next)
		if next++; v.PointSize {
			l.output(ir.OutPointSize, when, element, misc[0])
		}
	}
	clip, cull := l.u.Distances()
	for first := 0; first < 8; first += 4 {
		if (clip|cull)>>first&15 == 0 && !v.IdleDistances {
			continue
		}
		for i, distance := range l.position(next) {
			switch bit := uint8(1) << (first + i); {
			case l.u.CullsByClipping()&bit != 0:
				distance = l.allOrNothing(distance)
				fallthrough
			case clip&bit != 0:
				l.output(ir.OutClipDistance+ir.Outlet(bits.OnesCount8(clip&(bit-1))), when, element, distance)
			case cull&bit != 0:
				l.output(ir.OutCullDistance+ir.Outlet(bits.OnesCount8(cull&(bit-1))), when, element, distance)
			}
		}
		next++
	}
	planes, _ := l.u.Planes()
	for i := 0; i < unit.ViewPlanes && l.u.ClipsToView(); i++ {
		distance := l.f32([...]ir.Op{ir.FAdd, ir.FSub}[i%2], position[3], position[i/2])
		l.output(ir.OutClipDistance+ir.Outlet(bits.OnesCount8(clip)+bits.OnesCount8(planes)+i), when, element, distance)
	}
	l.outputVaryings(when, element)
	return l.destination()
}

// allOrNothing returns a clip distance that stands in for a cull distance. A vertex outside lies so
// little outside, and one inside so far inside, that the plane between them passes through the first.
func (l *lifter) allOrNothing(distance ir.Value) ir.Value {
	outside := l.And(l.ULt(l.U32(1<<31), distance), l.ULe(distance, l.U32(math.Float32bits(float32(math.Inf(-1))))))
	return l.Select(outside, l.FloatConst(ir.F32, -0x1p-30), l.FloatConst(ir.F32, 0x1p30))
}

func (l *lifter) outputDestination(when, element, layer, viewport ir.Value) {
	if l.u.Vertex().Layer {
		l.output(ir.OutLayer, when, element, layer)
	}
	if l.u.Vertex().ViewportIndex {
		l.output(ir.OutViewport, when, element, viewport)
	}
}

func (l *lifter) outputVaryings(when, element ir.Value) {
	v := l.u.Vertex()
	for param := range int(v.ParamExports) {
		if vector := int(v.PosExports) + param; l.u.Varyings == nil && l.wasExported(vector) {
			words := l.exportedVector(vector)
			l.output(ir.OutVarying+ir.Outlet(param), when, element, words[:]...)
		}
	}
	for _, varying := range l.u.Varyings {
		words := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
		if varying.Param < v.ParamExports && !varying.Weights { // A helper stage writes those, and a point has none.
			words = l.exportedVector(int(v.PosExports + varying.Param))
		}
		for i := 0; i < len(words) && varying.Part != reflection.AllBits; i++ {
			words[i] = l.widenHalf(words[i], varying.Part == reflection.HighHalf)
		}
		l.output(ir.OutVarying+ir.Outlet(varying.Location), when, element, words[:]...)
	}
}
