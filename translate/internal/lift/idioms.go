package lift

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
)

// Most shaders branch on a mask in two ways only, if at all:
//
//   - An if skips code when EXEC is empty. A lane whose own bit is clear may skip it
//     regardless, if EXEC stays clear for it there, and nothing reads the scalar registers that the code sets.
//   - A pixel shader ends early when all its pixels are dropped. A lane that is dropped
//     may go that way regardless, if it stays dropped on every way. If its quad
//     still needs it, it is discarded there instead, and goes on as a helper.
//
// The scan here finds those branches, by following such an idle lane through the code
// with only the set of masks in which its bit is clear. It turns any other program away.

type idioms struct {
	blocks []blockIdiom
	// lastInQuads is the last place that needs helper lanes, and lastRisky the last block with a loop or a load by address.
	lastInQuads position
	lastRisky   ir.BlockID
	// skipsUntil is the last block that a branch on EXEC leads to so far.
	skipsUntil ir.BlockID
	// firstEnd is the first block that an early end leads to, of those that discard.
	firstEnd ir.BlockID
	// readOnly says that the idioms hold only if the program writes no memory.
	readOnly bool
	// loaded marks the VGPRs that a parameter load wrote last, and flatReads lists the instructions that broadcast one.
	loaded    [256]bool
	flatReads []*isa.Inst

	// arrivals has the masks that are clear wherever the idle lane enters a block, and steps counts the work.
	arrivals []arrival
	steps    int
}

type blockIdiom struct {
	// tested is the mask whose emptiness decides the block's branch, if testsMask is set.
	tested                  isa.Reg
	testsMask, takenIfEmpty bool
	// ownBit says that a lane may decide the branch by its own bit, and bit is that once it has been lifted so.
	ownBit bool
	bit    ir.Value
	// discards marks an early end that no lane takes. It and ownBit may hold only if no dropped pixel is active there.
	discards, ifInactive bool
	// foreign has the registers whose values at the block's top depend on whether other lanes took an if.
	foreign scalarSet
	// overwritten has the VGPRs that a parameter load in such an if may have written in the lanes that skipped it.
	overwritten []isa.Reg
}

// A position orders the instructions of a graph.
type position struct {
	block ir.BlockID
	site  uint32
}

func (p position) before(q position) bool {
	return p.block < q.block || p.block == q.block && p.site < q.site
}

// A scalarSet is a set of scalar registers, with SCC.
type scalarSet [(flow.FirstVector + 63) / 64]uint64

// regDropped stands in such a set for the valid mask of a pixel's last export.
const regDropped = isa.LDSDirect

func (s *scalarSet) has(r isa.Reg) bool { return s[r/64]>>(r%64)&1 != 0 }

func (s *scalarSet) put(r isa.Reg, count uint8, member bool) {
	for end := r + isa.Reg(count); r < end; r++ {
		if s[r/64] &^= 1 << (r % 64); member {
			s[r/64] |= 1 << (r % 64)
		}
	}
}

type arrival struct {
	reached bool
	clear   scalarSet
}

// A habit says where an operation may stand in a program that keeps to the idioms.
type habit uint8

const (
	// foreignHabit is of an operation that works across lanes, or of which nothing is known.
	foreignHabit habit = iota
	// ofTheWave must not be skipped: it acts whatever EXEC says, on more than the registers that it names.
	ofTheWave
	// inQuads needs the whole quad.
	inQuads
	// skippable has no effect on an inactive lane but through the scalar registers that it names, and SCC.
	skippable
	// risky is skippable, and reads memory at addresses that lanes compute.
	risky
)

