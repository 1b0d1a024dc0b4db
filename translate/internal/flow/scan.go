package flow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// ending is what an instruction does to the flow.
type ending uint8

const (
	goesOn   ending = iota
	jumps           // to target
	branches        // to target, or on
	retries         // itself until its turn has come, and goes on
	stops
	meets  // the other waves, and goes on
	yields // to the other waves, and goes on
	calls  // target, or an address in registers
	jumpsIndirect
	branchesIndirect // to an address in registers, or on
)

// continues reports whether the next instruction can follow at once.
func (e ending) continues() bool { return e != jumps && e != stops && e != calls && e != jumpsIndirect }

// hasTarget reports whether it can go straight to its target.
func (e ending) hasTarget() bool { return e == jumps || e == branches || e == retries }

// isComputed reports whether tracking has to find where it leads.
func (e ending) isComputed() bool { return e >= calls }

// A step is what the graph needs to know of an instruction.
type step struct {
	// target and onward are where it branches to and where it goes on. Either may be nowhere.
	offset, target, onward uint32
	size                   uint8
	ending                 ending
	// leader marks the start of a block.
	leader bool
	writes [2]span
}

func (s *step) next() uint32 { return s.offset + uint32(s.size) }

// scanner decodes the reachable code once.
type scanner struct {
	steps []step
	// index has, for each dword of the code, one more than the place in steps of
	// the instruction that starts there. Only those of steps are not zero.
	index []int32
	work  []uint32
	// decoded has the first instructions of steps, which need not be decoded again.
	decoded  []isa.Inst
	computed bool // there is a call or a computed jump
	// hasTables says that raw code takes its own address, as it must for a jump table.
	hasTables bool
}

func (g *Graph) stepAt(offset uint32) *step { return &g.steps[g.index[offset/4]-1] }

// maxDecoded keeps the decoded instructions within a processor's cache.
const maxDecoded = 1 << 12

// Inst returns the instruction at an offset in a block, or nil if it is invalid. It may use spare.
func (g *Graph) Inst(u *unit.Unit, offset uint32, spare *isa.Inst) *isa.Inst {
	if i := int(g.index[offset/4]) - 1; i < len(g.decoded) {
		spare = &g.decoded[i]
	} else if u.Decode(offset, spare) != nil {
		return nil
	}
	if spare.Op == 0 {
		return nil
	}
	return spare
}

func (g *Graph) forget() {
	for i := range g.steps {
		g.index[g.steps[i].offset/4] = 0
	}
	g.steps, g.decoded = g.steps[:0], g.decoded[:0]
	if words := len(g.u.Code)/4 + 2; len(g.index) < words {
		g.index = make([]int32, words)
	}
	g.computed, g.HasBarrier, g.CountsInOrder, g.VGPRs, g.Waits = false, false, false, 0, g.Waits[:0]
	g.hasTables, g.CountsInRounds, g.Accumulators = false, false, 0
}

// discover decodes all that plain branches lead to from an offset.
func (g *Graph) discover(from uint32) bool {
	for g.work = append(g.work[:0], from); len(g.work) > 0; {
		offset := g.work[len(g.work)-1]
		if g.work = g.work[:len(g.work)-1]; !g.scan(offset) {
			return false
		}
	}
	return true
}

// scan decodes from a leader to the end of its straight line.
func (g *Graph) scan(offset uint32) bool {
	var spare isa.Inst
	end := g.endOfFunction(offset)
	for leader := true; offset != nowhere; {
		if g.index[offset/4] != 0 {
			g.stepAt(offset).leader = true
			return true
		}
		if len(g.steps) == MaxInstructions {
			g.report.Refuse(offset, fmt.Sprintf("the program has more than %d instructions, the limit", MaxInstructions))
			return false
		}
		inst := &spare
		if n := len(g.steps); n < maxDecoded {
			g.decoded = slices.Grow(g.decoded, 1)[:n+1]
			inst = &g.decoded[n]
		}
		s := g.decode(offset, inst)
		s.leader = leader
		g.keepWithin(&s, end)
		g.steps = append(g.steps, s)
		g.index[offset/4] = int32(len(g.steps))
		if s.ending.hasTarget() {
			g.work = append(g.work, s.target)
		}
		if g.computed = g.computed || s.ending.isComputed(); !s.ending.continues() {
			return true
		}
		offset, leader = s.onward, s.ending != goesOn
	}
	return true
}

