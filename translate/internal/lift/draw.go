package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// This file folds in the draw state that Vulkan cannot express.

// listed returns the place in the guest's draw of a vertex in the host's. A quad is the triangles 0, 1, 2 and 0, 2, 3.
func (l *lifter) listed(position ir.Value) ir.Value {
	if !l.u.DrawsQuads() {
		return position
	}
	const corners, each = 0x320210, 6
	quad, within := l.divide(position, each)
	return l.Add(l.ShlK(quad, 2), l.AndK(l.Shr(l.U32(corners), l.ShlK(within, 2)), 3))
}

// guestPrimitive returns the id that the guest has for one of the host's primitives.
func (l *lifter) guestPrimitive(id ir.Value) ir.Value {
	if l.u.DrawsQuads() {
		return l.ShrK(id, 1)
	}
	return id
}

// streamOut returns the SGPRs of stream out for a vertex shader. Each instance writes all the vertices of its primitives, in order.
func (l *lifter) streamOut() []ir.Value {
	if !l.u.Vertex().StreamOut {
		return l.streamOffsets()
	}
	id, _, instance := l.placeInDraw()
	corners := l.Binary(ir.UMax, l.drawWord(reflection.DrawCorners), l.U32(1))
	primitive := l.Add(l.Mul(instance, l.drawWord(reflection.DrawPrimitives)), id)
	return l.streamSGPRs(ir.Zero, l.Add(l.Mul(primitive, corners), l.Binary(ir.URem, l.Input(ir.VertexIndex), corners)))
}

// streamSGPRs returns them for a wave of one vertex, given its stream and its number there.
func (l *lifter) streamSGPRs(stream, index ir.Value) []ir.Value {
	const countShift, streamShift = 16, 24
	stream, index = l.Make(ir.ReadLane, ir.I32, 0, stream, ir.Zero), l.Make(ir.ReadLane, ir.I32, 0, index, ir.Zero)
	room := l.drawWord(reflection.DrawStreamRoom)
	for n := range uint32(3) {
		room = l.Select(l.EqK(stream, uint64(n+1)), l.drawWord(reflection.DrawLaterRooms+n), room)
	}
	return append([]ir.Value{l.Or(l.ShlK(l.Bit(l.ULt(index, room)), countShift), l.ShlK(stream, streamShift)), index}, l.streamOffsets()...)
}

func (l *lifter) streamOffsets() (sgprs []ir.Value) {
	for left := l.u.Vertex().StreamBuffers; left != 0; left &= left - 1 {
		sgprs = append(sgprs, l.drawWord(reflection.DrawStreamOffsets+uint32(bits.TrailingZeros8(left))))
	}
	return sgprs
}

func (l *lifter) product(x, y ir.Value) ir.Value { return l.Float(ir.FMul, ir.F32, x, y) }

// homogeneous undoes the divisions that the guest has done itself.
func (l *lifter) homogeneous(p [4]ir.Value) [4]ir.Value {
	v := l.u.Vertex()
	if v.InverseW {
		p[3] = l.Float(ir.FDiv, ir.F32, l.FloatConst(ir.F32, 1), p[3])
	}
	for axis, divided := range [...]bool{v.DividedXY, v.DividedXY, v.DividedZ} {
		if divided {
			p[axis] = l.product(p[axis], p[3])
		}
	}
	return p
}

// hostPosition moves a position into Vulkan's clip volume.
func (l *lifter) hostPosition(p [4]ir.Value) [4]ir.Value {
	v, w := l.u.Vertex(), p[3]
	if v.SignedDepth {
		p[2] = l.product(l.Float(ir.FAdd, ir.F32, p[2], w), l.FloatConst(ir.F32, 0.5))
	}
	if !v.Unclipped {
		return p
	}
	l.report.Warn(report.NoSite, reflection.WarnUnconfirmed, "clipping is off, which is read as emulators read it; the host still clips where w is not above zero")
	for axis := range uint32(3) {
		if scale := 2 * axis; v.ViewportOff>>scale&1 == 0 {
			p[axis] = l.product(p[axis], l.drawWord(reflection.DrawViewport+scale))
		}
		if offset := 2*axis + 1; v.ViewportOff>>offset&1 == 0 {
			p[axis] = l.Float(ir.FMA, ir.F32, w, l.drawWord(reflection.DrawViewport+offset), p[axis])
		}
		if axis < 2 {
			half := l.product(l.drawWord(reflection.DrawTargetSize+axis), l.FloatConst(ir.F32, 0.5))
			p[axis] = l.Float(ir.FSub, ir.F32, l.Float(ir.FDiv, ir.F32, p[axis], half), w)
		}
	}
	return p
}

// outputPlanes writes the distance from each user clip plane, after the distances that the code exports.
func (l *lifter) outputPlanes(when, element ir.Value, position [4]ir.Value) {
	v := l.u.Vertex()
	clip, cull := l.u.Distances()
	to := ir.OutClipDistance + ir.Outlet(bits.OnesCount8(clip))
	_, culling := l.u.Planes()
	if culling != 0 {
		to = ir.OutCullDistance + ir.Outlet(bits.OnesCount8(cull))
	}
	for left := v.ClipPlanes; left != 0; left, to = left&(left-1), to+1 {
		plane := reflection.DrawClipPlanes + 4*uint32(bits.TrailingZeros8(left))
		distance := l.product(l.drawWord(plane), position[0])
		for i := uint32(1); i < 4; i++ {
			distance = l.Float(ir.FMA, ir.F32, l.drawWord(plane+i), position[i], distance)
		}
		if v.PlanesCull && culling == 0 {
			distance = l.allOrNothing(distance)
		}
		l.output(to, when, element, distance)
	}
}

// carryDestination hands the layer and the viewport to a helper stage, which cannot read the built-in ones.
func (l *lifter) carryDestination(when, layer, viewport ir.Value) {
	if l.u.DrawsRectangles() {
		l.report.Warn(report.NoSite, reflection.WarnUnconfirmed, "the fourth corner of a rectangle is found as emulators find it, which no manual describes")
	}
	if v := l.u.Vertex(); v.Layer || v.ViewportIndex {
		l.output(ir.OutVarying+ir.Outlet(l.u.Carrier), when, ir.Zero, l.Make(ir.UToF, ir.F32, 0, layer), l.Make(ir.UToF, ir.F32, 0, viewport), ir.Zero, ir.Zero)
	}
}

// swapped puts the components of a colour in the order of its target's channels.
func (l *lifter) swapped(target uint32, c [4]ir.Value) [4]ir.Value {
	swaps := l.u.Context.Pixel.Swaps
	if int(target) >= len(swaps) {
		return c
	}
	s := swaps[target]
	return [4]ir.Value{c[s.Source(0)], c[s.Source(1)], c[s.Source(2)], c[s.Source(3)]}
}

// coverageOf returns a mask of as many samples as an alpha stands for.
func (l *lifter) coverageOf(alpha ir.Value) ir.Value {
	l.report.Warn(report.NoSite, reflection.WarnUnconfirmed, "coverage comes from the alpha of mrtz, which no manual describes; it is rounded to whole samples, without dither")
	samples := l.FloatConst(ir.F32, float64(l.u.Context.Pixel.Samples))
	count := l.Float(ir.FMA, ir.F32, l.Float(ir.FSaturate, ir.F32, alpha), samples, l.FloatConst(ir.F32, 0.5))
	return l.AddK(l.Shl(l.U32(1), l.FloatTo(ir.FToU, ir.I32, ir.F32, count)), -1)
}