func habitOf(op isa.Op) habit {
	switch op {
	case isa.SNop, isa.VNop, isa.SWaitcnt, isa.SWaitcntDepctr, isa.SWaitcntExpcnt, isa.SWaitcntLgkmcnt, isa.SWaitcntVmcnt, isa.SWaitcntVscnt,
		isa.SClause, isa.SInstPrefetch, isa.SSetprio, isa.SEndpgm, isa.SBranch, isa.SCbranchScc0, isa.SCbranchScc1, isa.SCbranchVccz,
		isa.SCbranchVccnz, isa.SCbranchExecz, isa.SCbranchExecnz, isa.VReadfirstlaneB32, isa.VSwapB32, isa.VSwapB16,
		isa.SDelayAlu, isa.SWaitEvent, isa.SWaitLoadcnt, isa.SWaitSamplecnt, isa.SWaitBvhcnt, isa.SWaitKmcnt, isa.SWaitStorecnt,
		isa.SWaitDscnt, isa.SWaitExpcnt, isa.SWaitLoadcntDscnt, isa.SWaitStorecntDscnt:
		return skippable
	case isa.SGetpcB64, isa.SCallB64, isa.SSetpcB64, isa.SSwappcB64, isa.SGetregB32, isa.SSetregB32, isa.SSetregImm32B32,
		isa.SRoundMode, isa.SDenormMode, isa.SVersion:
		return ofTheWave
	case isa.SWqmB32, isa.SWqmB64, isa.DsSwizzleB32, isa.ImageGetLod:
		return inQuads
	case isa.LdsDirectLoad:
		return foreignHabit
	}
	switch family := op.Family(); {
	case aluMeaning(op) != nil, family == isa.FamilyInterpolation, family == isa.FamilyExport:
		return skippable
	case waveMeanings[op] != nil, memoryOps[op].intoLDS:
		return foreignHabit
	case family == isa.FamilyImage && imageRows[op].takesDerivatives():
		return inQuads
	case family == isa.FamilyImage, family == isa.FamilyScalarMemory:
		return skippable
	case family >= isa.FamilyFlat && family <= isa.FamilyTypedBuffer:
		return risky
	}
	return foreignHabit
}

// habit is that of an instruction.
func (l *lifter) habit(inst *isa.Inst) habit {
	switch {
	case inst.Encoding.Extension() != 0 && !slices.Contains(l.idioms.flatReads, inst), inst.Op == isa.Exp && isDualSource(int(inst.Export.Target)):
		return inQuads
	case inst.Op == isa.SSendmsg && l.deallocates(inst):
		return skippable
	case inst.Args[isa.Data].Kind == isa.Scalar, inst.LDS, inst.GDS:
		return foreignHabit
	}
	return l.ops.habits[inst.Op]
}

// findIdioms reports whether the program keeps to the idioms, as far as its code shows.
func (l *lifter) findIdioms() bool {
	s, blocks := l.u.Stage, l.graph.Blocks
	if s.Entry != stage.ThreadIDs && s.Exports != stage.Pixels && s.Exports != stage.Vertices || l.u.Context.SharedVGPRs != 0 {
		return false
	}
	l.idioms = idioms{
		blocks: ir.Cleared(l.idioms.blocks, len(blocks)), arrivals: ir.Cleared(l.idioms.arrivals, len(blocks)),
		lastInQuads: position{block: ir.NoBlock}, lastRisky: ir.NoBlock, firstEnd: ir.BlockID(len(blocks) - 1), flatReads: l.idioms.flatReads[:0],
	}
	for b := range ir.BlockID(len(blocks)) {
		if blocks[b].Kind > flow.Exit || !l.scanBlock(b) {
			return false
		}
	}
	return l.matchBranches()
}

// matchBranches finds the idiom of each branch on a mask, and reports whether all that need one have one.
func (l *lifter) matchBranches() bool {
	furthest := ir.BlockID(0) // that the blocks so far lead to
	for b := range ir.BlockID(len(l.graph.Blocks)) {
		block, idiom := &l.graph.Blocks[b], &l.idioms.blocks[b]
		if idiom.testsMask {
			// Any other test of a mask may still turn out to be of a value that all lanes share.
			if idiom.ownBit = l.isIf(b) || l.isEarlyEnd(b); !idiom.ownBit && idiom.tested == isa.ExecLo {
				return false
			}
		}
		if !idiom.discards {
			for _, to := range block.Targets() {
				furthest = max(furthest, to)
			}
			continue
		}
		// What is known of the pixels that are left must hold in all that follows.
		if furthest > b || block.Loop != ir.NoBlock {
			return false
		}
		goesOn, ends := idiom.sides(block)
		furthest, l.idioms.firstEnd = goesOn, min(l.idioms.firstEnd, ends)
	}
	return true
}

