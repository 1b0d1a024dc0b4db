package lift

import (
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// An idleWalk follows a lane whose bit of a mask is clear, along every way that other lanes could take it.
type idleWalk struct {
	*lifter
	// from is the block with the branch, and to the one at which the walk ends.
	from, to ir.BlockID
	// dropped says that the lane is a dropped pixel, whose VGPRs do not matter. Any other lane must stay inactive.
	dropped bool
	// helps says that such a pixel has met an instruction that needs its quad.
	helps bool
	// clear has the masks in which its bit is clear now, and changed the registers that any way may have changed for it.
	clear, changed scalarSet
	// overwritten lists the VGPRs that a parameter load has written, in this lane too if its quad was active.
	overwritten []isa.Reg
}

// maxStepsEach bounds the walks, as a multiple of the program's instructions.
const maxStepsEach = 8

// isIf reports whether a block's branch only skips code that an inactive lane would pass through untouched.
func (l *lifter) isIf(b ir.BlockID) bool {
	idiom := &l.idioms.blocks[b]
	skipped, end := idiom.sides(&l.graph.Blocks[b])
	w := idleWalk{lifter: l, from: b, to: end}
	if idiom.tested != isa.ExecLo || end <= b || l.graph.Blocks[end].Loop == end || !w.walk(skipped) {
		return false
	}
	w.changed.put(isa.SCC, 1, true)
	for i, word := range w.changed {
		l.idioms.blocks[end].foreign[i] |= word
	}
	l.idioms.blocks[end].overwritten = append(l.idioms.blocks[end].overwritten, w.overwritten...)
	return true
}

// isEarlyEnd reports whether a pixel whose bit is clear at a block's branch is dropped, whichever way it goes.
func (l *lifter) isEarlyEnd(b ir.BlockID) bool {
	last := ir.BlockID(len(l.graph.Blocks) - 1)
	if _, end := l.idioms.blocks[b].sides(&l.graph.Blocks[b]); !l.u.Stage.Quads || !slices.Contains(l.graph.Blocks[end].Targets(), last) {
		return false
	}
	// Some compilers clear a dropped pixel's bit of EXEC beside that of their live mask, and count on that at the end.
	for _, inactive := range [...]bool{false, true} {
		w := idleWalk{lifter: l, from: b, to: last, dropped: true}
		if w.clear.put(isa.ExecLo, l.maskWords(), inactive); w.walk(l.graph.Blocks[b].Succs[:]...) && l.idioms.arrivals[w.to].clear.has(regDropped) {
			l.idioms.readOnly, l.idioms.blocks[b].discards, l.idioms.blocks[b].ifInactive = true, w.helps, inactive
			return true
		}
	}
	return false
}

// walk reports whether the lane stays idle from the given blocks on, and every way leads to the end.
func (w *idleWalk) walk(first ...ir.BlockID) bool {
	arrivals := w.idioms.arrivals
	clear(arrivals[w.from : w.to+1])
	w.idioms.steps += int(w.to - w.from)
	w.clear.put(w.idioms.blocks[w.from].tested, w.maskWords(), true)
	next, ok := w.arrive(first, w.from+1)
	for b := next; ok && b < w.to; b = next {
		if next = b + 1; arrivals[b].reached {
			if w.clear = arrivals[b].clear; !w.cross(b) {
				return false
			}
			next, ok = w.arrive(w.graph.Blocks[b].Targets(), next)
		}
	}
	return ok && arrivals[w.to].reached
}

func (l *lifter) maskWords() uint8 { return uint8(l.u.Wave / 32) }

// arrive takes the lane to some blocks. It returns where to go on, which is at a loop's top if less is now known there.
func (w *idleWalk) arrive(targets []ir.BlockID, next ir.BlockID) (ir.BlockID, bool) {
	for _, b := range targets {
		if b <= w.from || b > w.to {
			return next, false
		}
		at := &w.idioms.arrivals[b]
		before := *at
		if !at.reached {
			*at = arrival{true, w.clear}
		}
		for i, word := range w.clear {
			at.clear[i] &= word
		}
		if *at != before {
			next = min(next, b)
		}
	}
	return next, true
}

// cross takes the lane through a block, and reports whether it stays idle.
func (w *idleWalk) cross(b ir.BlockID) bool {
	block := &w.graph.Blocks[b]
	insts, _ := w.graph.Decoded(block)
	w.idioms.steps += len(insts)
	for i, offset := 0, block.Start; i < len(insts); i++ {
		inst := &insts[i]
		if offset += uint32(inst.Size); w.chip.ParameterLoads && w.onlyWidensLoads(inst, offset) {
			continue
		}
		if inst.Op == isa.LdsParamLoad && !w.dropped {
			w.overwritten = append(w.overwritten, inst.Args[isa.Dst].Reg)
		}
		if habit := w.habit(inst); habit == inQuads && w.dropped {
			w.helps = true
		} else if habit < skippable {
			return false
		}
		if inst.Args[isa.Dst].Kind != isa.Vector || inst.Args[isa.SDst].Kind != isa.None {
			if w.step(inst); !w.dropped && (w.setsValidMask(inst) || !w.isClear(isa.ExecLo)) {
				return false
			}
		}
	}
	return w.idioms.steps < maxStepsEach*(w.graph.Instructions+len(w.graph.Blocks))
}

func (w *idleWalk) isClear(r isa.Reg) bool {
	return w.clear.has(r) && w.clear.has(r+isa.Reg(w.maskWords())-1)
}

// A bitState is what is known of the lane's bit of a mask.
type bitState uint8

const (
	unknownBit bitState = iota
	clearBit
	setBit
	// sameBit is that of the register which the instruction is about to write.
	sameBit
)

// step follows an instruction that may write scalar registers.
func (w *idleWalk) step(inst *isa.Inst) {
	inactive, dst := w.isClear(isa.ExecLo), &inst.Args[isa.Dst]
	if w.setsValidMask(inst) {
		w.clear.put(regDropped, 1, inactive)
	}
	if w.worksOnMasks(inst) {
		w.stepOnMasks(inst)
		return
	}
	result := unknownBit
	if inactive && inst.Op.Family() == isa.FamilyCompare {
		result = clearBit
	}
	for _, o := range [...]*isa.Operand{dst, &inst.Args[isa.SDst]} {
		if o.Kind == isa.Scalar {
			w.write(o.Reg, o.Width, result)
		}
	}
	if scalarOps[inst.Op].traits&(savesExec|writesExec) != 0 {
		w.write(isa.ExecLo, 2, unknownBit)
	}
}

func (w *idleWalk) stepOnMasks(inst *isa.Inst) {
	row, dst, onExec := &scalarOps[inst.Op], inst.Args[isa.Dst].Reg, scalarOps[inst.Op].traits&(savesExec|writesExec) != 0
	second, written := inst.Args[isa.Src1], dst
	if onExec {
		second, written = isa.Operand{Kind: isa.Scalar, Reg: isa.ExecLo}, isa.ExecLo
	}
	x, y := w.stateOf(&inst.Args[isa.Src0], written), w.stateOf(&second, written)
	result := combine(row.op, x.notIf(row.traits&notFirst != 0), y.notIf(row.traits&notSecond != 0))
	switch {
	case w.ops.habits[inst.Op] == inQuads:
		result = unknownBit
	case second.Kind == isa.None:
		result = x
	}
	result = result.notIf(row.traits&notResult != 0)
	if onExec {
		saved := result
		if row.traits&savesExec != 0 {
			saved = y
		}
		if saved == sameBit {
			saved = unknownBit
		}
		w.write(dst, w.maskWords(), saved)
	}
	w.write(written, w.maskWords(), result)
}

func (w *idleWalk) stateOf(o *isa.Operand, written isa.Reg) bitState {
	switch {
	case o.Kind == isa.InlineInt && o.Value == 0, o.Kind == isa.Scalar && w.isClear(o.Reg):
		return clearBit
	case o.Kind == isa.Scalar && o.Reg == written:
		return sameBit
	}
	return unknownBit
}

func (s bitState) notIf(invert bool) bitState {
	if !invert {
		return s
	}
	return [...]bitState{clearBit: setBit, setBit: clearBit, sameBit: unknownBit}[s]
}

// combine applies And, Or or Xor, or else chooses one of the two.
func combine(op ir.Op, x, y bitState) bitState {
	neutral := clearBit
	if op == ir.And {
		neutral = setBit
	}
	switch {
	case op == ir.And && (x == clearBit || y == clearBit):
		return clearBit
	case op != 0 && x == neutral:
		return y
	case op != 0 && y == neutral, x == y && op != ir.Xor:
		return x
	}
	return unknownBit
}

func (w *idleWalk) write(r isa.Reg, count uint8, state bitState) {
	if state == sameBit || state == clearBit && w.isClear(r) {
		return
	}
	w.changed.put(r, count, true)
	w.clear.put(r, count, state == clearBit)
}