func (g *Graph) decode(offset uint32, inst *isa.Inst) step {
	s := step{offset: offset}
	if err := g.u.Decode(offset, inst); err != nil {
		var bad *isa.DecodeError
		switch {
		case int(offset) >= len(g.u.Code):
			g.report.Refuse(offset, "the code is truncated: it ends before s_endpgm")
		case errors.As(err, &bad) && !errors.Is(err, isa.ErrTruncated) && bad.Size > 0:
			s.size = uint8(bad.Size)
			fallthrough
		default:
			g.report.Refuse(offset, err.Error())
		}
		if s.size == 0 {
			s.ending = stops
		}
		return s
	}
	s.size, s.ending = inst.Size, g.endingOf(inst)
	s.writes = [2]span{spanOf(&inst.Args[isa.Dst]), spanOf(&inst.Args[isa.SDst])}
	if end := int(s.writes[0].first) + int(s.writes[0].count); inst.Args[isa.Dst].Acc {
		g.Accumulators = max(g.Accumulators, end-FirstAccumulator)
	} else {
		g.VGPRs = max(g.VGPRs, end-FirstVector)
	}
	if inst.Encoding == isa.VOPD {
		s.writes[1], g.VGPRs = spanOf(&inst.Dual.Dst), max(g.VGPRs, int(inst.Dual.Dst.Reg)+1)
	}
	g.hasTables = g.hasTables || inst.Op == isa.SGetpcB64 && g.u.Program.Kernel == nil
	if IsBarrier(inst) {
		if g.HasBarrier = true; g.Shared.Wanted {
			s.ending = meets
		}
	}
	if inst.Op == isa.SSleep || inst.Op == isa.SSleepVar {
		g.Waits = append(g.Waits, offset)
	}
	if len(g.Shared.Polls) > 0 {
		if _, found := slices.BinarySearch(g.Shared.Polls, offset); found {
			s.ending = yields
		}
	}
	if inst.Op == isa.DsOrderedCount && g.u.Stage.Workgroup {
		s.ending, s.target, g.CountsInOrder, g.Waits = retries, offset, true, append(g.Waits, offset)
		fields := uint32(inst.Offset)
		g.CountsInRounds = g.CountsInRounds || guest.OrderedCountRelease.In(fields) != 0 && guest.OrderedCountDone.In(fields) == 0
	}
	if s.ending == jumps || s.ending == branches || inst.Op == isa.SCallB64 {
		target := int64(s.next()) + 4*int64(inst.SImm16)
		if s.target = uint32(target); !g.inCode(target) {
			g.report.Refuse(offset, fmt.Sprintf("it leads to offset %#x, outside the %d bytes of the program", target, len(g.u.Code)))
			if s.ending == jumps {
				s.ending = stops
			} else {
				s.ending = goesOn
			}
		}
	}
	return s
}

func (g *Graph) inCode(offset int64) bool {
	return offset >= 0 && offset < int64(len(g.u.Code)) && offset%4 == 0
}

func (g *Graph) endingOf(inst *isa.Inst) ending {
	switch inst.Op {
	case isa.SBranch:
		return jumps
	case isa.SCbranchScc0, isa.SCbranchScc1, isa.SCbranchVccz, isa.SCbranchVccnz, isa.SCbranchExecz,
		isa.SCbranchExecnz, isa.SSubvectorLoopBegin, isa.SSubvectorLoopEnd, isa.SCbranchIFork:
		return branches
	case isa.SEndpgm, isa.SEndpgmSaved, isa.SEndpgmOrderedPsDone, isa.SRfeB64, isa.SRfeRestoreB64:
		return stops
	case isa.STrap, isa.SSethalt, isa.SSetkill, isa.SSendmsghalt, isa.SCodeEnd, isa.VIllegal:
		if Traps(g.u, inst) {
			return stops
		}
	case isa.SCallB64, isa.SSwappcB64:
		return calls
	case isa.SCbranchGFork, isa.SCbranchJoin:
		return branchesIndirect
	case isa.SSetpcB64:
		return jumpsIndirect
	}
	return goesOn
}

// IsBarrier reports whether the waves of a workgroup meet at an instruction.
func IsBarrier(inst *isa.Inst) bool {
	return inst.Op == isa.SBarrier || inst.Op == isa.SBarrierWait && guest.Barrier(uint8(inst.SImm16)) == guest.BarrierWorkgroup
}

// Traps reports whether a trap, a halt or an illegal instruction ends the wave.
// Raw code has no trap handler, and without one s_trap does nothing.
func Traps(u *unit.Unit, inst *isa.Inst) bool {
	switch inst.Op {
	case isa.STrap:
		return u.Program.Kernel != nil
	case isa.SSethalt, isa.SSetkill:
		return inst.SImm16&1 != 0
	}
	return true
}

// straight returns the block of instructions that starts at a leader, its last step, and their number.
// One scan has found them all, so their steps lie side by side.
func (g *Graph) straight(offset uint32) (block Block, last *step, count int) {
	steps := g.steps[g.index[offset/4]-1:]
	for count = 1; steps[count-1].ending == goesOn && count < len(steps) && !steps[count].leader; {
		count++
	}
	last = &steps[count-1]
	return Block{Start: offset, End: last.next(), Succs: [2]ir.BlockID{ir.NoBlock, ir.NoBlock}, count: int32(count)}, last, count
}

// addWrites adds the registers that a block's instructions name as results.
func (g *Graph) addWrites(to *Registers, block *Block) {
	if block.count == 0 {
		return
	}
	for _, s := range g.steps[g.index[block.Start/4]-1:][:block.count] {
		for _, w := range s.writes {
			for i := range int(w.count) {
				to.Add(int(w.first) + i)
			}
		}
	}
}

// Decoded returns a block's instructions, and false if it lies beyond those that are kept. An invalid one has no Op.
func (g *Graph) Decoded(block *Block) ([]isa.Inst, bool) {
	if block.count == 0 {
		return nil, true
	}
	first := int(g.index[block.Start/4]) - 1
	if end := first + int(block.count); end <= len(g.decoded) {
		return g.decoded[first:end], true
	}
	return nil, false
}
