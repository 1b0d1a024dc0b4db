package sequence

import (
	"math/bits"
	"regexp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	writesName = regexp.MustCompile(`store|write|atomic|^ds_[^r]|rsub`)
	atomicName = regexp.MustCompile(`atomic|^ds_([^rw]|rsub|wr[ax])|src2`)
	floatName  = regexp.MustCompile(`f(16|32|64)$|atomic_f|store_format`)
)

// memoryInst returns a memory instruction whose data is in the pool, and the most bytes that it moves at one address.
func (w *writer) memoryInst(op isa.Op) (isa.Inst, uint32) {
	form, _ := op.Form(w.Arch, w.Wave, op.Encodings(w.Arch)[0])
	inst, dwords := form.Template, uint8(1)
	if named(op, "block") {
		w.someBits(sgpr(isa.M0), 15)
	}
	for _, role := range []isa.Role{isa.Dst, isa.Data, isa.Data1} {
		o := &inst.Args[role]
		switch dwords = max(dwords, o.Width); {
		case o.Width == blockVGPRs:
			o.Reg, dwords = vPool, 4
			continue
		case o.Kind == isa.Vector:
			o.Reg = w.vector(o.Width).Reg
		case o.Kind == isa.Scalar && o.Width <= 4:
			o.Reg = w.scalar(o.Width).Reg
		case o.Kind == isa.Scalar:
			o.Reg = sWide
		}
		if role != isa.Dst && o.Kind == isa.Vector && w.attempt > 0 && floatName.MatchString(op.String()) {
			w.moderate(*o)
		} else if role != isa.Dst && o.Kind == isa.Vector && w.oneIn(8) {
			w.feed(*o, isa.U32, w.oneIn(2))
		}
	}
	switch {
	case !named(op, "atomic"):
		inst.GLC = form.Modifiers&isa.ModGLC != 0 && w.oneIn(8)
	case named(op, "csub") || w.oneIn(2) && form.Modifiers&isa.ModGLC != 0:
		inst.GLC = true
	default:
		inst.GLC, inst.Args[isa.Dst] = false, none
	}
	if w.generation() >= 12 && op.Family() != isa.FamilyLDS {
		inst.Scope = pick(w.Rand, isa.ScopeCU, isa.ScopeCU, isa.ScopeSE, isa.ScopeDevice, isa.ScopeSystem)
	}
	inst.SLC = form.Modifiers&isa.ModSLC != 0 && w.oneIn(8)
	if form.Operands[isa.Data]&isa.AllowAcc != 0 || form.Operands[isa.Dst]&isa.AllowAcc != 0 {
		if w.oneIn(3) {
			probe.InAccumulators(&inst, &form)
		}
	}
	return inst, 1 << bits.Len8(4*dwords-1)
}

func (w *writer) finishAccess(inst isa.Inst) {
	w.emitWithCopies(inst)
	w.wait()
	if dst := inst.Args[isa.Dst]; dst.Kind == isa.Vector && named(inst.Op, "format_d16") {
		w.clearUnusedHalves(inst.Op, dst)
	}
	if w.oneIn(5) {
		w.readFirstLane(inst.Args[isa.Dst])
	}
}

// skew returns a small offset that is aligned if the access must be, and otherwise often is not.
func (w *writer) skew(op isa.Op, size uint32) uint32 {
	if w.oneIn(3) && !atomicName.MatchString(op.String()) {
		return w.Uint32N(size)
	}
	return 0
}

// spread sets a VGPR to a multiple of size that is below about room. It is a
// constant, uniform, or varying; for an instruction that writes, mostly different in each lane.
func (w *writer) spread(dst isa.Reg, op isa.Op, size, room uint32) {
	to, within := vgpr(dst), (1<<bits.Len32(room-1)-1)&^(size-1)
	apart := writesName.MatchString(op.String()) && (w.attempt > 0 || w.oneIn(2))
	switch n := w.IntN(6); {
	case apart && n < 3, n == 0:
		w.do(isa.VMulU32U24, to, constant(size), vgpr(thread))
	case apart, n == 1:
		w.someBits(sgpr(sTemporary), 31)
		w.do(isa.VXorB32, to, sgpr(sTemporary), vgpr(thread))
		w.do(isa.VMulU32U24, to, constant(size), to)
	case n == 2:
		w.someBits(sgpr(sTemporary), within)
		w.do(isa.VMovB32, to, sgpr(sTemporary))
	default:
		w.do(isa.VAndB32, to, constant(within), w.vector(1))
	}
}

