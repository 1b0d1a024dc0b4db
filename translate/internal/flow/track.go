package flow

import (
	"maps"
	"slices"

	"github.com/wavelift/wavelift/isa"
)

// Tracking follows code addresses through registers, to learn where computed
// jumps and calls can go. It follows low words only, one function at a time,
// and trusts callees to keep what their callers use afterwards.

// An address is an offset in the code, or link.
type address int64

// link stands for the address that the function being tracked returns to.
const link address = 1 << 40

// maxChoices is how many addresses one place can hold before it counts as unknown.
const maxChoices = 32

// trackBudget bounds the instructions that tracking visits, as a multiple of their number.
const trackBudget = 200

// A place holds a low word: an SGPR, a lane of a VGPR, or a lane of a VGPR that was spilled.
type place struct {
	reg  uint16 // as in Registers; for a spill, the register that holds the frame
	lane uint8
	// spill is one more than the offset in the frame.
	spill int32
}

// holdings has the sorted addresses that each known place can hold.
type holdings map[place][]address

// targetSet says where a computed jump or call can go.
type targetSet struct {
	known []address
	// open says that it may also go to any function whose address is taken.
	open bool
}

type tracker struct {
	targets map[uint32]targetSet
	// taken lists the functions whose address is computed or relocated.
	taken []address
}

type function struct {
	start uint32
	// link is the SGPR with the return address, or -1.
	link int
}

// track resolves the computed jumps, and queues the targets that are new. It reports false past its budget.
func (g *Graph) track() bool {
	g.targets, g.taken = map[uint32]targetSet{}, nil
	for _, r := range g.u.Program.Relocations {
		g.take(address(r.Target))
	}
	functions := []function{{g.u.Program.Entry, -1}}
	budget := trackBudget * len(g.steps)
	for i := 0; i < len(functions); i++ {
		for _, callee := range g.trackFunction(functions[i], &budget) {
			if !slices.Contains(functions, callee) {
				functions = append(functions, callee)
			}
		}
		if budget < 0 {
			g.report.Refuse(functions[i].start, "its computed jumps are too tangled to follow")
			return false
		}
	}
	for _, site := range slices.Sorted(maps.Keys(g.targets)) {
		for _, to := range g.destinations(site) {
			if !g.isLeader(to) {
				g.work = append(g.work, to)
			}
		}
	}
	return true
}

func (g *Graph) isLeader(offset uint32) bool {
	return offset != nowhere && g.index[offset/4] != 0 && g.stepAt(offset).leader
}

func (g *Graph) take(a address) {
	if slices.Contains(g.u.Program.Functions, uint32(a)) && !slices.Contains(g.taken, a) {
		g.taken = append(g.taken, a)
	}
}

// destinations lists the offsets that a computed jump or call can go to, returning aside.
func (g *Graph) destinations(site uint32) []uint32 {
	set := g.targets[site]
	all := set.known
	if set.open {
		all = union(all, g.taken)
	}
	var offsets []uint32
	for _, a := range all {
		if g.inCode(int64(a)) {
			offsets = append(offsets, uint32(a))
		}
	}
	if fetch := g.u.FetchOffset; set.open && fetch != 0 && g.stepAt(site).ending == callsIndirect {
		offsets = append(offsets, fetch)
	}
	return offsets
}