// sides returns where a block's branch goes if its mask has a bit set, and if it has none.
func (idiom *blockIdiom) sides(block *flow.Block) (some, none ir.BlockID) {
	if idiom.takenIfEmpty {
		return block.Succs[1], block.Succs[0]
	}
	return block.Succs[0], block.Succs[1]
}

// scanBlock notes what a block needs and what its branch tests, and reports whether it may stand.
func (l *lifter) scanBlock(b ir.BlockID) bool {
	block, idiom, all := &l.graph.Blocks[b], &l.idioms.blocks[b], &l.idioms
	if block.Loop != ir.NoBlock {
		all.lastRisky = b
	}
	// last is the instruction before a branch that set SCC, unless another has written a scalar register since.
	var last, inst *isa.Inst
	insts, kept := l.graph.Decoded(block)
	if !kept {
		return false // a program of many thousands of instructions is not decoded a third time
	}
	for i, offset := 0, block.Start; i < len(insts); i, offset = i+1, offset+uint32(inst.Size) {
		inst = &insts[i]
		if l.chip.ParameterLoads && l.u.Stage.Quads {
			if l.scanParameters(inst); l.onlyWidensLoads(inst, offset+uint32(inst.Size)) {
				continue
			}
		}
		switch l.habit(inst) {
		case foreignHabit:
			return false
		case inQuads:
			if !l.u.Stage.Quads || b < all.skipsUntil {
				return false
			}
			all.readOnly = true
			if here := l.endOfLoops(position{b, offset}); all.lastInQuads.before(here) {
				all.lastInQuads = here
			}
		case risky:
			all.lastRisky = b
		}
		if inst.Args[isa.Dst].Kind != isa.Vector && inst.Encoding != isa.SOPP || inst.Args[isa.SDst].Kind != isa.None {
			last = inst
		}
	}
	if block.Kind == flow.Branch {
		idiom.takenIfEmpty = inst.Op == isa.SCbranchExecz || inst.Op == isa.SCbranchVccz || inst.Op == isa.SCbranchScc0
		idiom.tested, idiom.testsMask = l.testedMask(inst.Op, last)
	}
	if idiom.testsMask && idiom.tested == isa.ExecLo {
		all.skipsUntil = max(all.skipsUntil, block.Succs[0], block.Succs[1])
	}
	return !idiom.testsMask || !l.endsIteration(b)
}

func (l *lifter) testedMask(branch isa.Op, last *isa.Inst) (mask isa.Reg, ok bool) {
	switch {
	case branch == isa.SCbranchExecz || branch == isa.SCbranchExecnz:
		return isa.ExecLo, true
	case branch == isa.SCbranchVccz || branch == isa.SCbranchVccnz:
		return isa.VCCLo, true
	case last == nil || !l.worksOnMasks(last):
		return 0, false
	case scalarOps[last.Op].traits&(savesExec|writesExec) != 0:
		return isa.ExecLo, true
	}
	return last.Args[isa.Dst].Reg, scalarOps[last.Op].traits&testsResult != 0
}

// endOfLoops returns a position, or if that is within a loop, the end of the outermost one.
func (l *lifter) endOfLoops(p position) position {
	for loop := l.graph.Blocks[p.block].Loop; loop != ir.NoBlock; loop = l.graph.Blocks[loop].Outer {
		p = position{l.graph.Blocks[loop].Last, math.MaxUint32}
	}
	return p
}

// endsIteration reports whether a block's branch can leave its loop or go round it.
func (l *lifter) endsIteration(b ir.BlockID) bool {
	block := &l.graph.Blocks[b]
	return block.Loop != ir.NoBlock && (min(block.Succs[0], block.Succs[1]) <= b || max(block.Succs[0], block.Succs[1]) > l.graph.Blocks[block.Loop].Last)
}
