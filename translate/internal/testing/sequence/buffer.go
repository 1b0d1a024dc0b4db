package sequence

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/lockstep"
)

// setDescriptor puts a descriptor in its SGPRs. Its base is an offset in the slab, unless it is for scratch memory.
func (w *writer) setDescriptor(d lockstep.Descriptor, inSlab bool) {
	words := d.Words(w.Arch)
	for n, word := range words {
		w.do(isa.SMovB32, sgpr(descriptor+isa.Reg(n)), constant(word))
	}
	if inSlab {
		w.do(isa.SAddU32, sgpr(descriptor), sgpr(descriptor), sgpr(slab))
		w.do(isa.SAddcU32, sgpr(descriptor+1), sgpr(descriptor+1), sgpr(slab+1))
	}
}

// wholeScratch fills scratch memory from the pool, or adds it to the pool.
func (w *writer) wholeScratch(buffer, direct isa.Op) {
	if w.hasScratchDescriptor() {
		w.setDescriptor(lockstep.ScratchDescriptor(w.Arch, w.Wave), false)
	}
	for r := isa.Reg(0); 4*r < scratchBytes; r += 4 {
		inst := w.inst(buffer, none)
		if inst.Args[isa.Resource], inst.Args[isa.SOffset] = sgpr(descriptor), constant(0); !w.hasScratchDescriptor() {
			inst = w.inst(direct, none)
			inst.Args[isa.Addr], inst.Args[isa.Base] = none, none
		}
		inst.Offset = 4 * int32(r)
		w.throughPool(inst, vPool+r)
	}
}

// randomDescriptor returns one for the arena, whose range check some lanes fail.
func (w *writer) randomDescriptor(op isa.Op) lockstep.Descriptor {
	d := lockstep.Descriptor{
		Base: uint64(w.arena() + 16*w.Uint32N(4)), Stride: pick[uint32](w.Rand, 0, 0, 16, 16, 32),
		Records: pick[uint32](w.Rand, 0, 16, 48, 320, 1024, noLimit), Select: lockstep.Identity, Format: pick(w.Rand, lockstep.Formats(w.Arch)...),
		Swizzle: w.oneIn(5), AddTID: w.oneIn(6) && w.isWild(),
		ElementSize: 1 + w.Uint32N(3), IndexStride: w.Uint32N(4), OOBSelect: w.Uint32N(4),
	}
	if d.AddTID && w.Scratch {
		d.Swizzle, d.IndexStride = false, 0
	}
	if w.oneIn(3) {
		w.Shuffle(2+2*w.IntN(2), func(i, j int) { d.Select[i], d.Select[j] = d.Select[j], d.Select[i] })
	}
	if !named(op, "store") && w.oneIn(3) {
		d.Select[w.IntN(4)] = pick[uint32](w.Rand, lockstep.SelectZero, lockstep.SelectOne, lockstep.SelectX)
	}
	// With ADD_TID, generations 8 and 9 take the format for a part of the stride.
	if g := w.generation(); d.AddTID && (g == 8 || g == 9) || w.oneIn(24) {
		d.Format = 0
	}
	return d
}

// blurDescriptor makes some fields of the descriptor values that only the run knows.
func (w *writer) blurDescriptor() {
	switch last := sgpr(descriptor + 3); w.IntN(6) {
	case 0:
		w.do(isa.SAndB32, sgpr(descriptor+2), w.scalar(1), constant(0x3f0))
	case 1:
		// This flips a bit of INDEX_STRIDE, and so hides the whole word.
		w.do(isa.SAndB32, sgpr(sTemporary), w.scalar(1), constant(1<<21))
		w.do(isa.SXorB32, last, last, sgpr(sTemporary))
	}
}

func (w *writer) accessBuffer(op isa.Op) {
	inst, size := w.memoryInst(op)
	formatted := named(op, "format")
	if formatted {
		size = 16
	}
	inst.Args[isa.Resource], inst.Args[isa.SOffset] = sgpr(descriptor), constant(0)
	if w.generation() >= 12 {
		inst.Args[isa.SOffset] = isa.Operand{Kind: isa.Special, Reg: isa.Null}
	}
	if op.Family() == isa.FamilyTypedBuffer {
		inst.Format = uint8(pick(w.Rand, lockstep.Formats(w.Arch)...))
	}
	switch d := w.randomDescriptor(op); {
	case op == isa.BufferStoreLdsDword:
		d.Swizzle, d.Stride, d.AddTID, d.IndexStride = false, 4, true, 0
		w.setDescriptor(d, true)
		w.someBits(sgpr(isa.M0), 0xfc)
	case w.Scratch && w.hasScratchDescriptor() && !formatted && !named(op, "atomic") && (!w.Global || w.oneIn(2)):
		w.setDescriptor(lockstep.ScratchDescriptor(w.Arch, w.Wave), false)
		w.inScratch(vAddress, size)
		w.someBits(sgpr(sOffset), 16*uint32(w.Wave))
		inst.OffEn, inst.Args[isa.Addr], inst.Args[isa.SOffset] = true, vgpr(vAddress), sgpr(sOffset)
	default:
		w.setDescriptor(d, true)
		w.blurDescriptor()
		w.addressBuffer(&inst, d, size)
	}
	reachesLDS := op == isa.BufferLoadDword || op == isa.BufferLoadUbyte || op == isa.BufferLoadFormatX
	if w.LDS && w.oneIn(2) && w.isWild() && w.Arch != isa.GFX1030 && w.generation() < 11 && reachesLDS {
		w.intoLDS(&inst)
	}
	w.finishAccess(inst)
}