func union(a, b []address) []address {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// meet keeps in h what both know, and reports whether h changed.
func (h holdings) meet(other holdings) (changed bool) {
	for p, held := range h {
		switch both := union(held, other[p]); {
		case other[p] == nil || len(both) > maxChoices:
			delete(h, p)
			changed = true
		case len(both) != len(held):
			h[p], changed = both, true
		}
	}
	return changed
}

func (g *Graph) trackFunction(fn function, budget *int) (callees []function) {
	at := map[uint32]holdings{}
	var work []uint32
	reach := func(offset uint32, h holdings) {
		if *budget -= len(h) / 8; !g.isLeader(offset) {
			return // not decoded yet; the next round follows it
		}
		if old, seen := at[offset]; !seen {
			at[offset] = maps.Clone(h)
		} else if !old.meet(h) {
			return
		}
		work = append(work, offset)
	}
	entry := holdings{}
	if fn.link >= 0 {
		entry[place{reg: uint16(fn.link)}] = []address{link}
	}
	reach(fn.start, entry)
	var inst isa.Inst
	for len(work) > 0 && *budget >= 0 {
		h := maps.Clone(at[work[0]])
		block, last, count := g.straight(work[0])
		work, *budget = work[1:], *budget-count
		for offset := block.Start; offset < block.End; offset = g.stepAt(offset).next() {
			if g.u.Decode(offset, &inst) == nil {
				g.trackInstruction(h, &inst, offset)
			}
		}
		called := []uint32{last.target}
		switch last.ending {
		case jumps:
			reach(last.target, h)
		case branches:
			reach(last.target, h)
			reach(last.onward, h)
		case jumpsIndirect:
			for _, to := range g.destinations(last.offset) {
				reach(to, h)
			}
		case callsIndirect:
			called = g.destinations(last.offset)
			fallthrough
		case callsDirect:
			for _, to := range called {
				callees = append(callees, function{to, int(inst.Args[isa.Dst].Reg)})
			}
			fallthrough
		case goesOn, meets, yields:
			reach(last.onward, h)
		}
	}
	return callees
}

func (h holdings) of(o *isa.Operand) []address {
	if o.Kind != isa.Scalar {
		return nil
	}
	return h[place{reg: uint16(o.Reg)}]
}

// trackInstruction applies an instruction to the holdings.
func (g *Graph) trackInstruction(h holdings, inst *isa.Inst, offset uint32) {
	dst, x, y := &inst.Args[isa.Dst], &inst.Args[isa.Src0], &inst.Args[isa.Src1]
	to := place{reg: spanOf(dst).first}
	lane := uint8(y.Bits() % uint64(inst.Wave))
	var result []address
	switch inst.Op {
	case isa.SSwappcB64, isa.SSetpcB64:
		old := g.targets[offset]
		g.targets[offset] = targetSet{union(old.known, h.of(x)), old.open || h.of(x) == nil}
	case isa.SGetpcB64:
		result = []address{address(offset + uint32(inst.Size))}
	case isa.SMovB32, isa.SMovB64:
		result = h.of(x)
	case isa.SCselectB32, isa.SCselectB64:
		if h.of(x) != nil && h.of(y) != nil {
			result = union(h.of(x), h.of(y))
		}
	case isa.SAddU32, isa.SAddI32, isa.SAddkI32, isa.SSubU32, isa.SSubI32:
		result = g.displaced(h, inst)
	case isa.SLoadDwordx2:
		result = g.relocated(h, inst)
	case isa.VReadlaneB32:
		if y.IsConstant() {
			result = h[place{reg: spanOf(x).first, lane: lane}]
		}
	case isa.VWritelaneB32:
		if y.IsConstant() {
			to.lane = lane
			h.set(to, h.of(x))
			return
		}
	case isa.BufferStoreDword, isa.ScratchStoreDword:
		h.copyLanes(spillOf(inst), place{reg: spanOf(&inst.Args[isa.Data]).first})
		return
	case isa.BufferLoadDword, isa.ScratchLoadDword:
		h.copyLanes(to, spillOf(inst))
		return
	}
	for _, w := range g.stepAt(offset).writes {
		maps.DeleteFunc(h, func(p place, _ []address) bool {
			return p.spill == 0 && p.reg >= w.first && p.reg < w.first+uint16(w.count)
		})
	}
	if dst.Kind == isa.Scalar {
		h.set(to, result)
	}
}

func (h holdings) set(p place, held []address) {
	if held == nil {
		delete(h, p)
	} else {
		h[p] = held
	}
}

// spillOf returns the place that a scratch access names. All those with a VGPR in the address are one.
func spillOf(inst *isa.Inst) place {
	if inst.Args[isa.Addr].Kind != isa.None {
		return place{spill: -1}
	}
	frame := max(spanOf(&inst.Args[isa.SOffset]).first, spanOf(&inst.Args[isa.Base]).first)
	return place{reg: frame, spill: inst.Offset&0xffff + 1}
}

func (h holdings) copyLanes(to, from place) {
	for lane := uint8(0); lane < 64 && len(h) > 0 && to.spill >= 0; lane++ {
		to.lane, from.lane = lane, lane
		h.set(to, h[from])
	}
}

// displaced returns the addresses that a sum or difference with a constant can be.
func (g *Graph) displaced(h holdings, inst *isa.Inst) (result []address) {
	base, k := &inst.Args[isa.Src0], &inst.Args[isa.Src1]
	subtract := inst.Op == isa.SSubU32 || inst.Op == isa.SSubI32
	if base.IsConstant() && !subtract {
		base, k = k, base
	}
	if !k.IsConstant() {
		return nil
	}
	delta := address(int32(k.Bits()))
	if subtract {
		delta = -delta
	}
	for _, a := range h.of(base) {
		result = append(result, a+delta)
		g.take(a + delta)
	}
	return result
}

// relocated returns the addresses that a load from the image's own tables can give.
func (g *Graph) relocated(h holdings, inst *isa.Inst) (result []address) {
	if o := &inst.Args[isa.SOffset]; o.Kind == isa.Scalar {
		return nil
	}
	for _, a := range h.of(&inst.Args[isa.Base]) {
		found := false
		for _, r := range g.u.Program.Relocations {
			if address(r.Offset) == a+address(inst.Offset) {
				result, found = union(result, []address{address(r.Target)}), true
			}
		}
		if !found {
			return nil
		}
	}
	return result
}