// inScratch sets a VGPR to an offset in scratch memory, or somewhat past it.
func (w *writer) inScratch(dst isa.Reg, size uint32) {
	within := (scratchBytes<<w.IntN(2) - 1) &^ (size - 1)
	if w.oneIn(2) {
		w.do(isa.VAndB32, vgpr(dst), constant(within), w.vector(1))
		return
	}
	w.someBits(sgpr(sTemporary), within)
	w.do(isa.VMovB32, vgpr(dst), sgpr(sTemporary))
}

// inLDS sets a VGPR to an offset in LDS: the thread's own row, or if the sequence is wild, any.
func (w *writer) inLDS(dst isa.Reg, op isa.Op, size uint32) {
	if w.isWild() {
		w.spread(dst, op, size, w.Lanes*ldsRowBytes)
	} else {
		w.do(isa.VMulU32U24, vgpr(dst), constant(ldsRowBytes), vgpr(thread))
	}
}

// limitLDS sets M0, which limits LDS before generation 9.
func (w *writer) limitLDS(limit uint32) {
	if w.generation() < 9 {
		w.do(isa.SMovB32, sgpr(isa.M0), constant(limit))
	}
}

const noLimit = 1<<32 - 1

// wholeLDSRow fills the thread's row from the pool, or adds it to the pool.
func (w *writer) wholeLDSRow(op isa.Op) {
	w.limitLDS(noLimit)
	w.do(isa.VMulU32U24, vgpr(vAddress), constant(ldsRowBytes), vgpr(thread))
	inst := w.inst(op, none)
	inst.Args[isa.Addr] = vgpr(vAddress)
	w.throughPool(inst, vPool)
}

// throughPool stores four registers of the pool, or loads four dwords and folds them into those.
func (w *writer) throughPool(inst isa.Inst, first isa.Reg) {
	if inst.Args[isa.Dst].Kind == isa.None {
		inst.Args[isa.Data] = vgpr(first)
		w.emit(inst)
		return
	}
	inst.Args[isa.Dst] = vgpr(vAddress)
	w.emit(inst)
	w.wait()
	for n := range isa.Reg(4) {
		// A rotation keeps a value from cancelling the register that it came from.
		w.do(isa.VAlignbitB32, vgpr(vAddress+n), vgpr(vAddress+n), vgpr(vAddress+n), constant(5))
		w.do(isa.VXorB32, vgpr(first+n), vgpr(vAddress+n), vgpr(first+n))
	}
}

func (w *writer) accessLDS(op isa.Op) {
	inst, size := w.memoryInst(op)
	addr := &inst.Args[isa.Addr]
	w.limitLDS(pick(w.Rand, noLimit, noLimit, noLimit, 16*w.Uint32N(w.Lanes)))
	if floatName.MatchString(op.String()) && w.attempt > 1 {
		w.moderate(isa.Operand{Kind: isa.Vector, Reg: vPool, Width: 4})
		w.wholeLDSRow(isa.DsWriteB128)
	}
	switch {
	case op == isa.DsSwizzleB32:
		*addr, inst.Offset = w.vector(1), w.Int32N(1<<16)
	case named(op, "permute"):
		*addr, inst.Offset = w.vector(1), 4*w.Int32N(3)
	case named(op, "addtid"):
		w.someBits(sgpr(isa.M0), 0x100fc)
		inst.Offset = 4 * w.Int32N(8)
	case addr.Kind == isa.None:
		w.do(isa.SMovB32, sgpr(isa.M0), constant(0))
		inst.Offset = 4 * w.Int32N(8)
	case named(op, "src2"):
		if named(op, "64") {
			size = 8
		}
		w.inLDS(vAddress, op, 2*size)
		*addr, inst.Offset = vgpr(vAddress), int32(size/4)
		if w.oneIn(2) {
			// The distance is in the address, and goes backward.
			w.do(isa.VOrB32, *addr, constant(size-size/4<<17), *addr)
			inst.Offset = 1 << 15
		}
	case named(op, "2_") && op != isa.DsCondxchg32RtnB64, named(op, "2st64"):
		w.inLDS(vAddress, op, 16)
		*addr, inst.Offset0 = vgpr(vAddress), uint8(w.IntN(2))
		if inst.Offset1 = 1 - inst.Offset0; w.isWild() && w.oneIn(2) {
			inst.Offset1 = uint8(w.IntN(8))
		}
	default:
		w.inLDS(vAddress, op, size)
		*addr, inst.Offset = vgpr(vAddress), int32(size*w.Uint32N(ldsRowBytes/size)+w.skew(op, size))
	}
	w.finishAccess(inst)
}

