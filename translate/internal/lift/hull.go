package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The words of a point that the compute tessellator has made. The last says
// where in the tessellator's list the primitives of its hull workgroup end.
const (
	pointU = iota
	pointV
	pointPatch
	pointEnd
	pointWords
)

func (l *lifter) domainPoint(number, when ir.Value) ir.Value {
	return l.loadRing(when, l.inRing(ir.DomainPoints, l.MulK(number, 4*pointWords)), pointWords)
}

// cornerPoint returns the point in a slot of the workgroup's share of the tessellator's primitives.
func (l *lifter) cornerPoint(slot, when ir.Value) ir.Value {
	position := l.Add(l.MulK(l.work.first, l.u.InCorners), slot)
	return l.domainPoint(l.loadRing(when, l.inRing(ir.DomainIndices, l.ShlK(position, 2)), 1), when)
}

// domainInputs returns an evaluation shader's VGPRs, given the patch's number in the batch.
func (l *lifter) domainInputs(u, v, patch ir.Value) [4]ir.Value {
	_, inGroup := l.divide(patch, unit.HullPatches(l.u.Context))
	id, _ := l.identify(patch)
	return [4]ir.Value{u, v, inGroup, id}
}

// openHullWindows lets an evaluation shader reach what the hull workgroup of a patch has left.
func (l *lifter) openHullWindows(patch ir.Value) {
	group, _ := l.divide(patch, unit.HullPatches(l.u.Context))
	l.openWindows(group, ir.Offchip, ir.ControlPoints)
}

// enterEvaluation starts a vertex stage that the tessellator feeds.
func (l *lifter) enterEvaluation() {
	v, vgprs := l.u.Vertex(), l.ownInputs()
	sgprs := l.streamOffsets()
	if v.StreamOut {
		before := l.loadRing(ir.True, l.inRing(ir.StreamCounts, l.U32(ir.BatchStartBytes)), 1)
		sgprs = l.streamSGPRs(ir.Zero, l.Add(l.MulK(before, l.u.InCorners), l.Input(ir.VertexIndex)))
	} else if v.Offchip {
		sgprs = append([]ir.Value{ir.Zero}, sgprs...)
	}
	if v.Offchip {
		sgprs = append(sgprs, l.ringOffset(ir.Offchip, ir.Zero))
	}
	l.loadSGPRs(sgprs...)
	l.loadVGPRs(0, vgprs[:v.VGPRComponents]...)
	l.setEntryExec(l.present())
}

// localInputs returns the VGPRs of this lane's input control point, and whether it has one.
func (l *lifter) localInputs() (vgprs []ir.Value, exists ir.Value) {
	vertex, exists := l.slotInputs(l.thread())
	lane := l.thread()
	if l.chip.PackedCorners {
		return []ir.Value{vertex[0], vertex[3]}, exists
	}
	if l.chip.HullWaveID {
		lane = ir.Zero
	}
	return []ir.Value{vertex[0], lane, vertex[1], vertex[3]}[:l.u.Context.RingStage().VGPRComponents], exists
}

// hullInputs sets the VGPRs of this lane's output control point, and returns the number of those in the workgroup.
func (l *lifter) hullInputs() (lanes ir.Value) {
	points := l.u.Tessellation().OutputPoints
	patch, point := l.divide(l.thread(), points)
	l.loadVGPRs(0, l.primitiveID(patch), l.Or(patch, l.ShlK(point, 8)))
	l.openWindows(l.work.number, ir.Factors, ir.Offchip)
	return l.MulK(l.work.count, points)
}

func (l *lifter) enterLocal() {
	l.findShare()
	l.openWindows(l.work.number, ir.ControlPoints)
	vgprs, exists := l.localInputs()
	l.loadSGPRs()
	l.loadVGPRs(0, vgprs...)
	l.setEntryExec(exists)
}

func (l *lifter) enterHull() {
	l.findShare()
	factors := l.ringOffset(ir.Factors, ir.Zero)
	if l.u.Context.Hull.Offchip {
		l.loadSGPRs(l.ringOffset(ir.Offchip, ir.Zero), factors)
	} else {
		l.loadSGPRs(factors)
	}
	if l.u.LoadsLDS {
		l.copyLDS(true)
		l.Make(ir.Barrier, ir.Void, 0)
	}
	l.setEntryExec(l.ULt(l.thread(), l.hullInputs()))
}

func (l *lifter) enterMergedHull() {
	if l.u.SecondOffset != 0 {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "the halves of a hull shader are taken to join as a primitive shader's do, through s6 and s7")
	}
	l.findShare()
	vgprs, _ := l.localInputs()
	l.loadVGPRs(2, vgprs...)
	l.enterMerged(l.slots(), l.hullInputs())
	l.setScalar(2, l.ringOffset(ir.Offchip, ir.Zero))
	l.setScalar(4, l.ringOffset(ir.Factors, ir.Zero))
	if l.chip.HullWaveID {
		first := l.Select(l.EqK(l.waveID(), 0), l.U32(guest.HullInfoFirstWave.Mask()), ir.Zero)
		group := l.OrK(l.ShlK(l.work.count, guest.HullInfoPatches.Shift()), uint64(guest.HullInfoWaves.Place(l.u.Waves())))
		l.setScalar(3, l.Or(l.AndK(l.scalar(3), uint64(guest.HullInfoLanes.Mask())), l.Or(group, first)))
		l.setScalar(5, l.waveID())
	}
}

// setAllFactors is the message by which a workgroup says that all its factors are 0, or all 1, and need not store them.
func (l *lifter) setAllFactors() {
	factor := l.Select(l.NonZero(l.AndK(l.scalar(isa.M0), 1)), l.f32Const(1), ir.Zero)
	size, window := l.u.Windows[ir.Factors], l.window(ir.Factors, l.work.number)
	for done := uint32(0); done < size; done += 4 * l.u.Wave {
		offset := l.AddK(l.ShlK(l.laneID(), 2), int64(done))
		l.storeRing(l.ULt(offset, l.U32(size)), l.Add(window, l.ZExt(offset)), factor)
	}
}

func (l *lifter) leaveHull() {
	if l.u.KeepsLDS {
		l.Make(ir.Barrier, ir.Void, 0)
		l.copyLDS(false)
	}
}

// copyLDS moves all of a hull workgroup's LDS in from its window of control points, or out to it.
func (l *lifter) copyLDS(in bool) {
	const bytes = 16
	size, window := l.u.LDSBytes, l.window(ir.ControlPoints, l.work.number)
	for done := uint32(0); done < size; done += bytes * l.u.Threads() {
		offset := l.AddK(l.MulK(l.thread(), bytes), int64(done))
		when := l.ULt(offset, l.U32(size))
		from, to := target{access: ir.LDS.Sized(bytes), address: offset}, target{access: ir.RingAccess(bytes), address: l.Add(window, l.ZExt(offset))}
		if in {
			from, to = to, from
		}
		l.Make(ir.Store, ir.Void, uint32(to.access), when, to.address, l.Make(ir.Load, ir.Vec4, uint32(from.access), when, from.address))
	}
}
