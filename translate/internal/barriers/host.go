package barriers

import (
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// hostcallBuffer is the argument through which ROCm's device library calls the host, for printf among other things.
const hostcallBuffer program.ArgKind = "hidden_hostcall_buffer"

// reach says what memory some code accesses.
type reach uint8

const (
	reachesHost reach = 1 << iota
	reachesOther
)

// withoutHostWaits drops the polls in loops that access only the hostcall buffer. Those wait for the host,
// or retry a change to a list, and need no other wave to run.
func withoutHostWaits(u *unit.Unit, g *flow.Graph, f *ir.Func, polls []uint32) []uint32 {
	if len(polls) == 0 || u.Program.Kernel == nil {
		return polls
	}
	args := u.Program.Kernel.Args
	buffer := slices.IndexFunc(args, func(a program.Arg) bool { return a.Kind == hostcallBuffer })
	if buffer < 0 {
		return polls
	}
	sites, loops := reachOfSites(f, args[buffer].Offset/4), make([]reach, len(g.Blocks))
	for _, b := range g.Blocks {
		for at := b.Start; at < b.End && b.Loop != ir.NoBlock; at += 4 {
			loops[b.Loop] |= sites[at]
		}
	}
	// An instruction lies in several blocks if its function was copied.
	needed := map[uint32]bool{}
	for _, b := range g.Blocks {
		first, _ := slices.BinarySearch(polls, b.Start)
		for i := first; i < len(polls) && polls[i] < b.End; i++ {
			needed[polls[i]] = needed[polls[i]] || b.Loop == ir.NoBlock || loops[b.Loop] != reachesHost
		}
	}
	return slices.DeleteFunc(polls, func(site uint32) bool { return !needed[site] })
}

// reachOfSites sorts the accesses by whether their address comes from a word of the arguments, perhaps by way of loads.
func reachOfSites(f *ir.Func, word uint32) map[uint32]reach {
	derived, sites := make([]bool, len(f.Insts)), map[uint32]reach{}
	for v := ir.False; v < f.Next(); v++ {
		switch in, args := f.At(v), f.Args(v); {
		case in.Op == ir.Param:
			p := ir.Parameter(in.Imm)
			derived[v] = p.Source() == ir.KernelArgument && p.Index() == word
		case in.Op.IsAccess():
			if derived[v] = in.Op < ir.BufferLoad && derived[args[1]]; derived[v] {
				sites[in.Site] |= reachesHost
			} else {
				sites[in.Site] |= reachesOther
			}
		case in.Op == ir.Add:
			derived[v] = derived[args[0]] || derived[args[1]]
		case in.Op == ir.Masked:
			derived[v] = derived[args[1]]
		case in.Op == ir.Pack || in.Op == ir.Lo || in.Op == ir.Word || in.Op == ir.ReadFirst:
			derived[v] = derived[args[0]]
		case in.Op == ir.Phi:
			derived[v] = !slices.ContainsFunc(args, func(a ir.Value) bool { return !derived[a] })
		}
	}
	return sites
}