// inGlobal sets vTemporary to an offset, and returns the place in the slab that it counts from.
// The access is to the thread's own row, or to the arena.
func (w *writer) inGlobal(op isa.Op, size uint32) uint32 {
	if !w.isWild() && (writesName.MatchString(op.String()) || w.oneIn(2)) {
		w.do(isa.VMovB32, vgpr(vTemporary), vgpr(rowOffset))
		return scalarBytes + size*w.Uint32N(rowBytes/size-1) + w.skew(op, size)
	}
	w.spread(vTemporary, op, size, arenaBytes/4)
	return w.arena() + size*w.Uint32N(8) + w.skew(op, size)
}

// accessFlat writes a flat, global or scratch instruction.
func (w *writer) accessFlat(op isa.Op) {
	inst, size := w.memoryInst(op)
	addr, base := &inst.Args[isa.Addr], &inst.Args[isa.Base]
	switch family := op.Family(); {
	case family == isa.FamilyScratch:
		inst.Offset = int32(size*w.Uint32N(2) + w.skew(op, size))
		if *addr, *base = none, sgpr(sOffset); w.oneIn(2) {
			w.someBits(*base, scratchBytes-size)
		} else {
			*addr, *base = vgpr(vAddress), none
			w.inScratch(vAddress, size)
		}
	case addr.Kind == isa.None:
		w.pointAt(w.arena())
		*base, inst.Offset = sgpr(sAddress), 4*w.Int32N(64)
	default:
		// The offset of a global instruction is signed, and a flat one has none before generation 9.
		if family == isa.FamilyGlobal {
			inst.Offset = w.Int32N(512) - 256
		} else if w.generation() >= 9 {
			inst.Offset = int32(size * w.Uint32N(2))
		}
		w.pointAt(w.inGlobal(op, size) - uint32(inst.Offset))
		if family == isa.FamilyGlobal && w.oneIn(2) {
			*addr, *base = vgpr(vTemporary), sgpr(sAddress)
			break
		}
		w.addToPointer(vTemporary)
		if *addr, *base = vgpr(vAddress), none; family == isa.FamilyFlat {
			w.intoApertures(op, size)
		}
	}
	if named(op, "_load_lds_") {
		// The offset counts in LDS too.
		w.do(isa.SMovB32, sgpr(isa.M0), constant(uint32(max(-inst.Offset, 0))))
	}
	if op == isa.GlobalLoadDword && w.generation() < 11 && w.Arch != isa.GFX942 && w.LDS && w.oneIn(2) && inst.Offset >= 0 {
		w.intoLDS(&inst)
	}
	w.finishAccess(inst)
}

// intoLDS makes a load go to LDS.
func (w *writer) intoLDS(inst *isa.Inst) {
	w.someBits(sgpr(isa.M0), 0xfc)
	inst.LDS, inst.Args[isa.Dst] = true, none
}

// intoApertures moves the flat address of all lanes, of some or of none into LDS and scratch memory.
func (w *writer) intoApertures(op isa.Op, size uint32) {
	move := func(high uint32, source isa.Reg) {
		if w.generation() >= 9 && w.oneIn(2) {
			w.do(isa.SMovB64, sgpr(sAddress), isa.Operand{Kind: isa.Special, Reg: source})
		} else {
			w.do(isa.SMovB32, sgpr(sAddress+1), constant(high))
		}
		w.do(isa.VMovB32, vgpr(vTemporary+1), sgpr(sAddress+1))
		mask, some := w.mask(), w.oneIn(2)
		for n := range isa.Reg(2) {
			if some {
				w.do(isa.VCndmaskB32, vgpr(vAddress+n), vgpr(vAddress+n), vgpr(vTemporary+n), mask)
			} else {
				w.do(isa.VMovB32, vgpr(vAddress+n), vgpr(vTemporary+n))
			}
		}
	}
	if w.LDS && w.oneIn(2) {
		w.limitLDS(noLimit)
		w.inLDS(vTemporary, op, size)
		move(reflection.SharedAperture, isa.SharedBase)
	}
	if w.Scratch && (!w.Global || w.oneIn(2)) && !named(op, "atomic") {
		w.inScratch(vTemporary, size)
		move(reflection.PrivateAperture, isa.PrivateBase)
	}
}