// clearUnusedHalves hides the halves that a load of 16-bit components has no
// value for. Only for one component, from generation 9, do the manuals say what they hold.
func (w *writer) clearUnusedHalves(op isa.Op, dst isa.Operand) {
	for n := range isa.Reg(dst.Width) {
		lastOfOdd := n == isa.Reg(dst.Width-1) && !named(op, "xyzw") && (named(op, "xyz") || !named(op, "xy") && w.generation() < 9)
		if w.Arch == isa.GFX803 || lastOfOdd {
			w.do(isa.VAndB32, vgpr(dst.Reg+n), constant(0xffff), vgpr(dst.Reg+n))
		}
	}
}

// addressBuffer chooses an instruction's index and offsets.
func (w *writer) addressBuffer(inst *isa.Inst, d lockstep.Descriptor, size uint32) {
	inst.Offset = int32(size*w.Uint32N(2) + w.skew(inst.Op, size))
	if w.oneIn(2) {
		inst.Args[isa.SOffset] = sgpr(sOffset)
		w.someBits(sgpr(sOffset), 0x70)
	}
	inst.Args[isa.Addr] = vgpr(vAddress)
	switch {
	case w.generation() == 7 && w.oneIn(4):
		inst.Addr64 = true
		w.spread(vAddress, inst.Op, size, arenaBytes/4)
		w.do(isa.VMovB32, vgpr(vAddress+1), constant(0))
	case d.Stride != 0 && !w.oneIn(4):
		inst.IdxEn, inst.OffEn = true, w.oneIn(2)
		w.spread(vAddress, inst.Op, 1, 64)
		w.do(isa.VAndB32, vgpr(vAddress+1), constant(15&^(size-1)), w.vector(1))
	case w.oneIn(8):
		inst.Args[isa.Addr] = none
	default:
		inst.OffEn = true
		w.spread(vAddress, inst.Op, size, 256)
	}
}

// accessScalar writes a scalar memory instruction, which stays in the scalar area.
func (w *writer) accessScalar(op isa.Op) {
	inst, size := w.memoryInst(op)
	if size = min(size, 16); named(op, "load_i") || named(op, "load_u") {
		size = 2
	}
	base := &inst.Args[isa.Base]
	// Another wave may still be loading its pool from the start of the area.
	const start = 4 * poolSize
	if base.Width == 4 {
		base.Reg = descriptor
		w.setDescriptor(lockstep.Descriptor{
			Base: start, Stride: pick[uint32](w.Rand, 0, 0, 4), Records: pick[uint32](w.Rand, 0, 12, 40, 256), Format: lockstep.WordFormat(w.Arch),
		}, true)
	} else {
		base.Reg = sAddress
		w.pointAt(start)
	}
	// Before generation 9 an instruction has a register or a constant for its offset, not both.
	inst.Args[isa.SOffset] = none
	if w.oneIn(2) {
		inst.Args[isa.SOffset] = sgpr(sOffset)
		offsets := 127&^(size-1) | 3*w.Uint32N(2)
		if named(op, "scratch") {
			offsets = 1
		}
		w.someBits(sgpr(sOffset), offsets)
	}
	if inst.Args[isa.SOffset] == none || w.generation() >= 9 {
		inst.Offset = int32(size * w.Uint32N(4))
	}
	w.emit(inst)
	w.wait()
	if dst := inst.Args[isa.Dst]; dst.Width > 4 {
		for range 3 {
			to := w.scalar(1)
			w.do(isa.SXorB32, to, to, sgpr(sWide+isa.Reg(w.IntN(int(dst.Width)))))
		}
	}
}

// hasScratchDescriptor reports whether a buffer descriptor can lead to scratch memory.
func (w *writer) hasScratchDescriptor() bool { return w.generation() < 11 && w.Arch != isa.GFX942 }
